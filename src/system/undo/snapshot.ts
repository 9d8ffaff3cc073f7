import type { Stats } from "node:fs";
import { ABSENT, type Change, ELSEWHERE, isWhole, type State, sameState, type Unkept } from "./change.ts";
import { folderOf, identityStamp, MAX_FILE_BYTES, type StoreContent, stateFrom, unread } from "./disk-state.ts";
import type { Objects } from "./objects.ts";
import type { SnapshotEntry, SnapshotUpdates } from "./scan.ts";
import { descendants, type Node, Scan, type ScanResult, type Touched, unchanged } from "./scan.ts";
import type { HistoryPlace } from "./store.ts";

/** Git makes no pack of fewer, and writing them one by one spares starting it. */
const FILES_WORTH_A_PACK = 101;
const BYTES_BETWEEN_DRAINS = 1024 * 1024;

export interface SnapshotDiff {
  changes: Change[];
  /** Rebuildable folders whose own listing has changed. */
  rebuilt: string[];
  updates: SnapshotUpdates;
}

export interface LookOptions {
  /** An older snapshot, which saves reading the files that have not been touched since. */
  hints?: ReadonlyMap<string, SnapshotEntry>;
  /** A file made before this time is never taken for a new one. */
  sessionStart?: number;
  /** How many bytes of new files are read. The rest are known by their stamps. */
  mostNewBytes?: number;
  /** Stores contents one by one, so that a file that cannot be stored fails alone. */
  singly?: boolean;
}

/** A workspace as of the last scan. After a scan that fails it is of no use. */
export class Snapshot {
  /** The folders that hold a `.git`. */
  repositories: string[] = [];
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #root: Node;
  readonly #wholeFolders = new Map<string, Unkept>();

  /** With `seen`, it carries on from a stored snapshot. Without, its first scan finds no changes. */
  constructor(place: HistoryPlace, objects: Objects, seen?: ReadonlyMap<string, SnapshotEntry>) {
    this.#place = place;
    this.#objects = objects;
    this.#root = { path: place.workspace };
    if (!seen) return;
    buildTree(this.#root, seen);
    for (const { state } of seen.values()) if (state && isWhole(state)) this.#wholeFolders.set(state.stamp, state);
  }

  /** What was at the path, if the snapshot follows it. */
  stateOf(path: string): State | undefined {
    return this.#node(path)?.entry?.state;
  }

  async look(signal: AbortSignal, options: LookOptions = {}): Promise<SnapshotDiff> {
    const { hints, sessionStart = 0, singly } = options;
    const began = Date.now();
    const findings = await new Scan(this.#place, this.#objects, this.#wholeFolders, signal).of(this.#root);
    const { touched, gone, hidden } = findings;
    this.repositories = findings.repositories;
    leaveUnread(touched, options.mostNewBytes ?? Infinity);
    const older = movedInFiles(findings, this.#root, sessionStart);
    const look: SnapshotDiff = { changes: [], rebuilt: [], updates: [] };
    for (const { path, entry } of gone) {
      look.updates.push([path, null]);
      if (entry?.state) look.changes.push({ path, before: entry.state, after: ABSENT, ignored: entry.ignored });
    }
    const note = (found: Touched, keep: StoreContent): void => {
      const { node, stats, unseen, closed } = found;
      const { path } = node;
      const hint = hints?.get(path);
      const after = found.state ?? ((unchanged(hint, stats) && readState(hint)) || stateOrStamp(found, keep, singly));
      const before = node.entry?.state ?? (older.has(path) ? ELSEWHERE : ABSENT);
      const ignored = found.ignored || undefined;
      if (isWhole(after)) this.#wholeFolders.set(after.stamp, after);
      if (!unseen && !sameState(before, after)) look.changes.push({ path, before, after, ignored });
      else if (found.state?.whole === "rebuildable" && node.entry && node.entry.changed >= 0) look.rebuilt.push(path);
      const changed = closed || !settled(stats, began) ? -1 : stats.ctimeMs;
      node.entry = { state: after, inode: stats.ino, size: stats.size, changed, closed: closed || undefined, ignored };
      look.updates.push([path, node.entry]);
    };
    const toRead = touched.filter(
      ({ node, stats, state }) => !state && stats.isFile() && !unchanged(hints?.get(node.path), stats),
    );
    if (singly || toRead.length < FILES_WORTH_A_PACK) for (const found of touched) note(found, this.#objects.keep);
    else {
      await this.#objects.keepMany(async (keep, drain) => {
        let waiting = 0;
        for (const found of touched) {
          note(found, keep);
          waiting += found.stats.size + 1024;
          if (waiting < BYTES_BETWEEN_DRAINS) continue;
          waiting = 0;
          await Promise.all([drain(), new Promise(setImmediate)]);
          signal.throwIfAborted();
        }
      });
    }
    this.#findHardLinks(look.changes);
    return { ...look, updates: look.updates.concat(hidden) };
  }

  #findHardLinks(changes: Change[]): void {
    if (!changes.some(({ before }) => before.kind === "file" && before.inode)) return;
    const names = new Map<number | undefined, string>();
    for (const { path, entry } of descendants(this.#root)) if (entry?.inode) names.set(entry.inode, path);
    for (const change of changes) if (change.before.kind === "file") change.twin = names.get(change.before.inode);
  }

  #node(path: string): Node | undefined {
    if (path === this.#root.path) return this.#root;
    return folderOf(path) === path ? undefined : this.#node(folderOf(path))?.children?.get(path);
  }
}

/** Two writes within one tick of the file system's clock get the same time. Some clocks tick every two seconds. */
function settled({ ctimeMs }: Stats, now: number): boolean {
  return now - ctimeMs > (ctimeMs % 1000 === 0 ? 2100 : 25);
}

function buildTree(root: Node, seen: ReadonlyMap<string, SnapshotEntry>): void {
  root.children = new Map();
  const nodes = new Map<string, Node>([[root.path, root]]);
  for (const [path, entry] of seen) nodes.set(path, { path, entry });
  for (const node of nodes.values()) {
    const folder = nodes.get(folderOf(node.path));
    if (!folder || node === root) continue;
    folder.children ??= new Map();
    folder.children.set(node.path, node);
  }
}

function readState({ state }: SnapshotEntry): State | undefined {
  return state?.kind === "unkept" ? undefined : state;
}

function stateOrStamp({ node, stats }: Touched, keep: StoreContent, forgiving: boolean | undefined): State {
  try {
    return stateFrom(node.path, stats, keep);
  } catch (error) {
    if (!forgiving) throw error;
    return unread(stats);
  }
}

/** Marks the files that are not to be read: new ones past `room` bytes, and those that were not read and are as they were. */
function leaveUnread(touched: readonly Touched[], room: number): void {
  let left = room;
  for (const found of touched) {
    const { node, stats } = found;
    if (found.state || !stats.isFile() || stats.size > MAX_FILE_BYTES) continue;
    const old = node.entry?.state;
    if (!old && stats.size <= left) left -= stats.size;
    else if (
      !old ||
      (old.kind === "unkept" && old.stamp === identityStamp(stats) && old.mode === (stats.mode & 0o7777))
    )
      found.state = unread(stats);
  }
}

/**
 * New paths whose files are older than `since`, and were at no path in the snapshot: a command moved them in, so
 * removing them would lose them. Call it before the snapshot is updated.
 */
function movedInFiles({ touched, gone }: ScanResult, root: Node, since: number): Set<string> {
  const isOlder = (stats: Stats) => !stats.isDirectory() && stats.birthtimeMs > 0 && stats.birthtimeMs < since;
  const older = touched.filter(({ node, stats, unseen }) => !unseen && !node.entry && isOlder(stats));
  if (older.length === 0) return new Set();
  const followed = [...gone, ...descendants(root)].filter(({ entry }) => entry?.state);
  const inodes = new Set(followed.map(({ entry }) => entry?.inode));
  return new Set(older.filter(({ stats }) => !inodes.has(stats.ino)).map(({ node }) => node.path));
}
