// The scripts that ship with the product, as text inside the executable.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { emit, ROOT } from "./emit.ts";

const folder = join(ROOT, "shipped-scripts");
const scripts = readdirSync(folder)
  .filter((file) => file.endsWith(".ts"))
  .sort()
  .map((file) => [basename(file, ".ts"), readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n")]);

emit(
  "src/generated/scripts.ts",
  `export const SHIPPED_SCRIPTS: Readonly<Record<string, string>> = ${JSON.stringify(Object.fromEntries(scripts), null, 2)};`,
);
