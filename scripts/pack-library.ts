// Packs dist/lib alone, as cst-ptc-guards: a host that embeds the guard then does not install the executable too.
import fs from "node:fs";
import { join } from "node:path";
import manifest from "#package.json";
import { ROOT } from "./generate/emit.ts";

/** Writes the tarball into `folder`, and gives its path. */
export async function packLibrary(folder: string): Promise<string> {
  const { version, license, type, engines } = manifest;
  const name = `${manifest.name}-guards`;
  const entries = Object.entries(manifest.exports).filter(([, target]) => typeof target === "object");
  const exports = {
    ".": manifest.exports["./guards"],
    ...Object.fromEntries(entries),
    "./package.json": "./package.json",
  };
  const description = "The guard chain of cst-ptc, and its code mode, as libraries for other agents";
  const files: Record<string, string | Uint8Array> = {
    "package/package.json": `${JSON.stringify({ name, version, description, license, type, engines, exports }, null, 2)}\n`,
    "package/LICENSE": fs.readFileSync(join(ROOT, "LICENSE")),
  };
  for (const file of new Bun.Glob("dist/lib/**/*").scanSync(ROOT)) {
    files[`package/${file.replaceAll("\\", "/")}`] = fs.readFileSync(join(ROOT, file));
  }
  const path = join(folder, `${name}-${version}.tgz`);
  fs.writeFileSync(path, await new Bun.Archive(files, { compress: "gzip" }).bytes());
  return path;
}

if (import.meta.main) console.log(await packLibrary(join(ROOT, "dist")));
