// How a repository differs from an earlier copy of it, with all that is needed to go back kept in the data folder.

import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { type HistoryPlace, makePrivateFolder, modifiedAt, ownedName, pathsIn } from "../store.ts";
import { linkOrCopy } from "./folder-copy.ts";
import { gitStorePath, type IndexListing, PrivateGit } from "./private-git.ts";
import {
  commitOf,
  type GitState,
  idsIn,
  isHead,
  isIndex,
  isRemote,
  isRepository,
  readState,
  textOf,
  tipsOf,
  workTreeOf,
} from "./state.ts";

/** One name of a `GitState`. The text of an index is the path of its copy, from the folder `kept`. */
export interface GitEntry {
  name: string;
  before?: string;
  after?: string;
  /** The reflog of a ref that was deleted. */
  log?: string;
  /** Someone else may have changed it too. */
  shared?: boolean;
}

export interface GitChange {
  /** The git folder. Absolute. */
  repository: string;
  /** The folder in `kept` that holds its indexes, the objects that it left unreachable, or the removed repository. */
  id: string;
  /** "lost" is a removal of which there is no whole copy. */
  whole?: "created" | "removed" | "lost";
  entries: GitEntry[];
  /** Where each HEAD stood afterwards, as `positionOf` gives it. */
  heads: Record<string, string>;
  /** The remote branches that were pushed to. */
  pushed: string[];
  /** The commits that a ref was moved to and that a remote branch stood at already. */
  fetched: string[];
}

export interface Comparison {
  repository: string;
  /** The copy of it from before. */
  copy: string;
  /** Whether the copy has every object. */
  complete: boolean;
  /** Who changed an entry. */
  author(entry: GitEntry, state: GitState): "command" | "both" | "other";
}

export function keptPath(place: HistoryPlace, ...parts: string[]): string {
  return gitStorePath(place, "kept", ...parts);
}

export function positionOf(state: GitState, head: string): string {
  return `${state.get(head)}${commitOf(state, head)}`;
}

/** Reads both folders before its first wait, so they may change once it has been called. */
export async function compare(place: HistoryPlace, comparison: Comparison): Promise<GitChange | undefined> {
  const { repository, copy, complete, author } = comparison;
  const [existed, exists] = [isRepository(copy), isRepository(repository)];
  const change: GitChange = { repository, id: ownedName(), entries: [], heads: {}, pushed: [], fetched: [] };
  if (!exists) {
    if (complete) copyRepository(copy, keptPath(place, change.id, "repository"));
    return { ...change, whole: complete ? "removed" : "lost" };
  }
  const [before, after] = [existed ? readState(copy) : new Map<string, string>(), readState(repository)];
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const entry: GitEntry = { name, before: before.get(name), after: after.get(name) };
    if (isHead(name)) change.heads[name] = positionOf(after, name);
    if (isIndex(name) ? !existed || sameFile(entry.before, entry.after) : entry.before === entry.after) continue;
    const by = existed ? author(entry, after) : "command";
    if (by === "other") continue;
    if (!isRemote(name)) change.entries.push(withCopies(place, change, { ...entry, shared: by === "both" }, copy));
    else if (textOf(join(repository, "logs", name))?.endsWith("\tupdate by push\n")) change.pushed.push(name);
  }
  const remote = new Set(tipsOf(after, isRemote));
  change.fetched = change.entries.flatMap((entry) => idsIn(entry.after)).filter((id) => remote.has(id));
  if (!existed) return { ...change, whole: "created" };
  if (change.entries.length > 0) await keepObjects(place, change, copy, before, after);
  if (change.entries.length > 0 || change.pushed.length > 0) return change;
  fs.rmSync(keptPath(place, change.id), { recursive: true, force: true });
  return undefined;
}

function withCopies(place: HistoryPlace, { id, entries }: GitChange, entry: GitEntry, copy: string): GitEntry {
  if (!isIndex(entry.name)) {
    return entry.after === undefined ? { ...entry, log: textOf(join(copy, "logs", entry.name)) } : entry;
  }
  makePrivateFolder(keptPath(place, id));
  const [before, after] = (["before", "after"] as const).map((side) => {
    const name = `${id}/index-${entries.length}-${side}`;
    if (entry[side]) linkOrCopy(entry[side], keptPath(place, name));
    return entry[side] && name;
  });
  return { ...entry, before, after };
}

/** Drops an index in which only file times changed, and packs what `git gc` could now remove. */
async function keepObjects(place: HistoryPlace, change: GitChange, copy: string, before: GitState, after: GitState) {
  using git = new PrivateGit(place, [change.repository, copy]);
  const ids: string[][] = [];
  // A damaged index or object must not cost the record of the rest. Undo checks that the objects are there.
  const unlessDamaged = (listed: Promise<string[]>): Promise<string[]> => listed.catch(() => []);
  for (const entry of change.entries.filter(({ name }) => isIndex(name))) {
    const [old, fresh] = [entry.before, entry.after].map((name) => name && keptPath(place, name));
    const listings = await Promise.all([git.listIndex(old), git.listIndex(fresh)]).catch(() => undefined);
    if (listings && differingPaths(...listings).length === 0) change.entries.splice(change.entries.indexOf(entry), 1);
    else if (old) ids.push(await unlessDamaged(git.staged(old, commitOf(before, `${workTreeOf(entry.name)}HEAD`))));
  }
  const tips = change.entries.flatMap(({ name, before: text }) => (isIndex(name) ? [] : idsIn(text)));
  ids.push(await unlessDamaged(git.objects(tips, tipsOf(after))));
  if (ids.flat().length > 0) await git.pack(ids.flat(), keptPath(place, change.id, "objects", "pack")).catch(() => {});
}

export function differingPaths(a: IndexListing, b: IndexListing): string[] {
  const changed = [...a.keys()].filter((path) => a.get(path) !== b.get(path));
  return [...changed, ...[...b.keys()].filter((path) => !a.has(path))];
}

function sameFile(a: string | undefined, b: string | undefined): boolean {
  if (!a || !b) return false;
  const [first, second] = [fs.statSync(a), fs.statSync(b)];
  if (first.size !== second.size) return false;
  return (first.dev === second.dev && first.ino === second.ino) || fs.readFileSync(a).equals(fs.readFileSync(b));
}

/** Objects are linked where they can be. `made` is told of each new path. */
export function copyRepository(from: string, to: string, made: (path: string) => void = () => {}): void {
  fs.mkdirSync(to, { recursive: true });
  made(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) {
      copyRepository(source, target, made);
      continue;
    }
    if (entry.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), target);
    else if (basename(dirname(from)) === "objects") linkOrCopy(source, target);
    else fs.copyFileSync(source, target);
    made(target);
  }
}

/** Removes what none of `live` needs, unless it was stored after `cutoff` and so may be about to be recorded. */
export function sweepKept(place: HistoryPlace, live: readonly GitChange[], cutoff: number): void {
  const wanted = new Set(live.map(({ id }) => id));
  for (const path of pathsIn(keptPath(place))) {
    if (!wanted.has(basename(path)) && modifiedAt(path) < cutoff) fs.rmSync(path, { recursive: true, force: true });
  }
}
