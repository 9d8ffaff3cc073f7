// Recorded changes as diffs, and as whole texts for a front end that works out its own.

import type { FileDiff } from "#system/files/file-diff.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import { decode } from "#text/decode.ts";
import { type Change, changedFiles, type State } from "./change.ts";
import { Objects } from "./objects.ts";
import { recordedDiffs } from "./recorded-diffs.ts";
import type { HistoryPlace } from "./store.ts";
import { undoSteps } from "./versions.ts";

const MOST_FILES = 50;
const MOST_BYTES = MEGABYTE;

export interface FileEdit {
  /** Absolute. */
  path: string;
  /** Null where there is no file. Absent for a link, a binary or large file, and past the first 50 files. */
  texts?: { before: string | null; after: string | null };
}

export async function fileEdits(place: HistoryPlace, changes: readonly Change[]): Promise<FileEdit[]> {
  const objects = new Objects(place);
  const edits: FileEdit[] = [];
  for (const { path, before, after } of changes.slice(0, MOST_FILES)) {
    const [old, fresh] = [await textOf(before, objects), await textOf(after, objects)];
    edits.push(old === undefined || fresh === undefined ? { path } : { path, texts: { before: old, after: fresh } });
  }
  return [...edits, ...changes.slice(MOST_FILES).map(({ path }) => ({ path }))];
}

export function fileDiffs(place: HistoryPlace, changes: readonly Change[]): Promise<FileDiff[]> {
  const objects = new Objects(place);
  return recordedDiffs(changes, (ids) => objects.read(ids));
}

/** What a session's turns changed, or the last of them that changed a file. Undone turns do not count. */
export function sessionDiffs(
  place: HistoryPlace,
  { session, lastTurn, includes }: { session: string; lastTurn: boolean; includes(path: string): boolean },
): Promise<FileDiff[]> {
  const steps = undoSteps(place, session).reverse();
  const wanted = lastTurn ? steps.filter(({ changes }) => changedFiles(changes).length > 0).slice(-1) : steps;
  return fileDiffs(
    place,
    wanted.flatMap(({ changes }) => changes.filter(({ path }) => includes(path))),
  );
}

async function textOf(state: State, objects: Objects): Promise<string | null | undefined> {
  if (state.kind === "absent") return null;
  if (state.kind !== "file") return undefined;
  const bytes = (await objects.read([state.id]).catch(() => undefined))?.get(state.id);
  return bytes && bytes.length <= MOST_BYTES ? decode(bytes)?.text : undefined;
}
