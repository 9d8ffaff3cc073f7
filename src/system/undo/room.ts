import fs from "node:fs";
import { dirname, sep } from "node:path";
import { shownFrom } from "#guards/paths.ts";
import { childOf, namesIn, statsIfReachable } from "./disk-state.ts";
import { looksRebuildable } from "./exclusions.ts";
import { MOST_COPIED_BYTES } from "./git/folder-copy.ts";
import type { Objects } from "./objects.ts";
import { type HistoryPlace, historyPath } from "./store.ts";

/** For the record itself, and the copies of files that no call names. */
const SPARE_BYTES = 1024 * 1024;
/** In folders, so that the check costs the same in any size of workspace. */
const MOST_LOOKED_AT = 2000;

/** Why the store could not take copies of these files and folders, as a phrase. */
export function roomProblem(place: HistoryPlace, objects: Objects, paths: readonly string[]): string | undefined {
  let folder = historyPath(place);
  while (!fs.existsSync(folder)) folder = dirname(folder);
  const device = fs.statSync(folder).dev;
  let [needed, unlinkable] = [SPARE_BYTES, 0];
  for (const [path, { size, dev }] of filesAt(paths)) {
    const [repository, inside] = path.split(`${sep}.git${sep}`);
    if (repository && inside) {
      if (dev !== device) unlinkable += size;
      if (unlinkable > MOST_COPIED_BYTES)
        return `the repository in ${shownFrom(place.workspace, repository)} is too large to copy`;
    } else if (size > objects.largest) {
      return `${shownFrom(place.workspace, path)} is over half of history_size, so no copy is kept`;
    } else needed += size;
  }
  try {
    fs.accessSync(folder, fs.constants.W_OK);
  } catch {
    return `${folder} is not writable`;
  }
  const { bavail, bsize, blocks } = fs.statfsSync(folder);
  return blocks > 0 && bavail * bsize < needed ? `the disk of ${place.data} is full` : undefined;
}

/** The files among `paths`, and those nearest the top of its folders. */
function* filesAt(paths: readonly string[]): Generator<[string, fs.Stats]> {
  const queue = [...paths];
  for (const path of queue) {
    const stats = statsIfReachable(path);
    if (stats?.isFile()) yield [path, stats];
    const room = paths.length + MOST_LOOKED_AT - queue.length;
    if (!stats?.isDirectory() || room <= 0 || looksRebuildable(path)) continue;
    try {
      queue.push(
        ...namesIn(path)
          .slice(0, room)
          .map((name) => childOf(path, name)),
      );
    } catch {
      // The command cannot empty a folder that cannot be read, either.
    }
  }
}
