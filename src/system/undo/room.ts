import fs from "node:fs";
import { dirname } from "node:path";
import { shownFrom } from "#guards/paths.ts";
import { statsIfReachable } from "./disk-state.ts";
import type { Objects } from "./objects.ts";
import { type HistoryPlace, historyPath } from "./store.ts";

/** For the record itself, and the copies of files that no call names. */
const SPARE_BYTES = 1024 * 1024;

/** Why the store could not take copies of these files, as a phrase. */
export function roomProblem(place: HistoryPlace, objects: Objects, paths: readonly string[]): string | undefined {
  let needed = SPARE_BYTES;
  for (const path of paths) {
    const stats = statsIfReachable(path);
    if (!stats?.isFile()) continue;
    if (stats.size > objects.largest)
      return `${shownFrom(place.workspace, path)} is over half of history_size, so no copy is kept`;
    needed += stats.size;
  }
  let folder = historyPath(place);
  while (!fs.existsSync(folder)) folder = dirname(folder);
  try {
    fs.accessSync(folder, fs.constants.W_OK);
  } catch {
    return `${folder} is not writable`;
  }
  const { bavail, bsize, blocks } = fs.statfsSync(folder);
  return blocks > 0 && bavail * bsize < needed ? `the disk of ${place.data} is full` : undefined;
}
