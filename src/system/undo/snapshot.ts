import type { Stats } from "node:fs";
import { within } from "#guards/paths.ts";
import { ABSENT, type Change, type State, sameState } from "./change.ts";
import { childOf, folderOf, type StoreContent, stateFrom } from "./disk-state.ts";
import type { Objects } from "./objects.ts";
import type { SnapshotEntry, SnapshotUpdates } from "./scan.ts";
import { descendants, type Node, Scan, type ScanResult, unchanged } from "./scan.ts";
import type { HistoryPlace } from "./store.ts";

/** Git makes no pack of fewer, and writing them one by one spares starting it. */
const FILES_WORTH_A_PACK = 101;
const BYTES_BETWEEN_DRAINS = 1024 * 1024;

export interface SnapshotDiff {
  changes: Change[];
  updates: SnapshotUpdates;
}

/** Everything in a workspace that is not ignored, as of the last scan. After a scan that fails it is of no use. */
export class Snapshot {
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #root: Node;

  /** With `seen`, it carries on from a stored snapshot. Without, its first scan finds no changes. */
  constructor(place: HistoryPlace, objects: Objects, seen?: ReadonlyMap<string, SnapshotEntry>) {
    this.#place = place;
    this.#objects = objects;
    this.#root = { path: place.workspace };
    if (seen) buildTree(this.#root, seen);
  }

  follows(path: string): boolean {
    return this.#node(path)?.entry?.state !== undefined;
  }

  /**
   * `hints`, from an older snapshot, save reading the files that have not been touched since. A file made before
   * `sessionStart` is never taken for a new one.
   */
  async look(signal: AbortSignal, hints?: ReadonlyMap<string, SnapshotEntry>, sessionStart = 0): Promise<SnapshotDiff> {
    const began = Date.now();
    const findings = await new Scan(this.#place, this.#objects, signal).of(this.#root);
    const { touched, gone, hidden } = findings;
    const older = movedInFiles(findings, this.#root, sessionStart);
    const look: SnapshotDiff = { changes: [], updates: [] };
    for (const { path, entry } of gone) {
      look.updates.push([path, null]);
      if (entry?.state) look.changes.push({ path, before: entry.state, after: ABSENT });
    }
    const note = ({ node, stats, unseen, closed }: ScanResult["touched"][number], keep: StoreContent) => {
      const hint = hints?.get(node.path);
      const after = (unchanged(hint, stats) && hint.state) || stateFrom(node.path, stats, keep);
      const before = node.entry?.state ?? ABSENT;
      if (!unseen && !sameState(before, after)) look.changes.push({ path: node.path, before, after });
      const changed = closed || !settled(stats, began) ? -1 : stats.ctimeMs;
      node.entry = { state: after, inode: stats.ino, size: stats.size, changed, closed: closed || undefined };
      look.updates.push([node.path, node.entry]);
    };
    const toRead = touched.filter(({ node, stats }) => stats.isFile() && !unchanged(hints?.get(node.path), stats));
    if (toRead.length < FILES_WORTH_A_PACK) for (const found of touched) note(found, this.#objects.keep);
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
    const changes = withOrigins(look.changes, renamedFromIgnored(findings), older);
    return { changes, updates: look.updates.concat(hidden) };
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

// Files that a command moved in from an ignored or outside path. They look new, but removing them would lose them.

const ELSEWHERE: State = { kind: "unkept", stamp: "elsewhere" };

/** The new names of ignored paths that were renamed, with their old ones. */
function renamedFromIgnored({ touched, gone }: ScanResult): Map<string, string> {
  const ignored = gone.filter(({ entry }) => entry?.born && !entry.state);
  const byInode = new Map(ignored.map((node) => [node.entry?.inode, node]));
  const renamed = new Map<string, string>();
  for (const { node, stats } of touched) {
    const old = byInode.get(stats.ino);
    // A freed inode is soon given out again.
    if (old?.entry?.born === stats.birthtimeMs) renamed.set(node.path, old.path);
  }
  return renamed;
}

/** New paths whose files are older than `since`, and were at no path in the snapshot. Call it before the snapshot is updated. */
function movedInFiles({ touched, gone }: ScanResult, root: Node, since: number): Set<string> {
  const isOlder = (stats: Stats) => !stats.isDirectory() && stats.birthtimeMs > 0 && stats.birthtimeMs < since;
  const older = touched.filter(({ node, stats, unseen }) => !unseen && !node.entry && isOlder(stats));
  if (older.length === 0) return new Set();
  const followed = [...gone, ...descendants(root)].filter(({ entry }) => entry?.state);
  const inodes = new Set(followed.map(({ entry }) => entry?.inode));
  return new Set(older.filter(({ stats }) => !inodes.has(stats.ino)).map(({ node }) => node.path));
}

/** What was renamed is also recorded as gone from its old place. What came from an unknown place cannot be taken back. */
function withOrigins(changes: Change[], renamed: Map<string, string>, older: Set<string>): Change[] {
  return changes.flatMap((change) => {
    const origin = originOf(change.path, renamed);
    if (origin && change.after.kind !== "absent")
      return [change, { path: origin, before: change.after, after: ABSENT }];
    return older.has(change.path) ? { ...change, before: ELSEWHERE } : change;
  });
}

function originOf(path: string, renamed: Map<string, string>): string | undefined {
  for (const [to, from] of renamed) {
    const rest = within(to, path);
    if (rest !== undefined) return rest ? childOf(from, rest) : from;
  }
  return undefined;
}
