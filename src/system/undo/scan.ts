import type { Stats } from "node:fs";
import { dirname } from "node:path";
import { realPath } from "#system/files/atomic-write.ts";
import { isWhole, type State, type Unkept } from "./change.ts";
import { childOf, folderOf, identityStamp, MAX_FILE_BYTES, nameOf, namesIn, statsOf, unread } from "./disk-state.ts";
import { Exclusions, looksRebuildable } from "./exclusions.ts";
import type { Objects } from "./objects.ts";
import { appendLine, type HistoryPlace, makePrivateFolder, readLines } from "./store.ts";

const MEGABYTE = 1024 * 1024;
const IN_REPOSITORY = { paths: 300_000, megabytes: 2048 };
const ELSEWHERE = { paths: 60_000, megabytes: 512 };
/** How much that is ignored one scan takes into the snapshot. */
const IGNORED = { paths: 10_000, bytes: 256 * MEGABYTE };
const PATHS_BETWEEN_PAUSES = 4000;

export class TooLarge extends Error {}

/** A path as of the last scan. Folders keep their listing, so that an unchanged one is not read again. */
export interface Node {
  path: string;
  entry?: SnapshotEntry;
  children?: Map<string, Node>;
  listing?: string[];
}

export interface Touched {
  node: Node;
  stats: Stats;
  /** It may well have been there before, in a folder that was not read. */
  unseen: boolean;
  ignored: boolean;
  closed?: boolean;
  /** Set when its content is not to be read. */
  state?: Unkept;
}

export interface ScanResult {
  /** New or touched. */
  touched: Touched[];
  gone: Node[];
  /** Paths that are now unreadable. */
  hidden: SnapshotUpdates;
  /** The folders that hold a `.git`. */
  repositories: string[];
}

/** What a folder passes on to its contents. */
type Inherited = Pick<Touched, "unseen" | "ignored"> & { rules: Exclusions; counted?: boolean };

/** One walk over the workspace that finds what was touched since the last. It opens no file but those of ignore rules. */
export class Scan {
  readonly #findings: ScanResult = { touched: [], gone: [], hidden: [], repositories: [] };
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #signal: AbortSignal;
  readonly #data: string;
  readonly #wholeFolders: ReadonlyMap<string, Unkept>;
  readonly #ignoredRoom = { ...IGNORED };
  /** Only a first scan has limits. A later one must report what a command did, however much that is. */
  #limits: typeof ELSEWHERE | undefined;
  #paths = 0;
  #bytes = 0;
  #nextPause = PATHS_BETWEEN_PAUSES;

  /** `wholeFolders`, by stamp, are those that earlier scans did not enter. They stay so under any new name. */
  constructor(place: HistoryPlace, objects: Objects, wholeFolders: ReadonlyMap<string, Unkept>, signal: AbortSignal) {
    this.#place = place;
    this.#objects = objects;
    this.#wholeFolders = wholeFolders;
    this.#signal = signal;
    this.#data = realPath(place.data);
  }

  async of(root: Node): Promise<ScanResult> {
    const rules = Exclusions.above(root.path, this.#objects);
    if (!root.children) this.#limits = limitsOf(this.#place, rules);
    root.listing = undefined;
    await this.#visit(root, { rules, unseen: !root.children, ignored: false });
    await this.#pause();
    return this.#findings;
  }

  async #visit(folder: Node, above: Inherited): Promise<void> {
    const names = folder.listing ?? this.#list(folder);
    if (names.includes(".git")) this.#findings.repositories.push(folder.path);
    const rules = above.rules.enter(folder.path, names, this.#objects);
    for (const node of folder.children?.values() ?? []) {
      const stats = statsOf(node.path);
      if (!stats) {
        this.#drop(node);
        folder.children?.delete(node.path);
        continue;
      }
      const touched = !unchanged(node.entry, stats) || !node.entry.state;
      const ignored =
        above.ignored || (touched ? rules.excludes(node.path, stats.isDirectory()) : node.entry?.ignored === true);
      if (!ignored) this.#paths++;
      if (!ignored && stats.size <= MAX_FILE_BYTES) this.#bytes += stats.size;
      if (!touched && !node.children) continue;
      const unseen = above.unseen || (node.entry !== undefined && !node.entry.state);
      const found: Touched = { node, stats, unseen, ignored };
      const isNew = !node.entry?.state;
      if (touched) {
        node.listing = undefined;
        found.state = this.#unreadState(found, rules, ignored && isNew && !above.counted);
      }
      if (stats.isDirectory() && !found.state) {
        found.closed = !(await this.#enter(node, { rules, unseen, ignored, counted: ignored && isNew }));
      } else this.#dropChildren(node);
      if (touched) this.#findings.touched.push(found);
    }
    if (this.#paths > this.#nextPause) await this.#pause();
  }

  #unreadState({ node, stats }: Touched, rules: Exclusions, needsRoom: boolean): Unkept | undefined {
    if (!stats.isDirectory()) return needsRoom && !this.#takeRoom(node.path) ? unread(stats) : undefined;
    const stamp = identityStamp(stats);
    const known = this.#wholeFolders.get(stamp);
    if (known) return known;
    if (node.children && node.entry?.inode === stats.ino) return undefined;
    if (nameOf(node.path) === ".git") return { kind: "unkept", stamp, whole: "repository" };
    if (rules.isRebuildable(node.path)) return { kind: "unkept", stamp, whole: "rebuildable" };
    return needsRoom && !this.#takeRoom(node.path) ? { kind: "unkept", stamp, whole: "large" } : undefined;
  }

  /** Whether an ignored file or folder fits in what is left of the room for such. If so, it uses that room up. */
  #takeRoom(top: string): boolean {
    const room = { ...this.#ignoredRoom };
    const waiting = [top];
    for (let path = waiting.pop(); path !== undefined; path = waiting.pop()) {
      try {
        const stats = statsOf(path);
        if (stats && stats.size <= MAX_FILE_BYTES) room.bytes -= stats.size;
        if (--room.paths < 0 || room.bytes < 0) return false;
        if (!stats?.isDirectory() || nameOf(path) === ".git" || looksRebuildable(path)) continue;
        for (const name of namesIn(path)) waiting.push(childOf(path, name));
      } catch {
        // What cannot be read takes no room.
      }
    }
    Object.assign(this.#ignoredRoom, room);
    return true;
  }

  /** False when the folder cannot be read. What is in it then counts as neither removed nor, later, new. */
  async #enter(folder: Node, above: Inherited): Promise<boolean> {
    const { state, closed } = folder.entry ?? {};
    const wasUnread = closed === true || (state !== undefined && isWhole(state));
    try {
      await this.#visit(folder, { ...above, unseen: above.unseen || wasUnread });
      return true;
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      for (const { path } of descendants(folder)) this.#findings.hidden.push([path, null]);
      folder.children = undefined;
      folder.listing = undefined;
      return false;
    }
  }

  #list(folder: Node): string[] {
    const names = namesIn(folder.path);
    const old = folder.children ?? new Map<string, Node>();
    const children = new Map<string, Node>();
    for (const name of names) {
      const path = childOf(folder.path, name);
      if (name !== ".agent" && path !== this.#data) children.set(path, old.get(path) ?? { path });
    }
    for (const [path, node] of old) if (!children.has(path)) this.#drop(node);
    folder.children = children;
    folder.listing = names;
    return names;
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
    const { paths = Infinity, megabytes = Infinity } = this.#limits ?? {};
    if (this.#paths > paths) throw new TooLarge(`the workspace has over ${paths} files that are not ignored`);
    if (this.#bytes > megabytes * MEGABYTE)
      throw new TooLarge(`the workspace has over ${megabytes} MB that is not ignored`);
    this.#nextPause = this.#paths + PATHS_BETWEEN_PAUSES;
    await new Promise(setImmediate);
    this.#signal.throwIfAborted();
  }
}

function limitsOf({ workspace, env }: HistoryPlace, rules: Exclusions): typeof ELSEWHERE {
  if (rules.repository || statsOf(childOf(workspace, ".git"))) return IN_REPOSITORY;
  if (folderOf(workspace) === workspace || workspace === realPath(env.HOME || env.USERPROFILE || "/")) {
    throw new TooLarge("the workspace is a whole home folder or disk");
  }
  return ELSEWHERE;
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
  /** Missing for an ignored path in a snapshot of version 0.1.0, which did not read them. */
  state?: State;
  ignored?: boolean;
  /** A folder that could not be listed. */
  closed?: boolean;
  inode: number;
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
