// Which folder a history belongs to, so that it is found from a subfolder and after the folder has been renamed.
import fs from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { realPath, writeAtomically } from "#system/files/atomic-write.ts";
import { identityStamp, statsIfReachable } from "./disk-state.ts";
import { type HistoryPlace, historyPath, pathsIn, readLines, sharedPath } from "./store.ts";

const IDENTITY_FILE = "workspace.json";

interface Identity {
  version: 1;
  path: string;
  /** Absent where the file system keeps no creation times, since an inode alone is soon given out again. */
  stamp?: string;
}

function stampAt(folder: string): string | undefined {
  const stats = statsIfReachable(folder);
  return stats?.birthtimeMs ? identityStamp(stats) : undefined;
}

function identityOf(place: HistoryPlace): Identity | undefined {
  return readLines<Identity>(historyPath(place, IDENTITY_FILE))[0];
}

export function noteWorkspace(place: HistoryPlace): void {
  const identity: Identity = { version: 1, path: place.workspace, stamp: stampAt(place.workspace) };
  const text = JSON.stringify(identity);
  if (JSON.stringify(identityOf(place)) !== text)
    writeAtomically(historyPath(place, IDENTITY_FILE), text, { mode: 0o600 });
}

/** Every history in the data folder. `workspace` is empty for one that never said whose it is. */
export function allHistories(place: HistoryPlace): HistoryPlace[] {
  const keys = pathsIn(sharedPath(place)).map((path) => basename(path));
  return keys
    .filter((key) => /^[\da-f]{24}$/.test(key))
    .map((key) => ({ ...place, key, workspace: identityOf({ ...place, key })?.path ?? "" }));
}

/** The nearest folder at or above the workspace that has a history, within its repository and below the home folder. */
export function findHistory(place: HistoryPlace): HistoryPlace {
  const home = realPath(place.env.HOME || place.env.USERPROFILE || "/");
  for (let workspace = place.workspace; ; workspace = dirname(workspace)) {
    const found = { ...place, workspace };
    followRename(found);
    if (pathsIn(historyPath(found, "turns")).length > 0) return found;
    if (fs.existsSync(join(workspace, ".git")) || [workspace, home].includes(dirname(workspace))) return place;
  }
}

/** If the workspace has no history under this name and has one under an earlier name, it takes that one over. */
export function followRename(place: HistoryPlace): void {
  const stamp = stampAt(place.workspace);
  if (!stamp) return;
  if (!fs.existsSync(historyPath(place))) {
    const earlier = allHistories(place).find(
      (other) => identityOf(other)?.stamp === stamp && stampAt(other.workspace) !== stamp,
    );
    if (!earlier) return;
    fs.renameSync(historyPath(earlier), historyPath(place));
  }
  // The identity is written last, so that the next run finishes what a kill cut short.
  const old = identityOf(place)?.path;
  if (old === undefined || old === place.workspace) return;
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  // A link keeps its target when its folder is renamed.
  const start = new RegExp(`(?<!"target":|\\\\)"${RegExp.escape(inJson(old))}(?="|${RegExp.escape(inJson(sep))})`, "g");
  for (const file of ["turns", "snapshots"].flatMap((name) => pathsIn(historyPath(place, name)))) {
    const { atime, mtime } = fs.statSync(file);
    writeAtomically(
      file,
      fs.readFileSync(file, "utf8").replace(start, () => `"${inJson(place.workspace)}`),
    );
    fs.utimesSync(file, atime, mtime);
  }
  noteWorkspace(place);
}
