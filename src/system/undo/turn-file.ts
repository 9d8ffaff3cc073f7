// A turn is a file of lines, each written as the thing happens.
import type { Change, State } from "./change.ts";
import { appendLine, type HistoryPlace, historyPath, pathsIn, readLines } from "./place.ts";

/** A call that is about to change something. If it never ends, this is enough to work out what it did. */
export interface Opening {
  type: "open";
  call: string;
  states: [path: string, state: State][];
  /** For a command: the file of the snapshot taken before it. */
  snapshot?: string;
}

export type TurnLine =
  | { type: "turn"; session: string; label: string }
  | Opening
  | { type: "changed"; call?: string; by: "files" | "command"; at: number; changes: Change[] }
  /** A command ran with no snapshot. */
  | { type: "uncovered" }
  /** The session ended with calls still open. */
  | { type: "closed" }
  /** What an undo or a redo is about to do, and then that it is done. */
  | { type: "reversing"; changes: Change[] }
  | { type: "reversed"; at: number };

export interface StoredTurn {
  file: string;
  session: string;
  label: string;
  /** When it last changed anything, by undo and redo too. */
  at: number;
  undone: boolean;
  /** What the next undo takes back; once undone, what the next redo does. */
  changes: Change[];
  open: Opening[];
  closed: boolean;
  uncovered: boolean;
}

export function appendToTurn(file: string, line: TurnLine): void {
  appendLine(file, line);
}

export function turnFiles(place: HistoryPlace): string[] {
  return pathsIn(historyPath(place, "turns"));
}

/** Finer than `Date.now()`, so that turns in quick succession keep their order. */
export function now(): number {
  const fine = performance.timeOrigin + performance.now();
  // The fine clock stands still while the machine sleeps.
  return Math.abs(fine - Date.now()) < 5 ? fine : Date.now();
}

export function readTurn(file: string): StoredTurn {
  const turn: StoredTurn = {
    file,
    session: "",
    label: "",
    at: 0,
    undone: false,
    changes: [],
    open: [],
    closed: false,
    uncovered: false,
  };
  // A reversal that was cut short is finished by the next, so they add up.
  let reversal = new Map<string, Change>();
  for (const line of readLines<TurnLine>(file)) {
    if (line.type === "turn") Object.assign(turn, { session: line.session, label: line.label });
    else if (line.type === "open") turn.open.push(line);
    else if (line.type === "changed") addChanges(turn, line);
    else if (line.type === "uncovered") turn.uncovered = true;
    else if (line.type === "closed") turn.closed = true;
    else if (line.type === "reversing") for (const change of line.changes) reversal.set(change.path, change);
    else if (line.type === "reversed") {
      Object.assign(turn, { at: line.at, undone: !turn.undone, changes: [...reversal.values()] });
      reversal = new Map();
    }
  }
  return turn;
}

function addChanges(turn: StoredTurn, { call, at, changes }: TurnLine & { type: "changed" }): void {
  turn.open = turn.open.filter((opening) => opening.call !== call);
  if (changes.length === 0 && !turn.uncovered) return;
  // A turn that goes on after it was undone starts afresh.
  if (turn.undone) turn.changes = [];
  for (const change of changes) turn.changes.push(change);
  turn.undone = false;
  turn.at = at;
}
