// A private copy as a second folder, for where no overlay can be mounted.
import { mkdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { entriesOf, statOf, textOf } from "#system/process/os-sandbox/paths.ts";
import type { Repository } from "#system/process/os-sandbox/repository.ts";
import { type Cloning, clone, cloneFile, repointed } from "./clone.ts";
import { entryStamp, LINK, readState, type Tree, unignored } from "./tree.ts";

interface Source extends Pick<Cloning, "from" | "place" | "signal"> {
  /** Given when `from` is its top. */
  repository?: Repository;
  /** The files that git tracks although they are ignored. */
  tracked: readonly string[];
}

/** `store` gets the copy, and the files as they began. */
export async function clonedTree({ repository, tracked, ...source }: Source, store: string): Promise<Tree> {
  const { from } = source;
  const top = join(store, "copy", basename(from));
  const unwanted = [dirname(store), join(from, ".git")];
  const skips = (path: string): boolean => unwanted.includes(path) || /[/\\]\.agent[/\\]sessions$/.test(path);
  await clone({ ...source, to: top, skips });
  if (repository) await cloneGitFolder(repository, top, source);

  const place = (path: string): string => path;
  const list = (): string[] => unignored({ top, place }, entriesOf);
  const kept = (path: string): string => join(store, "original", relative(top, path));
  const stamps = new Map<string, string>();
  for (const path of [...list(), ...tracked.map((file) => join(top, relative(from, file)))]) {
    const stats = statOf(path);
    if (!stats || stats.isDirectory() || stamps.has(path)) continue;
    mkdirSync(dirname(kept(path)), { recursive: true });
    if (stats.isSymbolicLink()) symlinkSync(readlinkSync(path), kept(path));
    else cloneFile(path, kept(path));
    stamps.set(path, entryStamp(path));
  }
  const isTouched = (path: string): boolean => entryStamp(path) !== (stamps.get(path) ?? "");
  return {
    top,
    place,
    isTouched,
    touched: () => [...new Set([...list(), ...stamps.keys()])].filter(isTouched),
    original: (path) => (stamps.has(path) ? readState(kept(path)) : {}),
    outward: ({ mode, bytes }) => ({
      mode,
      bytes: mode === LINK ? Buffer.from(repointed(bytes.toString(), top, from)) : bytes,
    }),
  };
}

/** A repository of its own, also for a linked worktree. It reads the original's objects, and writes new ones here. */
async function cloneGitFolder(
  { gitFolder, commonFolder }: Repository,
  top: string,
  source: Omit<Source, "tracked">,
): Promise<void> {
  const to = join(top, ".git");
  const linked = gitFolder !== commonFolder;
  const own = linked ? ["HEAD", "index"] : [];
  const unwanted = ["objects", "worktrees", ...own].map((name) => join(commonFolder, name));
  const { place = (path) => path } = source;
  await clone({ ...source, from: commonFolder, to, skips: (path) => unwanted.includes(path) });
  for (const name of own) if (statOf(join(gitFolder, name))) cloneFile(place(join(gitFolder, name)), join(to, name));
  mkdirSync(join(to, "objects/info"), { recursive: true });
  writeFileSync(join(to, "objects/info/alternates"), `${join(commonFolder, "objects")}\n`);
  // These would send git to the original's files, or to none.
  const config = textOf(join(to, "config")).replace(/^\s*(worktree = .*|bare = true)$/gm, "");
  writeFileSync(join(to, "config"), config);
}
