// A turn is a file of lines, each written as the thing happens.

import fs from "node:fs";
import { basename } from "node:path";
import type { Change, State } from "./change.ts";
import type { GitChange } from "./git/change.ts";
import type { GitNote } from "./git/watch.ts";
import type { Staging } from "./restore.ts";
import {
  appendLine,
  type HistoryPlace,
  historyPath,
  modifiedAt,
  ownerIsAlive,
  parseLines,
  pathsIn,
  readLines,
} from "./store.ts";

/** A turn with no version is of version 1, whose lines are a subset of these. */
export const TURN_VERSION = 2;

/** A call that is about to change something. If it never ends, this is enough to work out what it did. */
export interface CallStart {
  type: "open";
  call: string;
  states: [path: string, state: State][];
  /** For a command: the file of the snapshot taken before it. */
  snapshot?: string;
}

/** A path that a watched command is about to write. `removing` when it is deleted or moved away. */
export interface NotedWrite {
  path: string;
  before: State;
  removing?: boolean;
}

export type Author = "files" | "command" | "atomic" | "undo" | "redo" | "restore";

export interface TurnHeading {
  session: string;
  label: string;
  /** Turns that follow each other and have the same group are undone as one. */
  group?: string;
}

export interface Changed {
  type: "changed";
  /** The call that this ends. */
  call?: string;
  by: Author;
  at: number;
  changes: Change[];
  /** Set when the write monitor saw the changes: the noted paths that are now accounted for. */
  settled?: string[];
  /** Rebuildable folders in which something changed. */
  rebuilt?: string[];
  /** Accounts for every git note before it. */
  git?: GitChange[];
}

export type TurnLine =
  /** `live` when the turn counts as running until its "ended" line. */
  | ({ type: "turn"; version?: number; live?: boolean } & TurnHeading)
  | CallStart
  | { type: "noted"; writes: NotedWrite[] }
  | { type: "git"; note: GitNote }
  | Changed
  /** A command ran with neither the monitor nor a snapshot. */
  | { type: "uncovered" }
  /** The turn is over, even if calls are still open. Version 1 wrote "closed", and only then. */
  | { type: "ended" | "closed" }
  /** What an undo or a redo is about to do, and then that it is done or that all is as before. */
  /** `note` names the copy of a git folder that it is about to change, and `git` accounts for the notes before it. */
  | { type: "reversing"; changes: Change[]; note?: GitNote; git?: GitChange[] }
  | { type: "reversed"; at: number; git?: GitChange[] }
  | { type: "abandoned" }
  /** The temporary files of an undo, a redo or a roll-back. With no `staging`, they are gone. */
  | { type: "staging"; staging?: Staging };

export interface StoredTurn extends TurnHeading {
  id: string;
  file: string;
  /** When it last changed anything, by undo and redo too. */
  at: number;
  undone: boolean;
  /** What the next undo takes back; once undone, what the next redo does. */
  changes: Change[];
  git: GitChange[];
  rebuilt: string[];
  /** Everything that it ever changed, oldest first. */
  steps: { at: number; by: Author; changes: Change[] }[];
  uncovered: boolean;
  live: boolean;
  ended: boolean;
  /** What was begun and not finished. */
  open: CallStart[];
  noted: Map<string, NotedWrite>;
  gitNotes: GitNote[];
  reversing: Map<string, Change>;
  reversingGit: { made: GitChange[]; notes: GitNote[] };
  staging?: Staging;
}

export function appendToTurn(file: string, line: TurnLine): void {
  appendLine(file, line);
}

export function turnFiles(place: HistoryPlace): string[] {
  return pathsIn(historyPath(place, "turns"));
}

export function isRunning({ live, ended, open, file }: StoredTurn): boolean {
  return !ended && (live || open.length > 0) && ownerIsAlive(file);
}

export function readTurn(file: string): StoredTurn {
  const turn: StoredTurn = {
    id: basename(file),
    file,
    session: "",
    label: "",
    at: 0,
    undone: false,
    changes: [],
    git: [],
    rebuilt: [],
    steps: [],
    uncovered: false,
    live: false,
    ended: false,
    open: [],
    noted: new Map(),
    gitNotes: [],
    reversing: new Map(),
    reversingGit: { made: [], notes: [] },
  };
  for (const line of readLines<TurnLine>(file)) apply(turn, line);
  return turn;
}

function apply(turn: StoredTurn, line: TurnLine): void {
  switch (line.type) {
    case "turn":
      if ((line.version ?? 1) > TURN_VERSION) {
        throw new Error(`${turn.file} was written by a newer cst-ptc. Update this one to use the undo history.`);
      }
      Object.assign(turn, { session: line.session, label: line.label, group: line.group, live: line.live === true });
      break;
    case "open":
      turn.open.push(line);
      break;
    case "noted":
      for (const write of line.writes) turn.noted.set(write.path, write);
      break;
    case "git":
      turn.gitNotes.push(line.note);
      break;
    case "changed":
      addChanges(turn, line);
      break;
    case "uncovered":
      turn.uncovered = true;
      break;
    case "ended":
    case "closed":
      turn.ended = true;
      break;
    case "staging":
      turn.staging = line.staging;
      break;
    case "reversing":
      for (const change of line.changes) turn.reversing.set(change.path, change);
      if (line.note) turn.reversingGit.notes.push(line.note);
      if (line.git) turn.reversingGit = { made: [...turn.reversingGit.made, ...line.git], notes: [] };
      break;
    case "reversed":
      turn.changes = [...turn.reversing.values()];
      turn.steps.push({ at: line.at, by: turn.undone ? "redo" : "undo", changes: turn.changes });
      Object.assign(turn, { at: line.at, undone: !turn.undone, git: line.git ?? [], reversing: new Map() });
      turn.reversingGit = { made: [], notes: [] };
      break;
    case "abandoned":
      turn.reversing = new Map();
      turn.reversingGit = { made: [], notes: [] };
      break;
  }
}

function addChanges(turn: StoredTurn, { call, at, by, changes, settled = [], rebuilt = [], git }: Changed): void {
  turn.open = turn.open.filter((opening) => opening.call !== call);
  for (const path of settled) turn.noted.delete(path);
  for (const { path, after } of changes) if (turn.noted.has(path)) turn.noted.set(path, { path, before: after });
  for (const path of rebuilt) turn.rebuilt.push(path);
  if (git) turn.gitNotes = [];
  if (changes.length === 0 && !git?.length && !turn.uncovered) return;
  // A turn that goes on after it was undone starts afresh.
  if (turn.undone) Object.assign(turn, { changes: [], git: [] });
  for (const change of changes) turn.changes.push(change);
  turn.git.push(...(git ?? []));
  turn.steps.push({ at, by, changes });
  turn.undone = false;
  turn.at = at;
}

/** The coarsest clock that a file system keeps times by. */
const FILE_TIME_STEP_MS = 2000;

/** What any session's file tools and watched commands have written. Each turn's file is read only from where the last reading ended. */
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
      .filter(({ by, at, settled }) => (by !== "command" || settled !== undefined) && at > time)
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
