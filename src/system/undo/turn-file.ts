// A turn is a file of lines, each written as the thing happens.

import fs from "node:fs";
import type { Change, State } from "./change.ts";
import { appendLine, type HistoryPlace, historyPath, modifiedAt, parseLines, pathsIn, readLines } from "./store.ts";

/** A call that is about to change something. If it never ends, this is enough to work out what it did. */
export interface CallStart {
  type: "open";
  call: string;
  states: [path: string, state: State][];
  /** For a command: the file of the snapshot taken before it. */
  snapshot?: string;
}

export type TurnLine =
  | { type: "turn"; session: string; label: string }
  | CallStart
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
  open: CallStart[];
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

type Changed = Extract<TurnLine, { type: "changed" }>;

/** The coarsest clock that a file system keeps times by. */
const FILE_TIME_STEP_MS = 2000;

/** What any session's file tools have written. Each turn's file is read only from where the last reading ended. */
export class ToolWrites {
  readonly #place: HistoryPlace;
  readonly #offsets = new Map<string, number>();
  #lines: Changed[] = [];

  constructor(place: HistoryPlace) {
    this.#place = place;
  }

  /** The state in which they left each path after `time`, which must not be earlier than it was the last time. */
  since(time: number): Map<string, State> {
    const fresh = turnFiles(this.#place)
      .filter((file) => modifiedAt(file) > time - FILE_TIME_STEP_MS)
      .flatMap((file) => this.#readOn(file))
      .filter((line) => line.type === "changed");
    this.#lines = [...this.#lines, ...fresh]
      .filter(({ by, at }) => by === "files" && at > time)
      .sort((a, b) => a.at - b.at);
    return new Map(this.#lines.flatMap(({ changes }) => changes.map(({ path, after }) => [path, after])));
  }

  #readOn(file: string): TurnLine[] {
    const from = this.#offsets.get(file) ?? 0;
    const bytes = bytesFrom(file, from);
    // The last line may be half written, so it is read again. To read a line twice does no harm.
    this.#offsets.set(file, from + Math.max(bytes.lastIndexOf("\n"), 0));
    return parseLines(bytes.toString());
  }
}

function bytesFrom(path: string, offset: number): Buffer {
  const size = fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const bytes = Buffer.alloc(Math.max(size - offset, 0));
  if (bytes.length === 0) return bytes;
  const file = fs.openSync(path, "r");
  try {
    return bytes.subarray(0, fs.readSync(file, bytes, 0, bytes.length, offset));
  } finally {
    fs.closeSync(file);
  }
}
