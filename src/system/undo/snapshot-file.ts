import { dirname } from "node:path";
import type { State } from "./change.ts";
import { appendLine, makePrivateFolder, readLines } from "./place.ts";

/** What was last seen at a path. */
export interface Sighting {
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
export type Sightings = [path: string, sighting: Sighting | null][];

export function appendSightings(file: string, sightings: Sightings): void {
  makePrivateFolder(dirname(file));
  appendLine(file, sightings);
}

export function readSightings(file: string): Map<string, Sighting> {
  const seen = new Map<string, Sighting>();
  for (const [path, sighting] of readLines<Sightings>(file).flat()) {
    if (sighting) seen.set(path, sighting);
    else seen.delete(path);
  }
  return seen;
}
