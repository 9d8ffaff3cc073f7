// Recorded changes as diffs for a person to read. It runs in a browser too.

import type { FileDiff } from "#system/files/file-diff.ts";
import { byPath } from "#system/files/file-system.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import { compareContents, inWords, modeWords } from "#system/files/net-diff.ts";
import { type Change, changedFiles, type State } from "./change.ts";

/** Files past this number are listed, and not read. */
const MOST_COMPARED = 300;
const FILES_AT_ONCE = 20;
const MOST_BYTES = 2 * MEGABYTE;
/** For all files together. Past it, a file's changes are one coarse hunk. */
const COMPARING_MS = 500;

/** Gives stored contents by their ids. */
type ReadContents = (ids: string[]) => Promise<ReadonlyMap<string, Uint8Array>>;

/** The net effect of `changes`, which are in the order they were made. Paths stay absolute. */
export async function recordedDiffs(changes: readonly Change[], read: ReadContents): Promise<FileDiff[]> {
  const { moves, rest } = splitMoves(changedFiles(changes).sort(byPath));
  const diffs = [...moves];
  const deadline = performance.now() + COMPARING_MS;
  const compared = rest.slice(0, MOST_COMPARED);
  for (let at = 0; at < compared.length; at += FILES_AT_ONCE) {
    const batch = compared.slice(at, at + FILES_AT_ONCE);
    const ids = batch.flatMap(({ before, after }) => [idOf(before) ?? [], idOf(after) ?? []].flat());
    const contents = await read(ids).catch(() => new Map<string, Uint8Array>());
    for (const change of batch) diffs.push({ ...headingOf(change), ...contentOf(change, contents, deadline) });
  }
  const unread = inWords(`Not compared, as more than ${MOST_COMPARED} files changed.\n`);
  return [...diffs, ...rest.slice(MOST_COMPARED).map((change) => ({ ...headingOf(change), ...unread }))].sort(byPath);
}

/** A file that was deleted, and made elsewhere with the same content, was moved. */
function splitMoves(changes: readonly Change[]): { moves: FileDiff[]; rest: Change[] } {
  const deleted = Map.groupBy(
    changes.filter(({ before, after }) => idOf(before) && isNoFile(after)),
    ({ before }) => idOf(before),
  );
  const moved = new Set<Change>();
  const moves: FileDiff[] = [];
  for (const change of changes) {
    const source = isNoFile(change.before) && deleted.get(idOf(change.after))?.shift();
    if (!source) continue;
    moved.add(source).add(change);
    moves.push({ path: change.path, kind: "move", from: source.path, ...inWords("") });
  }
  return { moves, rest: changes.filter((change) => !moved.has(change)) };
}

function headingOf({ path, before, after }: Change): Pick<FileDiff, "path" | "kind"> {
  return { path, kind: isNoFile(before) ? "create" : isNoFile(after) ? "delete" : "modify" };
}

function contentOf(
  { before, after }: Change,
  contents: ReadonlyMap<string, Uint8Array>,
  deadline: number,
): Omit<FileDiff, "path" | "kind"> {
  if (after.kind === "link") return inWords(`A symbolic link to ${JSON.stringify(after.target)}.\n`);
  if (before.kind === "link" && isNoFile(after)) return inWords("A symbolic link; its target stays.\n");
  const [old, fresh] = [before, after].map((state) =>
    isNoFile(state) || state.kind === "link" ? new Uint8Array() : contents.get(idOf(state) ?? ""),
  );
  if (!old || !fresh || Math.max(old.length, fresh.length) > MOST_BYTES)
    return inWords("Not shown, as the file is too large or no copy of it was kept.\n");
  const content = compareContents(old, fresh, deadline);
  const mode = before.kind === "file" && after.kind === "file" ? modeWords(before.mode, after.mode) : "";
  return { ...content, patch: mode + content.patch };
}

function idOf(state: State): string | undefined {
  return state.kind === "file" ? state.id : undefined;
}

function isNoFile({ kind }: State): boolean {
  return kind === "absent" || kind === "folder";
}
