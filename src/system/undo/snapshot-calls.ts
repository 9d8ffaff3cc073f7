// Records the calls that the write monitor cannot watch, by comparing the workspace before and after each.
import { messageOf } from "#guards/errors.ts";
import { changesSince, combined, realPlace, startCall } from "./call-start.ts";
import type { Change } from "./change.ts";
import { statsIfReachable } from "./disk-state.ts";
import { type GitWatch, isGitPath } from "./git/watch.ts";
import type { Objects } from "./objects.ts";
import { SnapshotKeeper } from "./snapshot-keeper.ts";
import type { JournalPlace } from "./store.ts";
import type { CallStart, Changed } from "./turn-file.ts";
import { Zones } from "./zones.ts";

const LONGEST_WAIT_MS = 15_000;

/** The turn's record, as far as snapshots need it. */
interface TurnRecord {
  /** Records what watched commands have written so far. */
  settle(): void;
  open(opening: CallStart): void;
  add(line: Omit<Changed, "type" | "at">): void;
  uncovered(problem: string): void;
}

export class SnapshotCalls {
  readonly keeper: SnapshotKeeper;
  readonly #place: JournalPlace;
  readonly #objects: Objects;
  readonly #git: GitWatch;
  readonly #record: TurnRecord;
  /** The running calls that began with a snapshot. */
  readonly #running = new Set<CallStart>();

  constructor(place: JournalPlace, objects: Objects, git: GitWatch, record: TurnRecord) {
    this.keeper = new SnapshotKeeper(place, objects);
    this.#place = place;
    this.#objects = objects;
    this.#git = git;
    this.#record = record;
  }

  /** Brings the snapshot up to date. Gives why there is none, if that fails or takes too long. */
  prepare(signal: AbortSignal = new AbortController().signal): Promise<string | undefined> {
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const giveUp = (): void => resolve("the snapshot is not ready yet");
    const timer = setTimeout(giveUp, signal.aborted ? 0 : LONGEST_WAIT_MS);
    signal.addEventListener("abort", giveUp);
    void this.catchUp().then(resolve);
    return promise.finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    });
  }

  /** What has changed since the last scan is someone else's doing, unless a command of this session is running. */
  catchUp(): Promise<string | undefined> {
    this.#record.settle();
    return this.keeper.look((changes, rebuilt) => {
      if (this.#running.size > 0) this.#record.add({ by: "command", changes, rebuilt });
    });
  }

  /** What changes during `wait` is not the running commands' doing. */
  async aside<T>(wait: () => Promise<T>): Promise<T> {
    if (this.#running.size === 0) return wait();
    await this.catchUp();
    try {
      return await wait();
    } finally {
      await this.keeper.look(() => {});
    }
  }

  /** The files that the turn has `written` and that the call has `named` are copied if the snapshot does not reach them. */
  async open(written: Iterable<string>, named: readonly string[], signal: AbortSignal): Promise<CallStart | undefined> {
    let problem = await this.prepare(signal);
    signal.throwIfAborted();
    let opening: CallStart | undefined;
    try {
      const unreached = [...written, ...this.#worthCopying(named)].filter(
        (path) => problem || (this.keeper.stateOf(path)?.kind ?? "unkept") === "unkept",
      );
      opening = { ...startCall(unreached, this.#objects), snapshot: problem ? undefined : this.keeper.file };
      if (!problem) this.keeper.flush();
      this.#record.open(opening);
      if (!problem) this.#running.add(opening);
    } catch (error) {
      problem = messageOf(error);
      opening = undefined;
    }
    if (problem) this.#record.uncovered(problem);
    else this.#watchRepositories();
    return opening;
  }

  /** Gives why the call's changes could not be read. It then stays open on record, so undo can still compare with its snapshot. */
  async end(opening: CallStart): Promise<string | undefined> {
    let recorded = false;
    const record = (seen: Change[], rebuilt: string[]): void => {
      recorded = true;
      const changes = combined(this.#place.workspace, seen, changesSince(opening, this.#objects));
      this.#record.add({ by: "command", changes, rebuilt, call: opening.call });
    };
    if (!opening.snapshot) return void record([], []);
    const problem = await this.keeper.look(record, true).finally(() => this.#running.delete(opening));
    return recorded ? undefined : problem;
  }

  #watchRepositories(): void {
    try {
      this.#git.beforeCommand(this.keeper.repositories);
    } catch (error) {
      this.#record.uncovered(`git's state could not be read (${messageOf(error)})`);
    }
  }

  /** The files among the paths that a command names, outside git's folders and rebuildable ones. */
  #worthCopying(paths: readonly string[]): string[] {
    const zones = new Zones(this.#place, this.#objects);
    return paths
      .map(realPlace)
      .filter((path) => ["covered", "outside"].includes(zones.of(path).kind) && !isGitPath(path))
      .filter((path) => statsIfReachable(path)?.isFile());
  }
}
