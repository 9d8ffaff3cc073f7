// The files that the in-browser engine loads by address: its worker, and QuickJS.
import { basename, join } from "node:path";
import type { PageFile } from "./bundle-page.ts";
import { ROOT } from "./generate/emit.ts";
import { IN_THE_GUEST } from "./licences.ts";

export interface EngineBundle {
  /** To be served from one folder. Each name holds a digest of the content. */
  files: PageFile[];
  /** The names to give `createEngine`. */
  worker: string;
  wasm: string;
  /** What went into them, for the licence notices. */
  inputs: string[];
}

export async function bundleEngine(): Promise<EngineBundle> {
  const { outputs, metafile } = await Bun.build({
    entrypoints: [join(ROOT, "src/platform/browser/worker.ts")],
    target: "browser",
    minify: true,
    splitting: true,
    metafile: true,
    naming: { entry: "worker-[hash].[ext]", chunk: "worker-part-[hash].[ext]" },
  });
  const scripts = outputs.map((output) => ({ name: basename(output.path), type: output.type, content: output }));
  const worker = scripts.find(({ content }) => content.kind === "entry-point")?.name ?? "";
  const content = Bun.file(Bun.resolveSync("@jitl/quickjs-wasmfile-release-sync/wasm", ROOT));
  const wasm = `quickjs-${Bun.SHA256.hash(await content.bytes(), "hex").slice(0, 8)}.wasm`;
  // ts-morph holds a copy of the compiler, without its licence. The model catalogue is made from the lists in pi-ai.
  const unseen = [...IN_THE_GUEST, "typescript", "@earendil-works/pi-ai"];
  const inputs = [...Object.keys(metafile?.inputs ?? {}), ...unseen.map((name) => `node_modules/${name}`)];
  return { files: [...scripts, { name: wasm, type: "application/wasm", content }], worker, wasm, inputs };
}
