// The states of named paths before a call, and how they differ after it.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { within } from "#guards/paths.ts";
import { realPath } from "#system/files/atomic-write.ts";
import { ABSENT, type Change, ELSEWHERE, type State, sameState } from "./change.ts";
import { DiskView } from "./disk-state.ts";
import type { Objects } from "./objects.ts";
import { ownedName } from "./store.ts";
import type { CallStart } from "./turn-file.ts";

/** Keeps a copy of what is at each path. */
export function startCall(paths: readonly string[], objects: Objects): CallStart {
  const disk = new DiskView(objects.keep);
  const states = [...new Set(paths)].map((path): [string, State] => [path, disk.state(path)]);
  for (const [path, state] of states) objects.keepUnread(path, state);
  return { type: "open", call: ownedName(), states };
}

/** How the paths recorded at the start of a call differ now. */
export function changesSince({ states }: CallStart, objects: Objects): Change[] {
  const disk = new DiskView(objects.keep);
  return states
    .map(([path, before]) => ({ path, before, after: disk.stateOrStamp(path) }))
    .filter(({ before, after }) => !sameState(before, after));
}

/** Joins what a snapshot saw of a command with the changes to the paths that were named for it, each path once. */
export function combined(workspace: string, seen: readonly Change[], named: readonly Change[]): Change[] {
  const gone = named.filter(({ after }) => after.kind === "absent");
  const byPath = new Map<string, Change>();
  for (const change of seen) {
    const hasOrigin = sameState(change.before, ELSEWHERE) && gone.some(({ before }) => sameState(before, change.after));
    byPath.set(change.path, hasOrigin ? { ...change, before: ABSENT } : change);
  }
  for (const change of named) {
    const ignored = byPath.get(change.path)?.ignored ?? (within(workspace, change.path) === undefined || undefined);
    byPath.set(change.path, { ...change, ignored });
  }
  return [...byPath.values()];
}

/** The path as it really is, and the folders that writing it would create. */
export function withMissingFolders(path: string): string[] {
  const paths = [realPlace(path)];
  for (let folder = dirname(realPlace(path)); !fs.existsSync(folder); folder = dirname(folder)) paths.push(folder);
  return paths;
}

export function realPlace(path: string): string {
  try {
    return join(realPath(dirname(path)), basename(path));
  } catch {
    return path;
  }
}
