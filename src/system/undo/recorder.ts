import fs from "node:fs";
import { messageOf } from "#guards/errors.ts";
import { shownFrom } from "#guards/paths.ts";
import type { CommandCall, Journal, RolledBack } from "#system/files/journal.ts";
import { monitorProblem } from "#system/process/monitor/support.ts";
import type { CommandStart, Write, WriteListener } from "#system/process/writes.ts";
import { firstNames } from "#text/lists.ts";
import { changesSince, startCall, withMissingFolders } from "./call-start.ts";
import { type Change, sameState } from "./change.ts";
import { now } from "./clock.ts";
import { DiskView } from "./disk-state.ts";
import type { GitChange } from "./git/change.ts";
import { planGitReversal } from "./git/reversal.ts";
import { GitWatch, isGitPath } from "./git/watch.ts";
import { blobId, Objects } from "./objects.ts";
import { pruneIfDue } from "./prune.ts";
import { recoverKilled } from "./recovery.ts";
import { restore } from "./restore.ts";
import { allLeft, planReversal, WHY } from "./reversal.ts";
import { roomProblem } from "./room.ts";
import { SnapshotCalls } from "./snapshot-calls.ts";
import type { JournalPlace } from "./store.ts";
import type { CallStart, Changed } from "./turn-file.ts";
import { TurnWriter } from "./turn-writer.ts";
import { WatchedWrites } from "./watched-writes.ts";
import { followRename } from "./workspaces.ts";
import { Zones } from "./zones.ts";

/** How often noted writes are settled, and the turn's file is touched to show until when a command was running. */
const TICK_MS = 250;
/** How long a command may be kept waiting for the device in one tick. The rest of its record is flushed at the tick. */
const FLUSH_MS_A_TICK = 10;

export type Recorded = Change | GitChange;

type Notice = (text: string) => void;

/** A call that runs commands, or may change files in some other way. */
interface Call extends CommandCall {
  notice: Notice;
  signal: AbortSignal;
  /** Set once it needs a snapshot. */
  opening?: Promise<CallStart | undefined>;
}

/** Writes down what one session changes: by named paths for file tools, and by the monitor or snapshots for commands. */
export class Recorder {
  /** Nothing may be recorded before this settles. */
  readonly ready: Promise<void>;
  unwatchedCommands = 0;
  /** How many calls have run without the monitor, so that nothing tells their writes from other people's. */
  unmonitoredCalls = 0;
  readonly #place: JournalPlace;
  readonly #recorded: Recorded[];
  readonly #notice: Notice;
  readonly #objects: Objects;
  readonly #snapshots: SnapshotCalls;
  readonly #writes: WatchedWrites;
  readonly #git: GitWatch;
  readonly #said = new Set<string>();
  readonly #calls = new Set<Call>();
  #turn: TurnWriter;
  #unwatchedTerminals = 0;
  /** When a git folder was last written, if it has not been compared since. */
  #gitWrittenAt: number | undefined;
  #gitCompared: Promise<void> = Promise.resolve();
  /** A call could not be finished on record, and is left to recovery. */
  #unfinished = false;
  #ticking: ReturnType<typeof setInterval> | undefined;
  #flushMs = 0;
  #closed = false;

  /** Every change is also added to `recorded`. */
  constructor(place: JournalPlace, recorded: Recorded[], notice: Notice) {
    this.#place = place;
    this.#recorded = recorded;
    this.#notice = notice;
    this.#objects = new Objects(place);
    this.#writes = new WatchedWrites(place, this.#objects);
    this.#git = new GitWatch(place, { onWatch: (note) => this.#turn.tryWriting({ type: "git", note }) });
    this.#snapshots = new SnapshotCalls(place, this.#objects, this.#git, {
      settle: () => this.settle(),
      open: (opening) => this.#open(opening),
      add: (line) => this.#record(line),
      uncovered: (problem) => this.#uncovered(problem),
    });
    this.#turn = new TurnWriter(place, this.#objects, { session: place.session, label: "" }, false);
    this.ready = this.#prepare();
  }

  async #prepare(): Promise<void> {
    try {
      followRename(this.#place);
      await recoverKilled(this.#place, this.#objects);
    } catch {
      // Undo tries again, and says what is wrong.
    }
    await this.#prune();
  }

  beginTurn(label: string, group?: string): void {
    this.#closeTurn();
    this.#turn = new TurnWriter(this.#place, this.#objects, { session: this.#place.session, label, group }, true);
  }

  async endTurn(): Promise<void> {
    await this.#compareGit();
    this.#closeTurn();
    if (this.#turn.file) await this.#prune();
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#ticking);
    this.#snapshots.keeper.close();
    this.#writes.commands.clear();
    this.#closeTurn();
    this.#git.close();
  }

  warm(): void {
    if (!this.#snapshots.keeper.isTaken) void this.#snapshots.catchUp();
  }

  async aroundFiles<T>(paths: readonly string[], work: () => Promise<T>, by: Changed["by"] = "files"): Promise<T> {
    this.settle();
    const opening = this.#openFiles(paths);
    try {
      return await work();
    } finally {
      const changes = changesSince(opening, this.#objects);
      for (const { path } of changes) this.#turn.written.add(path);
      this.#record({ by, changes, call: opening.call });
    }
  }

  async aroundCommand<T>(work: () => Promise<T>, notice: Notice, signal: AbortSignal, given: CommandCall): Promise<T> {
    const call: Call = { ...given, notice, signal };
    this.#calls.add(call);
    this.#startTicking();
    try {
      if (!call.launches || this.#unwatchedTerminals > 0) await this.#takeSnapshot(call);
      return await work();
    } finally {
      this.settle();
      const opening = await call.opening?.catch(() => undefined);
      if (opening) await this.#endSnapshot(call, opening);
      await this.#compareGit(opening?.snapshot !== undefined);
      this.#calls.delete(call);
    }
  }

  /** For the launcher, before a command or a terminal session that may write. */
  async starting(command: CommandStart): Promise<WriteListener> {
    if (!command.watched) {
      for (const call of this.#calls) await this.#takeSnapshot(call);
      const terminals = command.terminal ? 1 : 0;
      this.#unwatchedTerminals += terminals;
      const ended = (): void => {
        this.#unwatchedTerminals -= terminals;
      };
      return { before() {}, missed() {}, ended };
    }
    this.#writes.commands.add(command);
    return {
      before: (write) => {
        this.#beforeWrite(write);
        return this.#askIfLost(write);
      },
      missed: () => this.#uncovered("a path that a command wrote could not be read"),
      ended: () => void this.#writes.commands.delete(command),
    };
  }

  /** Records what watched commands have written so far. */
  settle(quietOnly = false): void {
    if (this.#writes.isIdle) return;
    const found = this.#writes.settle(quietOnly);
    if (found.changes.length + found.settled.length + found.rebuilt.length > 0)
      this.#record({ by: "command", ...found });
  }

  /** Whether the file is as this session left it, by a change since `mark`. Only tools write rebuildable folders. */
  wrote(path: string, mark: number): boolean {
    const last = this.#recorded
      .slice(mark)
      .filter((change) => "path" in change)
      .findLast((change) => change.path === path);
    if (!last) return new Zones(this.#place, this.#objects).of(path).kind !== "covered" || isGitPath(path);
    return sameState(last.after, new DiskView(blobId).stateOrStamp(path));
  }

  async coverProblem({
    command,
    watched,
    paths,
  }: Parameters<Required<Journal>["coverProblem"]>[0]): Promise<string | undefined> {
    const problem = roomProblem(this.#place, this.#objects, paths);
    if (problem || !command || (watched && !monitorProblem()) || this.#snapshots.keeper.isTaken) return problem;
    return this.#snapshots.prepare();
  }

  aside<T>(wait: () => Promise<T>): Promise<T> {
    return this.#snapshots.aside(wait);
  }

  async rollBack(mark: number): Promise<RolledBack> {
    await this.#compareGit();
    const since = this.#recorded.slice(mark);
    const plan = planReversal(
      since.filter((change) => "path" in change),
      this.#objects,
      false,
    );
    const gitPlan = await planGitReversal(
      this.#place,
      since.filter((change) => "repository" in change),
      false,
    );
    let stayed: string[] = [];
    const restoreFiles = async (): Promise<void> => {
      const opening: CallStart = {
        ...startCall([], this.#objects),
        states: plan.steps.map(({ path, before }) => [path, before]),
      };
      this.#open(opening);
      let changes: Change[] = [];
      try {
        stayed = await restore(plan.steps, this.#objects, (staging) =>
          this.#turn.tryWriting({ type: "staging", staging }),
        );
        const staying = new Set(stayed);
        changes = plan.steps.filter(({ path }) => !staying.has(path));
      } finally {
        this.#record({ by: "atomic", changes, call: opening.call });
      }
    };
    if (gitPlan.edited.length > 0) await restoreFiles();
    const git = gitPlan.edited.length > 0 ? undefined : await gitPlan.apply(restoreFiles);
    if (git?.changes.length) this.#record({ by: "atomic", changes: [], git: git.changes });
    const left = [...plan.left, ...plan.edited.map((path) => ({ path, why: WHY.edited }))];
    const notes = git?.notes ?? [...gitPlan.edited, "Git's state stays as it is."];
    return { left: allLeft({ ...plan, left }, stayed), notes };
  }

  #beforeWrite(write: Write): void {
    try {
      for (const path of "from" in write ? [write.from, write.path] : [write.path]) this.#beforeGitWrite(path);
      const writes = this.#writes.before(write);
      this.#startTicking();
      if (writes.length === 0) return;
      const displaced = writes.map(({ before }) => before).filter(({ kind }) => kind !== "absent");
      this.#turn.write({ type: "noted", writes }, displaced);
      if (displaced.length === 0 || this.#flushMs > FLUSH_MS_A_TICK) return;
      const began = performance.now();
      this.#turn.flush();
      this.#flushMs += performance.now() - began;
    } catch (error) {
      this.#uncovered(messageOf(error));
    }
  }

  /** Holds a write that would lose a file of the user's until the call's owner agrees. A refusal fails it with ECANCELED. */
  #askIfLost(write: Write): Promise<void> | undefined {
    const { path } = write;
    if (!this.#writes.wouldLose(write)) return undefined;
    const first = this.#recorded.find((change) => "path" in change && change.path === path);
    if (first && "path" in first && first.before.kind === "absent") return undefined;
    const name = shownFrom(this.#place.workspace, path);
    const problem = roomProblem(this.#place, this.#objects, [path]) ?? `${name} could not be copied`;
    const call = [...this.#calls].at(-1);
    if (call && !call.beforeLoss) return undefined;
    const asked =
      call?.beforeLoss?.({ kind: write.kind === "delete" ? "delete" : "write", path }, problem) ??
      Promise.reject(new Error(`Undo could not take that back: ${problem}. Run it as a command, which can ask.`));
    return asked.catch((error) => {
      this.#sayOnce(`A command was stopped from deleting or overwriting ${name}. ${messageOf(error)}`);
      throw Object.assign(new Error("refused"), { code: "ECANCELED" });
    });
  }

  #beforeGitWrite(path: string): void {
    if (!this.#git.isOwn(path) && !(isGitPath(path) && this.#writes.belongsToUser(path))) return;
    this.#git.beforeWrite(path);
    this.#gitWrittenAt = performance.now();
  }

  /** `scanned` when a snapshot has just looked for repositories. */
  #compareGit(scanned = false): Promise<void> {
    this.#gitCompared = this.#gitCompared.then(async () => {
      if (!scanned && this.#gitWrittenAt === undefined) return;
      this.#gitWrittenAt = undefined;
      try {
        const git = await this.#git.changes(scanned ? this.#snapshots.keeper.repositories : []);
        this.#record({ by: "command", changes: [], git });
      } catch (error) {
        this.#uncovered(`git's state could not be read (${messageOf(error)})`);
      }
    });
    return this.#gitCompared;
  }

  #startTicking(): void {
    this.#ticking ??= setInterval(() => this.#tick(), TICK_MS).unref();
  }

  #tick(): void {
    const { file } = this.#turn;
    if (this.#flushMs > FLUSH_MS_A_TICK) void this.#turn.flushLater();
    this.#flushMs = 0;
    this.settle(true);
    if (this.#calls.size > 0) {
      if (file) fs.utimes(file, new Date(), new Date(), () => {});
    } else if (this.#gitWrittenAt !== undefined) {
      if (performance.now() - this.#gitWrittenAt > TICK_MS) void this.#compareGit();
    } else if (this.#writes.isIdle) {
      clearInterval(this.#ticking);
      this.#ticking = undefined;
    }
  }

  #closeTurn(): void {
    this.settle();
    this.#turn.end(
      !this.#unfinished && this.#calls.size === 0 && this.#writes.isIdle && this.#gitWrittenAt === undefined,
    );
    this.#unfinished = false;
    this.#objects.count();
  }

  async #prune(): Promise<void> {
    try {
      await this.#snapshots.keeper.idle();
      if (this.#closed) return;
      const dropped = await pruneIfDue(this.#place, { ownSnapshot: this.#snapshots.keeper.file });
      if (dropped) this.#notice(dropped);
    } catch {
      // It is tried again after a later turn.
    }
  }

  #openFiles(paths: readonly string[]): CallStart {
    try {
      const opening = startCall(paths.flatMap(withMissingFolders), this.#objects);
      this.#open(opening);
      return opening;
    } catch (error) {
      const cure = `Make room in ${this.#place.data}, or make it writable.`;
      throw new Error(`Nothing was changed, since the copy for undo could not be saved (${messageOf(error)}). ${cure}`);
    }
  }

  #open(opening: CallStart): void {
    const displaced = opening.states.map(([, state]) => state).filter(({ kind }) => kind !== "absent");
    this.#turn.write(opening, displaced);
    if (displaced.length > 0 || opening.snapshot) this.#turn.flush();
  }

  #takeSnapshot(call: Call): Promise<unknown> {
    if (!call.opening) this.unmonitoredCalls++;
    call.opening ??= this.#snapshots.open(this.#turn.written, call.paths ?? [], call.signal);
    return call.opening;
  }

  async #endSnapshot(call: Call, opening: CallStart): Promise<void> {
    const problem = await this.#snapshots.end(opening);
    if (!problem) return;
    this.#unfinished = true;
    this.unwatchedCommands++;
    this.#sayOnce(
      `What a command changed could not be read (${problem}). atomic does not cover it, and undo will look again.`,
      call.notice,
    );
  }

  #record(line: Omit<Changed, "type" | "at">): void {
    for (const change of [...line.changes, ...(line.git ?? [])]) this.#recorded.push(change);
    if (!line.settled) this.#writes.passOver(line.changes);
    this.#turn.tryWriting({ type: "changed", at: now(), ...line });
    const moved = new Set(line.changes.map(({ after }) => after.kind === "unkept" && after.stamp));
    const lost = line.changes.filter(
      ({ before }) =>
        before.kind === "unkept" &&
        !before.whole &&
        !moved.has(before.stamp) &&
        !(before.copy && this.#objects.has(before.copy)),
    );
    if (line.by === "command" && lost.length > 0) this.#sayOnce(lostNotice(this.#place.workspace, lost));
  }

  #uncovered(problem: string): void {
    const text = `Undo and atomic do not cover what commands change: ${problem}.`;
    this.unwatchedCommands++;
    this.#turn.tryWriting({ type: "uncovered" });
    this.#sayOnce(text);
  }

  #sayOnce(text: string, notice = [...this.#calls].at(-1)?.notice ?? this.#notice): void {
    if (!this.#said.has(text)) notice(text);
    this.#said.add(text);
  }
}

function lostNotice(workspace: string, changes: Change[]): string {
  const names = changes.map(({ path }) => shownFrom(workspace, path));
  const kinds = "too large, unreadable, no regular file, or moved in from elsewhere";
  return `Undo has no earlier copy of ${firstNames(names, 5)} (${kinds}).`;
}
