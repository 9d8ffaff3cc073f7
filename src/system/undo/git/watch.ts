// Finds out what commands do to repositories: each is copied before it is written to, and compared afterwards.

import fs from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { within } from "#guards/paths.ts";
import { statsOf } from "../disk-state.ts";
import { type HistoryPlace, modifiedAt, ownedName, pathsIn } from "../store.ts";
import { type Comparison, compare, type GitChange, type GitEntry, sweepKept } from "./change.ts";
import { FolderCopy, isComplete } from "./folder-copy.ts";
import { gitStorePath } from "./private-git.ts";
import {
  branchOf,
  type GitState,
  gitFolderAround,
  gitFolderOf,
  isHead,
  isIndex,
  repositoriesIn,
  textOf,
  topAbove,
  topOf,
  workTreeOf,
} from "./state.ts";

const GIT_FOLDER = /^.*?[/\\]\.git(?=$|[/\\])/;
/** File times come from a coarser clock. */
const FILE_CLOCK_LAG_MS = 25;
/** How long a copy waits for the next session or, after a kill, for an undo. */
const ABANDONED_MS = 7 * 24 * 60 * 60 * 1000;

/** Enough to work out, after a kill, what a command did to a git folder. */
export interface GitNote {
  folder: string;
  /** The name of its copy. */
  copy: string;
}

/** How often the command wrote each path. Undefined where nothing tells its writes from other people's. */
type Writes = Map<string, number> | undefined;

/** Whether a path is named `.git`, or is below a folder of that name. */
export function isGitPath(path: string): boolean {
  return path.includes(".git") && GIT_FOLDER.test(path);
}

export class GitWatch {
  readonly #place: HistoryPlace;
  readonly #own: string;
  readonly #onWatch: (note: GitNote) => void;
  readonly #copies = new Map<string, { name: string; copy: FolderCopy }>();
  /** The git folders that have been copied since `changes` was last called. */
  #open = new Map<string, Writes>();
  #commandStart = Number.POSITIVE_INFINITY;

  constructor(place: HistoryPlace, options: { onWatch?(note: GitNote): void } = {}) {
    this.#place = place;
    this.#own = gitFolderAround(place.workspace);
    this.#onWatch = options.onWatch ?? (() => {});
  }

  /** Whether the path is in the git folder of the workspace's own repository, which need not be named `.git`. */
  isOwn(path: string): boolean {
    return path.startsWith(this.#own + sep);
  }

  /** For the write monitor, while the write waits. Any path outside a git folder is passed over. */
  beforeWrite(path: string): void {
    const folder = GIT_FOLDER.exec(path)?.[0] ?? (this.isOwn(path) && this.#own);
    if (!folder || (folder === path && statsOf(path)?.isDirectory() === false)) return;
    if (!this.#open.has(folder)) this.watch(folder, new Map());
    const writes = this.#open.get(folder);
    writes?.set(path, (writes.get(path) ?? 0) + 1);
  }

  /** Without the monitor. `tops` are the workspace's folders that hold a `.git`. */
  beforeCommand(tops: Iterable<string>): void {
    this.#commandStart = Math.min(this.#commandStart, Date.now() - FILE_CLOCK_LAG_MS);
    for (const folder of this.#foldersOf(tops)) {
      if (this.#open.has(folder)) this.#open.set(folder, undefined);
      else this.watch(folder);
    }
  }

  /** Copies a git folder, to be compared by `changes`. Gives whether the copy has every object. */
  watch(folder: string, writes?: Writes): boolean {
    const name = this.#copies.get(folder)?.name ?? ownedName();
    const path = copyPath(this.#place, name);
    const known = fs.existsSync(path) ? this.#copies.get(folder)?.copy : undefined;
    const copy = known ?? new FolderCopy(folder, path);
    if (!known) copy.adopt(sparePath(this.#place, folder));
    this.#copies.set(folder, { name, copy });
    copy.update();
    this.#onWatch({ folder, copy: name });
    this.#open.set(folder, writes);
    return isComplete(path);
  }

  isWatching(folder: string): boolean {
    return this.#open.has(folder);
  }

  /** What has changed since this was last called. Without the monitor, `tops` are the folders that hold a `.git` now. */
  async changes(tops: Iterable<string> = []): Promise<GitChange[]> {
    const [open, start] = [this.#open, this.#commandStart];
    this.#open = new Map();
    this.#commandStart = Number.POSITIVE_INFINITY;
    const comparisons = [...open].flatMap(([folder, writes]) => {
      const copy = this.#copies.get(folder)?.copy;
      if (!copy || copy.isCurrent()) return [];
      const author = writes ? writtenBy(writes) : inWorkspace(this.#place.workspace);
      return comparisonsOf(folder, copy.path, author);
    });
    const created = Number.isFinite(start) ? this.#foldersOf(tops).filter((folder) => !open.has(folder)) : [];
    for (const folder of created.filter((each) => (statsOf(each)?.birthtimeMs ?? 0) >= start)) {
      comparisons.push(...comparisonsOf(folder, copyPath(this.#place, "none"), () => () => "command"));
    }
    return compareAll(this.#place, comparisons);
  }

  /** The copy of a folder that a command may still be changing stays, for `recoverGitChanges`. */
  close(): void {
    for (const [folder, { copy }] of this.#copies) {
      if (!this.#open.has(folder)) copy.release(sparePath(this.#place, folder));
    }
  }

  /** A submodule's repository is copied with the one that holds it. */
  #foldersOf(tops: Iterable<string>): string[] {
    const folders = [topAbove(this.#place.workspace) ?? this.#place.workspace, ...tops]
      .map(gitFolderOf)
      .map((folder) => GIT_FOLDER.exec(folder)?.[0] ?? folder);
    return [...new Set(folders)].filter((folder) => repositoriesIn(folder).length > 0);
  }
}

/** For a command that a kill cut short. A ref that was written after `until` may be anyone's work. */
export function recoverGitChanges(
  place: HistoryPlace,
  notes: readonly GitNote[],
  until = Number.POSITIVE_INFINITY,
): Promise<GitChange[]> {
  const author: Author = (repository, copy) => (entry, state) => {
    if (inWorkspace(place.workspace)(repository, copy)(entry, state) === "other") return "other";
    const written = modifiedAt(join(repository, entry.name)) || modifiedAt(join(repository, "packed-refs"));
    return written > until && !isIndex(entry.name) && entry.after !== undefined ? "both" : "command";
  };
  const copies = [...new Map(notes.map(({ folder, copy }) => [folder, copyPath(place, copy)]))];
  // With no copy there is nothing to compare, and a repository that was there before would seem new.
  const comparisons = copies.flatMap(([folder, copy]) =>
    fs.existsSync(copy) ? comparisonsOf(folder, copy, author) : [],
  );
  return compareAll(place, comparisons);
}

/** Removes what none of `live` needs, unless it was stored after `cutoff`, and copies that are long unused. */
export function sweepGit(place: HistoryPlace, live: readonly GitChange[], cutoff: number): void {
  sweepKept(place, live, cutoff);
  for (const path of ["copies", "scratch"].flatMap((name) => pathsIn(gitStorePath(place, name)))) {
    if (modifiedAt(path) < Date.now() - ABANDONED_MS) fs.rmSync(path, { recursive: true, force: true });
  }
}

function copyPath(place: HistoryPlace, name: string): string {
  return gitStorePath(place, "copies", name);
}

/** Where a folder's copy waits between sessions. */
function sparePath(place: HistoryPlace, folder: string): string {
  return copyPath(place, `spare-${new Bun.CryptoHasher("sha256").update(folder).digest("hex").slice(0, 24)}`);
}

type Author = (repository: string, copy: string) => Comparison["author"];

/** A submodule's repository is not compared when the one around it came or went as a whole. */
function comparisonsOf(folder: string, copy: string, author: Author): Comparison[] {
  const [before, after] = [repositoriesIn(copy), repositoriesIn(folder)];
  const names = [...new Set([...before, ...after])];
  const whole = names.filter((name) => !before.includes(name) || !after.includes(name));
  return names
    .filter((name) => !whole.some((outer) => outer !== name && (outer === "" || name.startsWith(outer + sep))))
    .map((name) => ({
      repository: join(folder, name),
      copy: join(copy, name),
      complete: isComplete(copy),
      author: author(join(folder, name), join(copy, name)),
    }));
}

async function compareAll(place: HistoryPlace, comparisons: readonly Comparison[]): Promise<GitChange[]> {
  const changes = await Promise.all(comparisons.map((comparison) => compare(place, comparison)));
  return changes.filter((change) => change !== undefined);
}

/** Git writes a name by way of NAME.lock, and opens a reflog once for each line that it adds. */
function writtenBy(writes: ReadonlyMap<string, number>): Author {
  return (repository, copy) =>
    ({ name, before, after }: GitEntry) => {
      const path = join(repository, name);
      let written = writes.has(`${path}.lock`);
      // A folder above it may have been renamed.
      for (let above = path; !written && within(repository, above); above = dirname(above)) {
        written = writes.has(above) && (above === path || before === undefined || after === undefined);
      }
      written ||= name.startsWith("refs/") && writes.has(join(repository, "packed-refs")) && !fs.existsSync(path);
      if (!written) return "other";
      const log = join(repository, "logs", name);
      const [old, fresh] = [textOf(join(copy, "logs", name)), textOf(log)];
      if (!name.startsWith("refs/heads/") || !old || !fresh?.startsWith(old)) return "command";
      return fresh.slice(old.length).split("\n").length - 1 > (writes.get(log) ?? 0) ? "both" : "command";
    };
}

/** With no record of writes, all counts as the command's, except work trees elsewhere and the branches they are on. */
function inWorkspace(workspace: string): Author {
  return (repository, copy) => {
    const isElsewhere = (workTree: string): boolean => {
      if (!fs.existsSync(join(copy, workTree)) || !fs.existsSync(join(repository, workTree))) return false;
      const top = topOf(repository, workTree);
      // A submodule's git folder does not lie in its work tree.
      if (workTree === "" && basename(repository) !== ".git") return false;
      return within(workspace, top) === undefined && top !== topAbove(workspace);
    };
    return ({ name }: GitEntry, state: GitState) => {
      if (!name.startsWith("refs/")) return isElsewhere(workTreeOf(name)) ? "other" : "command";
      const heads = [...state].filter(([head, text]) => isHead(head) && branchOf(text) === name);
      return heads.length > 0 && heads.every(([head]) => isElsewhere(workTreeOf(head))) ? "other" : "command";
    };
  };
}
