// The built-in presets, parsed and validated now, so that start-up needs neither a YAML parser nor zod.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parsePolicy } from "#guards/policy/parse.ts";
import { emit, ROOT } from "./emit.ts";

const presets = readdirSync(join(ROOT, "presets"))
  .filter((file) => file.endsWith(".yaml"))
  .sort()
  .map((file) => [
    basename(file, ".yaml"),
    parsePolicy(readFileSync(join(ROOT, "presets", file), "utf8"), `presets/${file}`),
  ]);

emit(
  "guards/generated/presets.ts",
  `import type { Policy } from "../policy/policy.ts";

export const PRESETS: Readonly<Record<string, Policy>> = ${JSON.stringify(Object.fromEntries(presets), null, 2)};`,
);
