// Compiles the sources, and what was generated from them, into one executable.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./generate/emit.ts";
import { thisPlatform } from "./platform.mjs";

export const RIPGREP_MODULE = "src/generated/ripgrep.ts";
export const AST_GREP_MODULE = "src/generated/ast-grep.ts";
const SIGNERS_MODULE = "src/cli/install/built-in-signers.ts";
/** The ways of starting whose code is kept together, the most important first. record-order.ts writes their files. */
export const STARTS = ["answer", "hook", "runner", "work"] as const;
export const orderFile = (start: string): string => join(ROOT, "scripts/order", `${start}.order`);
/** Bun makes machine code only for the platform that it runs on, and it has been tested on this one. The rest get bytecode. */
const MACHINE_CODE_PLATFORM = "linux-x64";

const MAIN = join(ROOT, "src/cli/main.ts");

const BYTECODE = {
  // The bundler does not find a worker by itself. It must end up beside the chunk that starts it.
  entrypoints: [MAIN, join(ROOT, "src/system/process/monitor/waiter.ts")],
  naming: { entry: "[name].[ext]" },
  // Bytecode and splitting take start-up from 144 ms to 4.
  bytecode: true,
  splitting: true,
  // Each chunk has its cost to load, however small it is.
  minChunkSize: 32 * 1024,
  minify: true,
};

/** Beyond Bun's command line, which trimming always takes. A call of one of these throws ERR_FEATURE_REMOVED. */
const UNUSED_FEATURES = [
  "bundler",
  "html-rewriter",
  "http3",
  "image",
  "inspector",
  "redis",
  "s3",
  "sql",
  "sqlite",
  "test",
  "webview",
];

/** What a build for another platform takes in place of this machine's. */
export interface CrossBuild {
  target: Bun.Build.CompileTarget;
  /** The paths of that platform's programs. */
  bun: string;
  ripgrep: string;
  /** As `packAstGrep` wrote it, with the size that it had before. */
  astGrep: { packed: string; size: number };
  /** The public keys whose signature `update` requires. */
  signers: readonly string[];
}

/** An import's path must be a literal, so the module is written out. */
export const embedRipgrep = (path: string): string =>
  `import file from ${JSON.stringify(path)} with { type: "file" };

export const RIPGREP: string = file;`;

/** `installed` is the program's place in node_modules, for a run from the sources. */
export const embedAstGrep = (packed: string, size: number, installed = ""): string =>
  `import file from ${JSON.stringify(packed)} with { type: "file" };

export const AST_GREP: { packed: string; size: number; installed: string } = {
  packed: file,
  size: ${size},
  installed: ${JSON.stringify(installed)},
};`;

/** Most of ast-grep's 56 MB is parse tables, which shrink to a seventh. */
export function packAstGrep(program: string, packed: string): void {
  const draft = `${packed}.${process.pid}`;
  writeFileSync(draft, Bun.zstdCompressSync(readFileSync(program), { level: 6 }));
  renameSync(draft, packed);
}

/** A "recording" is machine code that writes down the order in which it runs: see record-order.ts. */
type Form = "machine code" | "recording" | "bytecode";

/** Gives the paths of the files that went in. */
export async function compile(outfile: string, given: { cross?: CrossBuild; form?: Form } = {}): Promise<string[]> {
  const target = given.cross?.target.slice("bun-".length) ?? thisPlatform();
  const isNative = target === MACHINE_CODE_PLATFORM && target === thisPlatform();
  const { cross, form = isNative ? "machine code" : "bytecode" } = given;
  const executable = {
    outfile,
    ...(cross && { target: cross.target, executablePath: cross.bun }),
    // Without these, the executable runs a workspace's bunfig.toml preload and loads its .env.
    autoloadBunfig: false,
    autoloadDotenv: false,
    // The checks keep a fault in the compiler from becoming one in memory, and cost no time that could be measured.
    ...(form !== "bytecode" && { aot: true, aotHarden: ["bounds-checks"] }),
    ...(form === "machine code" && { aotOrder: STARTS.map(orderFile) }),
    ...(form === "recording" && { aotRecordOrder: true }),
    // Using a locale that was removed ends the process, and only on Linux is Bun's own locale always English.
    trim: { remove: UNUSED_FEATURES, ...(target.includes("linux") && { locales: ["en"] }) },
  };
  const { metafile } = await Bun.build({
    entrypoints: [MAIN],
    compile: executable,
    format: "esm",
    // Machine code is not minified, since the order files know a function by its name.
    ...(form === "bytecode" && BYTECODE),
    metafile: true,
    ...(cross && {
      files: {
        [join(ROOT, RIPGREP_MODULE)]: embedRipgrep(cross.ripgrep),
        [join(ROOT, AST_GREP_MODULE)]: embedAstGrep(cross.astGrep.packed, cross.astGrep.size),
        [join(ROOT, SIGNERS_MODULE)]: `export const BUILT_IN_SIGNERS = ${JSON.stringify(cross.signers)};`,
      },
    }),
  });
  return Object.keys(metafile?.inputs ?? {});
}
