import type { Folders } from "#guards/config/folders.ts";
import { type DiskShelf, diskShelf as shelfOf } from "#guards/config/policy-shelf.ts";
import type { parsePolicy } from "#guards/policy/parse.ts";

export type { DiskShelf };
export type Parser = typeof parsePolicy;

/** With Bun's own SHA-256: loading `node:crypto` would add 6 ms to every hook call. */
export function diskShelf(
  folders: Folders,
  holders: readonly string[],
  parser: Parser,
  assumeTrust = false,
): DiskShelf {
  return shelfOf(folders, holders, { parser, assumeTrust, hash: (content) => Bun.SHA256.hash(content, "hex") });
}
