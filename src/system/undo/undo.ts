import fs from "node:fs";
import { messageOf } from "#guards/errors.ts";
import { type Change, isWhole, type Left, netChanges, onlyFolder, type State } from "./change.ts";
import { now } from "./clock.ts";
import { DiskView } from "./disk-state.ts";
import type { GitChange } from "./git/change.ts";
import { netEntries } from "./git/entry-reversal.ts";
import { planGitReversal } from "./git/reversal.ts";
import { Objects } from "./objects.ts";
import { recovered } from "./recovery.ts";
import { restore } from "./restore.ts";
import { allLeft, planReversal } from "./reversal.ts";
import { exclusively, type HistoryPlace, modifiedAt, ownedName } from "./store.ts";
import { appendToTurn, isRunning, readTurn, type StoredTurn, turnFiles } from "./turn-file.ts";
import { flushRecord, markRunning, TurnWriter } from "./turn-writer.ts";
import { followRename } from "./workspaces.ts";

const GIT_STAYS = "Commits, branches and the index stay as they are.";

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
  /** `git` has sentences on what the user has done to repositories since. With any, `edited` may be empty. */
  | { status: "edited"; turn: TurnName; edited: string[]; git?: string[] }
  | {
      status: "done";
      turn: TurnName;
      restored: string[];
      removed: string[];
      /** The paths of `left`. */
      skipped: string[];
      /** What stays as it is, and why. */
      left?: Left[];
      /** Sentences on what became of git's state. */
      git?: string[];
      /** The turn ran a command with neither the write monitor nor a snapshot. */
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
  followRename(place);
  if (turnFiles(place).length === 0) return { status: "nothing" };
  return exclusively(place, async () => {
    const objects = new Objects(place);
    const turns = (await recoveredTurns(place, objects))
      .filter(({ session }) => options.session === undefined || session === options.session)
      .sort((a, b) => lastActive(b) - lastActive(a));
    const running = turns.find(isRunning);
    if (running) return { status: "running", turn: nameOf(running) };
    for (const group of inGroups(turns.filter((turn) => turn.undone === undone && turn.steps.length > 0))) {
      if (isWorthReversing(group)) return reverse(place, group, objects, options.force === true);
    }
    return { status: "nothing" };
  });
}

async function recoveredTurns(place: HistoryPlace, objects: Objects): Promise<StoredTurn[]> {
  const turns: StoredTurn[] = [];
  for (const file of turnFiles(place)) turns.push(await recovered(readTurn(file), place, objects));
  return turns;
}

/** Turns that are reversed together, the oldest first. */
type Group = [StoredTurn, ...StoredTurn[]];

/** Takes turns with the latest first. */
function inGroups(turns: readonly StoredTurn[]): Group[] {
  const groups: Group[] = [];
  for (const turn of turns) {
    const last = groups.at(-1);
    if (turn.group !== undefined && last?.[0].group === turn.group) last.unshift(turn);
    else groups.push([turn]);
  }
  return groups;
}

/** Passing over a turn with unknown changes would take back an earlier one that nobody meant. */
function isWorthReversing(group: Group): boolean {
  const onlyBuilt = ({ before, after }: Change): boolean => before.kind === "absent" && isWhole(after);
  if (!netChanges(group.flatMap(({ changes }) => changes)).every(onlyBuilt)) return true;
  return group.some(({ uncovered }) => uncovered) || changesRepositories(group.flatMap(({ git }) => git));
}

function changesRepositories(changes: readonly GitChange[]): boolean {
  const byRepository = Map.groupBy(changes, ({ repository }) => repository);
  return [...byRepository.values()].some(
    (own) => own.some(({ whole, pushed }) => whole || pushed.length > 0) || netEntries(own).length > 0,
  );
}

async function reverse(place: HistoryPlace, group: Group, objects: Objects, force: boolean): Promise<UndoResult> {
  const [first, ...others] = group;
  const { file } = first;
  const turn = nameOf(first);
  const untouched = (error: unknown): never => {
    throw new Error(`Nothing was changed: ${messageOf(error)}`, { cause: error });
  };
  const plan = await Promise.try(() =>
    planReversal(
      group.flatMap(({ changes }) => changes),
      objects,
      force,
    ),
  ).catch(untouched);
  const gitPlan = await planGitReversal(
    place,
    group.flatMap(({ git }) => git),
    force,
  );
  if (plan.edited.length + gitPlan.edited.length > 0) {
    return { status: "edited", turn, edited: plan.edited, git: unlessEmpty(gitPlan.edited) };
  }
  const mark = markRunning(place, file);
  let stayed: string[] = [];
  const restoreFiles = async (): Promise<void> => {
    appendToTurn(file, { type: "reversing", changes: plan.steps });
    flushRecord(
      file,
      objects,
      plan.steps.map(({ before }) => before),
    );
    stayed = await restore(plan.steps, objects, (staging) => appendToTurn(file, { type: "staging", staging }));
  };
  const git = await gitPlan
    .apply(restoreFiles, (step) => appendToTurn(file, { type: "reversing", changes: [], ...step }))
    .catch(untouched);
  const at = now();
  appendToTurn(file, { type: "reversed", at, git: git.changes });
  for (const other of others) appendToTurn(other.file, { type: "reversed", at });
  fs.rmSync(mark, { force: true });
  objects.count();

  const left = allLeft(plan, stayed, first.undone ? [] : group.flatMap(({ rebuilt }) => rebuilt));
  return {
    status: "done",
    turn,
    ...filesOf(plan.steps, left),
    git: unlessEmpty(git.notes),
    uncovered: group.some(({ uncovered }) => uncovered),
  };
}

/** Puts kept versions into the workspace, all or none, as one turn that can be undone. */
export function restoreAsTurn(
  place: HistoryPlace,
  label: string,
  versions: readonly { path: string; state: State }[],
): Promise<{ left: Left[] }> {
  return exclusively(place, async () => {
    const objects = new Objects(place);
    await recoveredTurns(place, objects);
    const disk = new DiskView(objects.keep);
    const plan = planReversal(
      versions.map(({ path, state }) => ({ path, before: state, after: disk.state(path) })),
      objects,
      true,
    );
    return { left: await applyAsTurn(place, objects, { session: "", label }, plan) };
  });
}

/** Takes back what a session has changed from the time `since` on, as one turn that can be undone. Git's state stays. */
export async function rewindFiles(
  place: HistoryPlace,
  { session, label, since, force = false }: TurnName & { since: number; force?: boolean },
): Promise<UndoResult> {
  followRename(place);
  if (turnFiles(place).length === 0) return { status: "nothing" };
  return exclusively(place, async () => {
    const objects = new Objects(place);
    const turns = (await recoveredTurns(place, objects)).filter((turn) => turn.session === session);
    const running = turns.find(isRunning);
    if (running) return { status: "running", turn: nameOf(running) };
    const steps = turns.flatMap((turn) => turn.steps.filter(({ at }) => at >= since)).sort((a, b) => a.at - b.at);
    const plan = planReversal(
      steps.flatMap(({ changes }) => changes),
      objects,
      force,
    );
    const turn = { session, label };
    if (plan.edited.length > 0) return { status: "edited", turn, edited: plan.edited };
    const later = turns.filter(({ at, undone }) => at >= since && !undone);
    const uncovered = later.some(({ uncovered }) => uncovered);
    const git = changesRepositories(later.flatMap(({ git }) => git)) ? [GIT_STAYS] : undefined;
    if (plan.steps.length + plan.left.length === 0 && !uncovered && !git) return { status: "nothing" };
    const left = await applyAsTurn(place, objects, { session, label: `/rewind to before ${label}` }, plan);
    return { status: "done", turn, ...filesOf(plan.steps, left), git, uncovered };
  });
}

async function applyAsTurn(
  place: HistoryPlace,
  objects: Objects,
  heading: TurnName,
  plan: ReturnType<typeof planReversal>,
): Promise<Left[]> {
  const turn = new TurnWriter(place, objects, heading, false);
  const call = ownedName();
  const states = plan.steps.map(({ path, before }): [string, State] => [path, before]);
  turn.write(
    { type: "open", call, states },
    plan.steps.map(({ before }) => before),
  );
  turn.flush();
  let changes: Change[] = [];
  try {
    const stayed = await restore(plan.steps, objects, (staging) => turn.tryWriting({ type: "staging", staging }));
    changes = plan.steps;
    return allLeft(plan, stayed);
  } finally {
    turn.tryWriting({ type: "changed", call, by: "restore", at: now(), changes });
    turn.end(true);
    objects.count();
  }
}

function filesOf(
  steps: readonly Change[],
  left: Left[],
): Pick<UndoResult & { status: "done" }, "restored" | "removed" | "skipped" | "left"> {
  const files = steps.filter((step) => !onlyFolder(step));
  return {
    restored: pathsOf(files.filter(({ after }) => after.kind !== "absent")),
    removed: pathsOf(files.filter(({ after }) => after.kind === "absent")),
    skipped: pathsOf(left),
    left: unlessEmpty(left),
  };
}

function lastActive(turn: StoredTurn): number {
  return turn.open.length > 0 ? Math.max(turn.at, modifiedAt(turn.file)) : turn.at;
}

function nameOf({ session, label }: StoredTurn): TurnName {
  return { session, label };
}

function pathsOf(items: readonly { path: string }[]): string[] {
  return items.map(({ path }) => path).sort();
}

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
