import type { Stats } from "node:fs";
import { olderArrivals, renamedFromIgnored, withOrigins } from "./arrivals.ts";
import { ABSENT, type Change, sameState } from "./change.ts";
import { type Keep, stateFrom } from "./disk-state.ts";
import { folderOf } from "./names.ts";
import type { Objects } from "./objects.ts";
import type { HistoryPlace } from "./place.ts";
import type { Sighting, Sightings } from "./snapshot-file.ts";
import { descendants, type Findings, type Node, Survey, unchanged } from "./survey.ts";

/** Git makes no pack of fewer, and writing them one by one spares starting it. */
const FILES_WORTH_A_PACK = 101;
const BYTES_BETWEEN_DRAINS = 1024 * 1024;

export interface Look {
  changes: Change[];
  sightings: Sightings;
}

/** Everything in a workspace that is not ignored, as of the last scan. After a scan that fails it is of no use. */
export class Snapshot {
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #root: Node;

  /** With `seen`, it carries on from a stored snapshot. Without, its first scan finds no changes. */
  constructor(place: HistoryPlace, objects: Objects, seen?: ReadonlyMap<string, Sighting>) {
    this.#place = place;
    this.#objects = objects;
    this.#root = { path: place.workspace };
    if (seen) plant(this.#root, seen);
  }

  follows(path: string): boolean {
    return this.#node(path)?.sighting?.state !== undefined;
  }

  /**
   * `hints`, from an older snapshot, save reading the files that have not been touched since. A file made before
   * `sessionStart` is never taken for a new one.
   */
  async look(signal: AbortSignal, hints?: ReadonlyMap<string, Sighting>, sessionStart = 0): Promise<Look> {
    const began = Date.now();
    const findings = await new Survey(this.#place, this.#objects, signal).of(this.#root);
    const { touched, gone, hidden } = findings;
    const older = olderArrivals(findings, this.#root, sessionStart);
    const look: Look = { changes: [], sightings: [] };
    for (const { path, sighting } of gone) {
      look.sightings.push([path, null]);
      if (sighting?.state) look.changes.push({ path, before: sighting.state, after: ABSENT });
    }
    const note = ({ node, stats, unseen, closed }: Findings["touched"][number], keep: Keep) => {
      const hint = hints?.get(node.path);
      const after = (unchanged(hint, stats) && hint.state) || stateFrom(node.path, stats, keep);
      const before = node.sighting?.state ?? ABSENT;
      if (!unseen && !sameState(before, after)) look.changes.push({ path: node.path, before, after });
      const changed = closed || !settled(stats, began) ? -1 : stats.ctimeMs;
      node.sighting = { state: after, inode: stats.ino, size: stats.size, changed, closed: closed || undefined };
      look.sightings.push([node.path, node.sighting]);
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
    this.#findTwins(look.changes);
    const changes = withOrigins(look.changes, renamedFromIgnored(findings), older);
    return { changes, sightings: look.sightings.concat(hidden) };
  }

  #findTwins(changes: Change[]): void {
    if (!changes.some(({ before }) => before.kind === "file" && before.inode)) return;
    const names = new Map<number | undefined, string>();
    for (const { path, sighting } of descendants(this.#root)) if (sighting?.inode) names.set(sighting.inode, path);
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

function plant(root: Node, seen: ReadonlyMap<string, Sighting>): void {
  root.children = new Map();
  const nodes = new Map<string, Node>([[root.path, root]]);
  for (const [path, sighting] of seen) nodes.set(path, { path, sighting });
  for (const node of nodes.values()) {
    const folder = nodes.get(folderOf(node.path));
    if (!folder || node === root) continue;
    folder.children ??= new Map();
    folder.children.set(node.path, node);
  }
}
