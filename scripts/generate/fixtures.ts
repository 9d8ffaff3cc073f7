// The built-in fixtures, as text inside the executable. Their line ends are LF however git checked them out.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readTree } from "#cli/eval/tree.ts";
import { decodeText } from "#guards/text.ts";
import { emit, ROOT } from "./emit.ts";

const fixtures = readdirSync(join(ROOT, "fixtures"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name)
  .sort()
  .map((name) => {
    const files = [...readTree(join(ROOT, "fixtures", name))];
    return [name, Object.fromEntries(files.map(([path, { bytes }]) => [path, decodeText(bytes)]))];
  });

emit(
  "src/cli/eval/generated/fixtures.ts",
  `export const FIXTURES: Readonly<Record<string, Record<string, string>>> = ${JSON.stringify(Object.fromEntries(fixtures))};`,
);
