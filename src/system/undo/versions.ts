// Reads the history: the turns that can be undone, and the kept versions of a file.

import { type Change, contentId, netChanges, type State } from "./change.ts";
import { blobId, Objects } from "./objects.ts";
import type { HistoryPlace } from "./store.ts";
import { type Author, readTurn, type StoredTurn, turnFiles } from "./turn-file.ts";

const ID_LENGTH = 12;

export interface Version {
  id: string;
  /** When it was written or, for the user's, when it was found. */
  at: number;
  /** "user" is anyone but the agent. */
  by: Author | "user";
  /** Of the turn that wrote or found it. */
  label: string;
  state: State;
}

/** The turns that one undo takes back. */
export interface UndoStep {
  at: number;
  session: string;
  label: string;
  changes: Change[];
  changesGit: boolean;
  uncovered: boolean;
}

/** Newest first. */
export function undoSteps(place: HistoryPlace, session?: string): UndoStep[] {
  const turns = turnFiles(place)
    .map(readTurn)
    .filter((turn) => !turn.undone && (session === undefined || turn.session === session))
    .sort((a, b) => a.at - b.at);
  const groups: StoredTurn[][] = [];
  for (const turn of turns) {
    const last = groups.at(-1);
    if (last && turn.group !== undefined && last[0]?.group === turn.group) last.push(turn);
    else groups.push([turn]);
  }
  const steps = groups.map((group) => ({
    at: group.at(-1)?.at ?? 0,
    session: group[0]?.session ?? "",
    label: group[0]?.label ?? "",
    changes: netChanges(group.flatMap(({ changes }) => changes)),
    changesGit: group.some(({ git }) => git.length > 0),
    uncovered: group.some(({ uncovered }) => uncovered),
  }));
  return steps.filter(({ changes, changesGit, uncovered }) => changes.length > 0 || changesGit || uncovered).reverse();
}

/** Each content once, newest first. `path` is absolute, with no link among its folders. */
export function versionsOf(place: HistoryPlace, path: string): Version[] {
  const steps = turnFiles(place)
    .map(readTurn)
    .flatMap(({ label, steps: own }) => own.map((step) => ({ ...step, label })))
    .sort((a, b) => a.at - b.at);
  const objects = new Objects(place);
  const versions = new Map<string, Version>();
  function add(version: Omit<Version, "id">): void {
    const { state } = version;
    const content = contentId(state);
    const whole = state.kind === "link" ? blobId(Buffer.from(`link ${state.target}`)) : content;
    const id = whole && blobId(Buffer.from(whole)).slice(0, ID_LENGTH);
    if (id && !versions.has(id) && (!content || objects.has(content))) versions.set(id, { ...version, id });
  }
  for (const { at, by, label, changes } of steps) {
    for (const { before, after } of changes.filter((change) => change.path === path)) {
      add({ at, by: "user", label, state: before });
      add({ at, by, label, state: after });
    }
  }
  return [...versions.values()].reverse();
}
