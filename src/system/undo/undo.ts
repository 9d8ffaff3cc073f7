import { type Change, netChanges, onlyFolder } from "./change.ts";
import { statsOf } from "./disk-state.ts";
import { Objects } from "./objects.ts";
import { changesSince, combined } from "./recorder.ts";
import { planReversal, restore } from "./reversal.ts";
import { readSnapshot } from "./scan.ts";
import { Snapshot } from "./snapshot.ts";
import { exclusively, type HistoryPlace, modifiedAt, ownerIsAlive } from "./store.ts";
import { appendToTurn, now, readTurn, type StoredTurn, turnFiles } from "./turn-file.ts";

/** How long after a killed session's last record a change still counts as its own. */
const GRACE_MS = 1500;

export interface UndoOptions {
  /** Only this session's turns. */
  session?: string;
  /** Goes over files that were edited since. The opposite command brings the edits back. */
  force?: boolean;
}

export interface TurnName {
  session: string;
  label: string;
}

/** Paths are absolute. Only "done" has changed anything. */
export type UndoResult =
  | { status: "nothing" }
  | { status: "running"; turn: TurnName }
  | { status: "edited"; turn: TurnName; edited: string[] }
  | {
      status: "done";
      turn: TurnName;
      restored: string[];
      removed: string[];
      /** Too large, unreadable, or moved in from elsewhere. */
      skipped: string[];
      /** The turn ran a command with no snapshot. */
      uncovered: boolean;
    };

/** Takes back the latest turn that changed something. */
export function undoTurn(place: HistoryPlace, options: UndoOptions = {}): Promise<UndoResult> {
  return reverseLatest(place, options, false);
}

/** Takes back the latest undo. */
export function redoTurn(place: HistoryPlace, options: UndoOptions = {}): Promise<UndoResult> {
  return reverseLatest(place, options, true);
}

async function reverseLatest(place: HistoryPlace, options: UndoOptions, undone: boolean): Promise<UndoResult> {
  if (turnFiles(place).length === 0) return { status: "nothing" };
  return exclusively(place, async () => {
    const objects = new Objects(place);
    const turns = turnFiles(place)
      .map(readTurn)
      .filter(({ session }) => options.session === undefined || session === options.session)
      .sort((a, b) => lastActive(b) - lastActive(a));
    for (const stored of turns) {
      if (stored.undone !== undone) continue;
      if (isRunning(stored)) return { status: "running", turn: nameOf(stored) };
      const turn = await completed(stored, place, objects);
      // Passing over a turn with unknown changes would take back an earlier one that nobody meant.
      if (turn.uncovered || netChanges(turn.changes).length > 0) return reverse(turn, objects, options.force === true);
    }
    return { status: "nothing" };
  });
}

async function reverse(turn: StoredTurn, objects: Objects, force: boolean): Promise<UndoResult> {
  const { steps, edited, skipped } = planReversal(turn.changes, objects, force);
  if (edited.length > 0) return { status: "edited", turn: nameOf(turn), edited };
  appendToTurn(turn.file, { type: "reversing", changes: steps });
  await restore(steps, objects);
  appendToTurn(turn.file, { type: "reversed", at: now() });
  const files = steps.filter((step) => !onlyFolder(step));
  const restored = pathsOf(files.filter(({ after }) => after.kind !== "absent"));
  const removed = pathsOf(files.filter(({ after }) => after.kind === "absent"));
  return { status: "done", turn: nameOf(turn), restored, removed, skipped, uncovered: turn.uncovered };
}

/** Works out what the calls did that a kill cut short. What changed well after the kill may be anyone's work. */
async function completed(turn: StoredTurn, place: HistoryPlace, objects: Objects): Promise<StoredTurn> {
  if (turn.open.length === 0) return turn;
  const at = modifiedAt(turn.file);
  const looked = new Set<string>();
  for (const opening of turn.open) {
    let seen: Change[] = [];
    if (opening.snapshot && !looked.has(opening.snapshot)) {
      looked.add(opening.snapshot);
      const snapshot = new Snapshot(place, objects, readSnapshot(opening.snapshot));
      seen = (await snapshot.look(new AbortController().signal)).changes;
    }
    const changes = combined(seen, changesSince(opening, objects)).map((change) => ({
      ...change,
      shared: change.after.kind !== "absent" && (statsOf(change.path)?.ctimeMs ?? 0) > at + GRACE_MS,
    }));
    appendToTurn(turn.file, { type: "changed", call: opening.call, by: "command", at, changes });
  }
  return readTurn(turn.file);
}

/** A process id may have been given out again, so the turn's file must also have been written lately. */
function isRunning({ open, closed, file }: StoredTurn): boolean {
  return open.length > 0 && !closed && ownerIsAlive(file) && Date.now() - modifiedAt(file) < 60_000;
}

function lastActive(turn: StoredTurn): number {
  return turn.open.length > 0 ? Math.max(turn.at, modifiedAt(turn.file)) : turn.at;
}

function nameOf({ session, label }: StoredTurn): TurnName {
  return { session, label };
}

function pathsOf(changes: Change[]): string[] {
  return changes.map(({ path }) => path).sort();
}
