import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { type Selection, walk } from "./walk.ts";
import type { Workspace } from "./workspace.ts";

/** Differs whenever a file that is not ignored has been written, added or removed. It opens none of them. */
export async function fingerprint(
  { root, searcher }: Pick<Workspace, "root" | "searcher">,
  signal: AbortSignal,
): Promise<string> {
  const hash = new Bun.CryptoHasher("sha256");
  for (const path of (await searcher.files({ pattern: "", start: root, signal, notice() {} })).sort()) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    hash.update(`${path}\0${stats?.size} ${stats?.ino} ${stats?.mtimeMs} ${stats?.ctimeMs}\0`);
  }
  return hash.digest("hex");
}

/** The digest of each file or link that is not ignored and is `wanted`, by its absolute path. */
export async function digests(
  workspace: Workspace,
  wanted: (path: string) => boolean,
  signal: AbortSignal,
  digest = digestOf,
): Promise<Map<string, string>> {
  const selection: Selection = {
    wants: (path, type) => type !== "dir" && wanted(join(workspace.root, path)),
    enters: () => true,
  };
  const found = await walk(".", selection, { workspace, signal, mayRead: () => true, notice() {} });
  const paths = found.map(({ path }) => workspace.absolute(path));
  return new Map(paths.map((path) => [path, digest(path)]));
}

/** A link counts by where it points. What is there has a digest of its own, if it is wanted. */
export function digestOf(path: string): string {
  try {
    return lstatSync(path).isSymbolicLink() ? `link ${readlinkSync(path)}` : Bun.SHA256.hash(readFileSync(path), "hex");
  } catch (error) {
    return `unreadable ${codeOf(error)}`;
  }
}
