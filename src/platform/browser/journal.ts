// A session's changes to a volume: recording them, and taking them back.

import { dirname } from "node:path";
import type { DiffRequest } from "#conversation/platform.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { Journal } from "#system/files/journal.ts";
import { ABSENT, type Change, netChanges, onlyFolder, sameState } from "#system/undo/change.ts";
import { recordedDiffs } from "#system/undo/recorded-diffs.ts";
import type { TurnName, UndoResult } from "#system/undo/undo.ts";
import { FOLDER, ROOT, type Tree } from "./tree.ts";
import type { Cause, Volume } from "./volume.ts";

const LABEL_LENGTH = 200;

/** `beforeChange` stores the session's log, so that after a reload the log accounts for every change to the files. */
export function volumeJournal(volume: Volume, session: string, beforeChange: () => Promise<void>): Journal {
  const recorded: Change[] = [];
  const causeOf = (label: string): Cause => ({
    session,
    label: label.slice(0, LABEL_LENGTH),
    turn: crypto.randomUUID(),
  });
  let cause = causeOf("");

  async function record<Result>(work: () => Promise<Result>): Promise<Result> {
    const { result, changes } = await volume.change(work, cause);
    for (const change of changes) recorded.push(change);
    return result;
  }

  return {
    beginTurn(label) {
      cause = causeOf(label);
    },
    async endTurn() {},
    warm() {},
    async aroundFiles(_paths, work) {
      await beforeChange();
      return record(work);
    },
    aroundCommand: (work) => work(),
    mark: () => recorded.length,
    unwatchedCommands: () => 0,
    changedSince: (mark) => fileChanges(recorded.slice(mark)).map(({ path }) => path),
    diffsSince: (mark) => volumeDiffs(volume, recorded.slice(mark)),
    rollBack: (mark) =>
      record(async () => {
        const changes = recorded.slice(mark);
        const edited = editedSince(volume.tree, changes);
        revert(
          volume,
          changes.filter(({ path }) => !edited.includes(path)),
        );
        return { left: edited.map((path) => ({ path, why: "it was changed since by someone else" })), notes: [] };
      }),
    close() {},
  };
}

function volumeDiffs({ contents }: Volume, changes: readonly Change[]): Promise<FileDiff[]> {
  const entryOf = async (id: string): Promise<[string, Uint8Array]> => [id, await contents.read(id)];
  return recordedDiffs(changes, async (ids) => new Map(await Promise.all(ids.map(entryOf))));
}

interface ReverseOptions {
  session: string;
  /** True for a redo. */
  undone: boolean;
  /** Overwrites files that were edited since. The opposite command brings the edits back. */
  force?: boolean;
}

/** Takes back the session's latest turn that changed something, or its latest undo. */
export async function reverseLatest(volume: Volume, { session, undone, force }: ReverseOptions): Promise<UndoResult> {
  const stored = volume.turns.findLast(
    (turn) => turn.session === session && turn.undone === undone && fileChanges(turn.changes).length > 0,
  );
  if (!stored) return { status: "nothing" };
  return takeBack(
    volume,
    stored.changes,
    { session, label: stored.label, turn: stored.turn },
    { force, reversal: true },
  );
}

/** Takes back what the session has changed from the time `since` on, as one turn that can be undone. */
export async function rewindVolume(
  volume: Volume,
  { session, label, since, force }: TurnName & { since: number; force?: boolean },
): Promise<UndoResult> {
  const turns = standingTurns(volume, session);
  if (turns.some(({ changes, mergedUntil = 0 }) => (changes[0]?.at ?? 0) < since && since <= mergedUntil))
    throw new Error(
      "The browser no longer keeps the files from the middle of that turn. Go back to its message instead.",
    );
  const changes = turns.flatMap((turn) => turn.changes.filter(({ at = 0 }) => at >= since));
  if (fileChanges(changes).length === 0) return { status: "nothing" };
  const cause = { session, label: `/rewind to before ${label}`, turn: crypto.randomUUID() };
  const result = await takeBack(volume, changes, cause, { force });
  return { ...result, turn: { session, label } };
}

export function sessionDiffs(volume: Volume, { session, lastTurn, includes }: DiffRequest): Promise<FileDiff[]> {
  const turns = standingTurns(volume, session).slice(lastTurn ? -1 : 0);
  return volumeDiffs(
    volume,
    turns.flatMap(({ changes }) => changes.filter(({ path }) => includes(path))),
  );
}

function standingTurns(volume: Volume, session: string): Volume["turns"] {
  return volume.turns.filter((turn) => turn.session === session && !turn.undone);
}

async function takeBack(
  volume: Volume,
  made: readonly Change[],
  cause: Cause,
  { force, reversal }: { force?: boolean; reversal?: true },
): Promise<UndoResult & { status: "edited" | "done" }> {
  const turn = { session: cause.session, label: cause.label };
  const { result: edited, changes } = await volume.change(async () => {
    const edited = force ? [] : editedSince(volume.tree, made);
    if (edited.length > 0) return edited;
    cause.reversal = reversal;
    revert(volume, made);
    return [];
  }, cause);
  if (edited.length > 0) return { status: "edited", turn, edited: edited.sort() };
  const named = (isFile: boolean): string[] =>
    fileChanges(changes)
      .filter(({ after }) => (after.kind === "file") === isFile)
      .map(({ path }) => path)
      .sort();
  return { status: "done", turn, restored: named(true), removed: named(false), skipped: [], uncovered: false };
}

function fileChanges(changes: readonly Change[]): Change[] {
  return netChanges(changes).filter((change) => !onlyFolder(change));
}

/** The paths at which taking the changes back would lose someone else's work. */
function editedSince(tree: Tree, changes: readonly Change[]): string[] {
  const files = fileChanges(changes);
  const own = new Set(files.map(({ path }) => path));
  const isForeignFile = (path: string): boolean => tree.state(path).kind === "file" && !own.has(path);
  return files.flatMap(({ path, before, after, shared }) => {
    const now = tree.state(path);
    if (sameState(now, before)) return [];
    const blocked = before.kind === "file" && [...foldersAbove(path), ...tree.subtree(path)].some(isForeignFile);
    return shared || blocked || !sameState(now, after) ? path : [];
  });
}

/** Whatever stands in the way goes. A folder that the changes made goes only once it is empty. */
function revert(volume: Volume, changes: readonly Change[]): void {
  const { tree } = volume;
  const deepestFirst = netChanges(changes).sort((a, b) => b.path.length - a.path.length);
  for (const change of deepestFirst) {
    const { path, before } = change;
    const now = tree.state(path);
    if (before.kind === "absent") {
      const goes = now.kind === "file" ? !onlyFolder(change) : tree.children(path).length === 0;
      if (goes) volume.set(path, ABSENT);
    } else if (before.kind === "file") {
      for (const inTheWay of tree.subtree(path)) volume.set(inTheWay, ABSENT);
      for (const folder of foldersAbove(path)) volume.set(folder, FOLDER);
      volume.set(path, before);
    } else if (!onlyFolder(change) || [path, ...foldersAbove(path)].every((at) => tree.state(at).kind !== "file")) {
      for (const folder of [...foldersAbove(path), path]) volume.set(folder, FOLDER);
    }
  }
}

function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === ROOT ? [] : [...foldersAbove(folder), folder];
}
