import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "#guards/errors.ts";
import { shownFrom } from "#guards/paths.ts";
import { realPath } from "#system/files/atomic-write.ts";
import { type Change, sameState } from "./change.ts";
import { CommandWatch } from "./command-watch.ts";
import { DiskView, MAX_FILE_MEGABYTES } from "./disk-state.ts";
import { Objects } from "./objects.ts";
import { pruneIfDue } from "./prune.ts";
import { planReversal, restore } from "./reversal.ts";
import { type HistoryPlace, historyPath, makePrivateFolder, ownedName } from "./store.ts";
import { appendToTurn, type CallStart, now, type TurnLine } from "./turn-file.ts";

const LONGEST_WAIT_MS = 15_000;
const HEARTBEAT_MS = 500;
const LABEL_LENGTH = 200;

export interface Turn {
  label: string;
  /** Set once the turn has something to record. */
  file?: string;
  /** What its file tools changed. Commands are watched there even if the path is ignored. */
  written?: Set<string>;
}

type Notice = (text: string) => void;

/** Writes down what one session changes. */
export class Recorder {
  unwatchedCommands = 0;
  readonly #place: HistoryPlace;
  readonly #session: string;
  readonly #changes: Change[];
  readonly #objects: Objects;
  readonly #watch: CommandWatch;
  readonly #pruned: Promise<void>;
  readonly #said = new Set<string>();
  /** The turns of the commands now running, by call. */
  readonly #running = new Map<string, Turn>();
  #warmed = false;

  /** Every change is also added to `changes`. */
  constructor(place: HistoryPlace, session: string, changes: Change[]) {
    this.#place = place;
    this.#session = session;
    this.#changes = changes;
    this.#objects = new Objects(place);
    this.#watch = new CommandWatch(place, this.#objects);
    // A failed pruning is tried again by a later session.
    this.#pruned = pruneIfDue(place, this.#objects).catch(() => {});
  }

  warm(): void {
    if (!this.#warmed) void this.#catchUp();
  }

  async aroundFiles<T>(turn: Turn, paths: readonly string[], work: () => Promise<T>): Promise<T> {
    await this.#pruned;
    const opening = this.#openFiles(turn, paths);
    try {
      return await work();
    } finally {
      const changes = changesSince(opening, this.#objects);
      turn.written ??= new Set();
      for (const { path } of changes) turn.written.add(path);
      this.#record(turn, "files", changes, opening.call);
    }
  }

  async aroundCommand<T>(turn: Turn, work: () => Promise<T>, notice: Notice, signal: AbortSignal): Promise<T> {
    const opening = await this.#openCommand(turn, notice, signal);
    // If this process is killed, the file's time tells until when the command was running.
    const heartbeat = setInterval(
      () => turn.file && fs.utimes(turn.file, new Date(), new Date(), () => {}),
      HEARTBEAT_MS,
    );
    try {
      return await work();
    } finally {
      if (opening) await this.#endCommand(turn, opening, notice);
      clearInterval(heartbeat);
    }
  }

  async aside<T>(wait: () => Promise<T>): Promise<T> {
    if (this.#running.size === 0) return wait();
    await this.#catchUp();
    try {
      return await wait();
    } finally {
      await this.#watch.look(() => {});
    }
  }

  async rollBack(turn: Turn, changes: readonly Change[]): Promise<string[]> {
    const { steps, edited, skipped } = planReversal(changes, this.#objects, false);
    const paths = steps.map(({ path }) => path);
    await this.aroundFiles(turn, paths, () => restore(steps, this.#objects));
    return [...edited, ...skipped];
  }

  close(): void {
    this.#watch.close();
    for (const turn of this.#running.values()) this.#tryWriting(turn, { type: "closed" });
  }

  #openFiles(turn: Turn, paths: readonly string[]): CallStart {
    try {
      const opening = this.#opening(paths.flatMap(withMissingFolders));
      this.#write(turn, opening);
      return opening;
    } catch (error) {
      const cure = `Make room in ${this.#place.data}, or make it writable.`;
      throw new Error(`Nothing was changed, since the copy for undo could not be saved (${messageOf(error)}). ${cure}`);
    }
  }

  async #openCommand(turn: Turn, notice: Notice, signal: AbortSignal): Promise<CallStart | undefined> {
    let problem = await waitBriefly(this.#catchUp(), signal);
    signal.throwIfAborted();
    let opening: CallStart | undefined;
    try {
      const unwatched = [...(turn.written ?? [])].filter((path) => problem || !this.#watch.follows(path));
      opening = { ...this.#opening(unwatched), snapshot: problem ? undefined : this.#watch.file };
      this.#write(turn, opening);
      if (!problem) this.#running.set(opening.call, turn);
    } catch (error) {
      problem = messageOf(error);
      opening = undefined;
    }
    if (problem) this.#uncovered(turn, problem, notice);
    return opening;
  }

  async #endCommand(turn: Turn, opening: CallStart, notice: Notice): Promise<void> {
    const record = (seen: Change[]) => {
      this.#running.delete(opening.call);
      const changes = combined(seen, changesSince(opening, this.#objects));
      this.#record(turn, "command", changes, opening.call);
      const unkept = changes.filter(({ before, after }) => before.kind === "unkept" || after.kind === "unkept");
      if (unkept.length > 0) this.#sayOnce(unkeptNotice(this.#place.workspace, unkept), notice);
    };
    try {
      const problem = opening.snapshot && (await this.#watch.look(record));
      if (problem) this.#uncovered(turn, problem, notice);
      if (problem || !opening.snapshot) record([]);
    } catch (error) {
      this.#uncovered(turn, messageOf(error), notice);
    }
  }

  /** What has changed since the last scan is someone else's doing, unless a command of this session is running. */
  async #catchUp(): Promise<string | undefined> {
    this.#warmed = true;
    await this.#pruned;
    return this.#watch.look((changes) => {
      const [turn] = this.#running.values();
      if (turn) this.#record(turn, "command", changes);
    });
  }

  #opening(paths: readonly string[]): CallStart {
    const disk = new DiskView(this.#objects.keep);
    return { type: "open", call: ownedName(), states: [...new Set(paths)].map((path) => [path, disk.state(path)]) };
  }

  #record(turn: Turn, by: "files" | "command", changes: Change[], call?: string): void {
    for (const change of changes) this.#changes.push(change);
    this.#tryWriting(turn, { type: "changed", call, by, at: now(), changes });
  }

  #uncovered(turn: Turn, problem: string, notice: Notice): void {
    this.unwatchedCommands++;
    this.#tryWriting(turn, { type: "uncovered" });
    this.#sayOnce(`Undo and atomic do not cover what commands change: ${problem}.`, notice);
  }

  #sayOnce(text: string, notice: Notice): void {
    if (!this.#said.has(text)) notice(text);
    this.#said.add(text);
  }

  #write(turn: Turn, line: TurnLine): void {
    if (!turn.file) {
      const file = historyPath(this.#place, "turns", ownedName());
      makePrivateFolder(dirname(file));
      appendToTurn(file, { type: "turn", session: this.#session, label: turn.label.slice(0, LABEL_LENGTH) });
      turn.file = file;
    }
    appendToTurn(turn.file, line);
  }

  #tryWriting(turn: Turn, line: TurnLine): void {
    try {
      this.#write(turn, line);
    } catch {
      // The work is done and must not look failed. Undo can work it out from what was recorded at the call's start.
    }
  }
}

/** How the paths recorded at the start of a call differ now. */
export function changesSince({ states }: CallStart, objects: Objects): Change[] {
  const disk = new DiskView(objects.keep);
  return states
    .map(([path, before]) => ({ path, before, after: disk.state(path) }))
    .filter(({ before, after }) => !sameState(before, after));
}

/** Each path once. */
export function combined(seen: Change[], noted: Change[]): Change[] {
  return [...new Map([...seen, ...noted].map((change) => [change.path, change])).values()];
}

/** The path as it really is, and the folders that writing it would create. */
function withMissingFolders(path: string): string[] {
  const paths = [realPlace(path)];
  for (let folder = dirname(realPlace(path)); !fs.existsSync(folder); folder = dirname(folder)) paths.push(folder);
  return paths;
}

function realPlace(path: string): string {
  try {
    return join(realPath(dirname(path)), basename(path));
  } catch {
    return path;
  }
}

function waitBriefly(look: Promise<string | undefined>, signal: AbortSignal): Promise<string | undefined> {
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const giveUp = () => resolve("the snapshot is not ready yet");
  const timer = setTimeout(giveUp, signal.aborted ? 0 : LONGEST_WAIT_MS);
  signal.addEventListener("abort", giveUp);
  void look.then(resolve);
  return promise.finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
  });
}

function unkeptNotice(workspace: string, changes: Change[]): string {
  const names = changes.slice(0, 5).map(({ path }) => shownFrom(workspace, path));
  const more = changes.length > names.length ? ` and ${changes.length - names.length} more` : "";
  const kinds = `over ${MAX_FILE_MEGABYTES} MB, unreadable, no regular file, or moved in from elsewhere`;
  return `Undo has no earlier copy of ${names.join(", ")}${more} (${kinds}).`;
}
