// Files that a command moved in from an ignored or outside path. They look new, but removing them would lose them.
import type { Stats } from "node:fs";
import { within } from "#guards/paths.ts";
import { ABSENT, type Change, type State } from "./change.ts";
import { childOf } from "./names.ts";
import { descendants, type Findings, type Node } from "./survey.ts";

const ELSEWHERE: State = { kind: "unkept", stamp: "elsewhere" };

/** The new names of ignored paths that were renamed, with their old ones. */
export function renamedFromIgnored({ touched, gone }: Findings): Map<string, string> {
  const ignored = gone.filter(({ sighting }) => sighting?.born && !sighting.state);
  const byInode = new Map(ignored.map((node) => [node.sighting?.inode, node]));
  const renamed = new Map<string, string>();
  for (const { node, stats } of touched) {
    const old = byInode.get(stats.ino);
    // A freed inode is soon given out again.
    if (old?.sighting?.born === stats.birthtimeMs) renamed.set(node.path, old.path);
  }
  return renamed;
}

/** New paths whose files are older than `since`, and were at no path in the snapshot. Call it before the snapshot is updated. */
export function olderArrivals({ touched, gone }: Findings, root: Node, since: number): Set<string> {
  const isOlder = (stats: Stats) => !stats.isDirectory() && stats.birthtimeMs > 0 && stats.birthtimeMs < since;
  const older = touched.filter(({ node, stats, unseen }) => !unseen && !node.sighting && isOlder(stats));
  if (older.length === 0) return new Set();
  const followed = [...gone, ...descendants(root)].filter(({ sighting }) => sighting?.state);
  const inodes = new Set(followed.map(({ sighting }) => sighting?.inode));
  return new Set(older.filter(({ stats }) => !inodes.has(stats.ino)).map(({ node }) => node.path));
}

/** What was renamed is also recorded as gone from its old place. What came from an unknown place cannot be taken back. */
export function withOrigins(changes: Change[], renamed: Map<string, string>, older: Set<string>): Change[] {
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
