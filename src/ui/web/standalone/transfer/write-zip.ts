import { Zip, ZipDeflate } from "fflate";
import type { WorkspaceFiles } from "#platform/browser/engine.ts";

/** As an entry's system. `unzip` ignores the modes of MS-DOS entries, and reads their names in a DOS code page. */
const UNIX = 3;

/** A workspace's name as one that every system allows for a file. */
export function fileNameOf(name: string): string {
  return name.replace(/[\p{Cc}<>:"/\\|?*]+/gu, "-").replace(/^[\s._-]+|[\s.-]+$/g, "") || "workspace";
}

/** Everything goes under the folder `top`, which an import takes off again. */
export async function writeZip(files: Pick<WorkspaceFiles, "list" | "read">, top: string): Promise<Blob> {
  const parts: BlobPart[] = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(part.slice());
  });
  for (const { path, executable } of await files.list()) {
    const entry = new ZipDeflate(`${top}/${path}`);
    entry.os = UNIX;
    entry.attrs = (executable ? 0o100755 : 0o100644) << 16;
    zip.add(entry);
    entry.push(await files.read(path), true);
  }
  zip.end();
  return new Blob(parts, { type: "application/zip" });
}
