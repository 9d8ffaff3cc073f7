// Embeds this platform's ast-grep in the executable.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { devDependencies } from "#package.json";
import { AST_GREP_MODULE, embedAstGrep, packAstGrep } from "../compile.ts";
import { thisPlatform } from "../platform.mjs";
import { packagesOf, TARGETS, type Target } from "../release/targets.ts";
import { emit, ROOT } from "./emit.ts";

const targets: Record<string, Target> = TARGETS;
const target = targets[thisPlatform()] ?? { system: "windows", cpu: "arm64" };
const installed = `${packagesOf(target).astGrep}/ast-grep${target.system === "windows" ? ".exe" : ""}`;
const program = join(ROOT, "node_modules", installed);
const packed = `ast-grep-${devDependencies["@ast-grep/cli"]}-${thisPlatform()}.zst`;
const path = join(ROOT, "src/generated", packed);

if (!existsSync(path)) packAstGrep(program, path);
emit(AST_GREP_MODULE, embedAstGrep(`./${packed}`, Bun.file(program).size, installed));
