import type { Stats } from "node:fs";
import { dirname } from "node:path";
import { realPath } from "#system/files/atomic-write.ts";
import type { State } from "./change.ts";
import { childOf, folderOf, MAX_FILE_BYTES, namesIn, statsOf } from "./disk-state.ts";
import { Exclusions } from "./exclusions.ts";
import type { Objects } from "./objects.ts";
import type { HistoryPlace } from "./store.ts";
import { appendLine, makePrivateFolder, readLines } from "./store.ts";

const IN_REPOSITORY = { paths: 300_000, megabytes: 2048 };
const ELSEWHERE = { paths: 60_000, megabytes: 512 };
const PATHS_BETWEEN_PAUSES = 4000;

export class TooLarge extends Error {}

/** A path as of the last scan. Folders keep their listing, so that an unchanged one is not read again. */
export interface Node {
  path: string;
  entry?: SnapshotEntry;
  children?: Map<string, Node>;
  listing?: { names: string[]; rules: string };
}

export interface ScanResult {
  /** New or touched. `unseen` is one that may well have been there before, ignored or unreadable. */
  touched: { node: Node; stats: Stats; unseen: boolean; closed?: boolean }[];
  gone: Node[];
  /** Paths that are now ignored or unreadable. */
  hidden: SnapshotUpdates;
}

/** One walk over the workspace that finds what was touched since the last. It opens no file but those of ignore rules. */
export class Scan {
  readonly #findings: ScanResult = { touched: [], gone: [], hidden: [] };
  /** Paths that were ignored, and no longer are. */
  readonly #revealed = new Set<Node>();
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #signal: AbortSignal;
  readonly #data: string;
  #limits = ELSEWHERE;
  #paths = 0;
  #bytes = 0;
  #nextPause = PATHS_BETWEEN_PAUSES;

  constructor(place: HistoryPlace, objects: Objects, signal: AbortSignal) {
    this.#place = place;
    this.#objects = objects;
    this.#signal = signal;
    this.#data = realPath(place.data);
  }

  async of(root: Node): Promise<ScanResult> {
    const { env } = this.#place;
    const rules = Exclusions.above(root.path, this.#objects);
    if (rules.repository || statsOf(childOf(root.path, ".git"))) this.#limits = IN_REPOSITORY;
    else if (folderOf(root.path) === root.path || root.path === realPath(env.HOME || env.USERPROFILE || "/")) {
      throw new TooLarge("the workspace is a whole home folder or disk");
    }
    root.listing = undefined;
    await this.#visit(root, rules, !root.children);
    await this.#pause();
    return this.#findings;
  }

  async #visit(folder: Node, inherited: Exclusions, unseen: boolean): Promise<void> {
    const names = folder.listing?.names ?? namesIn(folder.path);
    const rules = inherited.enter(folder.path, names, this.#objects);
    if (folder.listing?.rules !== rules.text) await this.#list(folder, names, rules);
    for (const node of folder.children?.values() ?? []) {
      if (node.entry && !node.entry.state && !this.#revealed.has(node)) continue;
      const stats = statsOf(node.path);
      if (!stats) {
        this.#drop(node);
        folder.children?.delete(node.path);
        continue;
      }
      this.#paths++;
      if (stats.size <= MAX_FILE_BYTES) this.#bytes += stats.size;
      const touched = !unchanged(node.entry, stats);
      if (!touched && !node.children) continue;
      const found = { node, stats, unseen: unseen || this.#revealed.has(node), closed: false };
      if (touched) node.listing = undefined;
      if (stats.isDirectory()) found.closed = !(await this.#enter(node, rules, found.unseen));
      else this.#dropChildren(node);
      if (touched) this.#findings.touched.push(found);
    }
    if (this.#paths > this.#nextPause) await this.#pause();
  }

  /** False when the folder cannot be read. What is in it then counts as neither removed nor, later, new. */
  async #enter(folder: Node, rules: Exclusions, unseen: boolean): Promise<boolean> {
    try {
      await this.#visit(folder, rules, unseen || folder.entry?.closed === true);
      return true;
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      for (const { path } of descendants(folder)) this.#findings.hidden.push([path, null]);
      folder.children = undefined;
      folder.listing = undefined;
      return false;
    }
  }

  /** A path that is already in the snapshot stays there, whatever the rules now say. */
  async #list(folder: Node, names: string[], rules: Exclusions): Promise<void> {
    const old = folder.children ?? new Map<string, Node>();
    const children = new Map<string, Node>();
    for (const name of names) {
      const path = childOf(folder.path, name);
      if (name === ".git" || name === ".agent" || path === this.#data) continue;
      const node = old.get(path) ?? { path };
      children.set(path, node);
      if (node.entry?.state) continue;
      const stats = rules.text === "" ? undefined : statsOf(path);
      const excluded = stats && (await rules.excludes(path, stats.isDirectory()));
      if (!excluded && node.entry) this.#revealed.add(node);
      if (excluded && (node.entry?.inode !== stats.ino || node.entry.born !== stats.birthtimeMs)) {
        node.entry = { inode: stats.ino, born: stats.birthtimeMs, size: 0, changed: -1 };
        this.#findings.hidden.push([path, node.entry]);
      }
    }
    for (const [path, node] of old) if (!children.has(path)) this.#drop(node);
    folder.children = children;
    folder.listing = { names, rules: rules.text };
  }

  #drop(node: Node): void {
    this.#findings.gone.push(node);
    this.#dropChildren(node);
  }

  #dropChildren(node: Node): void {
    for (const child of descendants(node)) this.#findings.gone.push(child);
    node.children = undefined;
  }

  async #pause(): Promise<void> {
    const { paths, megabytes } = this.#limits;
    if (this.#paths > paths) throw new TooLarge(`the workspace has over ${paths} files that are not ignored`);
    if (this.#bytes > megabytes * 1024 * 1024) {
      throw new TooLarge(`the workspace has over ${megabytes} MB that is not ignored`);
    }
    this.#nextPause = this.#paths + PATHS_BETWEEN_PAUSES;
    await new Promise(setImmediate);
    this.#signal.throwIfAborted();
  }
}

export function unchanged(entry: SnapshotEntry | undefined, stats: Stats): entry is SnapshotEntry {
  return entry?.changed === stats.ctimeMs && entry.size === stats.size && entry.inode === stats.ino;
}

export function* descendants(folder: Node): Generator<Node> {
  for (const child of folder.children?.values() ?? []) {
    yield child;
    yield* descendants(child);
  }
}

/** What was last seen at a path. */
export interface SnapshotEntry {
  /** Missing for an ignored path, whose content is not known. */
  state?: State;
  /** A folder that could not be listed. */
  closed?: boolean;
  inode: number;
  /** For an ignored path: when its inode was made, to know it by under another name. */
  born?: number;
  size: number;
  /** When the inode last changed; -1 if that was too recent to tell a further change by. */
  changed: number;
}

/** A line holds what one scan found to be different. Null is a path that has gone. */
export type SnapshotUpdates = [path: string, entry: SnapshotEntry | null][];

export function appendUpdates(file: string, updates: SnapshotUpdates): void {
  makePrivateFolder(dirname(file));
  appendLine(file, updates);
}

export function readSnapshot(file: string): Map<string, SnapshotEntry> {
  const seen = new Map<string, SnapshotEntry>();
  for (const [path, entry] of readLines<SnapshotUpdates>(file).flat()) {
    if (entry) seen.set(path, entry);
    else seen.delete(path);
  }
  return seen;
}
