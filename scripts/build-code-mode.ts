// Makes dist/lib/code-mode: the library, its runner process, QuickJS and the types. None needs another package.

import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./generate/emit.ts";
import { IN_THE_GUEST, licencesOf } from "./licences.ts";

const SOURCE = join(ROOT, "src", "integrations", "code-mode");
const OUT = join(ROOT, "dist", "lib", "code-mode");
/** Node 20 has no `Map.groupBy`, and a library must not add to its host's globals. */
const GROUP_BY = `function mapGroupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}`;

rmSync(OUT, { recursive: true, force: true });
const { metafile } = await Bun.build({
  entrypoints: [join(SOURCE, "index.ts"), join(SOURCE, "runner.ts"), join(ROOT, "src", "runner", "watchdog.ts")],
  outdir: OUT,
  naming: "[name].js",
  target: "node",
  format: "esm",
  minify: { whitespace: true, syntax: true },
  define: { "Map.groupBy": "mapGroupBy" },
  banner: GROUP_BY,
  metafile: true,
});
copyFileSync(Bun.resolveSync("@jitl/quickjs-wasmfile-release-sync/wasm", ROOT), join(OUT, "quickjs.wasm"));

writeFileSync(join(OUT, "LICENSES.txt"), licencesOf(Object.keys(metafile?.inputs ?? {}), IN_THE_GUEST));

const types = readFileSync(join(SOURCE, "types.ts"), "utf8").replace("#guards/index.ts", "../guards/index.js");
const entry = "export declare function createCodeMode(options: CodeModeOptions): CodeMode;";
writeFileSync(join(OUT, "index.d.ts"), `${types}\n${entry}\n`);
