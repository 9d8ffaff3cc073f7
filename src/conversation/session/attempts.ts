// A session's attempts: subagents that run side by side in private copies, and the merging of what they changed.

import { Scheduler } from "#agent/dispatch/scheduler.ts";
import type { ProgramSetting } from "#agent/programs.ts";
import { IN_A_CARD, shownDiffs } from "#agent/shown-diffs.ts";
import type { AttemptResult, Task, TaskCaller } from "#agent/tools/services.ts";
import type { Effect } from "#guards/effect.ts";
import { messageOf } from "#guards/errors.ts";
import type { Entry } from "#log/entry.ts";
import { contentDigest } from "#system/files/version.ts";
import type { Workspace } from "#system/files/workspace.ts";
import type { Copies, CopyRuntime, StoredAttempt } from "../platform.ts";
import { Attempt } from "./attempt.ts";
import type { SessionParts } from "./options.ts";

interface Parts extends Pick<SessionParts, "options" | "log"> {
  setting(): ProgramSetting;
  copies: Copies | undefined;
  /** Takes keys and secrets out of a text. */
  mask(text: string): string;
}

export class SessionAttempts {
  readonly #parts: Parts;
  readonly #queue: Scheduler;
  readonly #open = new Set<CopyRuntime>();
  readonly #finished: FinishedAttempts;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#queue = new Scheduler(parts.options.settings.tuning.attempts);
    this.#finished = new FinishedAttempts(parts.options.stored.past);
    parts.log.listen((entry) => {
      if (entry.type === "result") this.#finished.take(entry);
    });
  }

  /** `work` runs the subagent. If that fails or is stopped alone, the result says so, and the other attempts go on. */
  async run(task: Task, caller: TaskCaller, work: (attempt: Attempt) => Promise<unknown>): Promise<AttemptResult> {
    const { description, prompt, agent, schema, check } = task;
    const key = contentDigest(JSON.stringify([description, prompt, agent, schema, check]));
    const id = this.#finished.claim(key);
    const earlier = id === undefined ? undefined : this.#copies().load(String(id));
    if (!earlier) return this.#queue.add(false, () => this.#inCopy(task, key, caller, work));
    caller.notice(`Attempt ${id} had finished before the session was resumed, so it was not run again.`);
    this.#logFinished(Number(id), key);
    return earlier.result;
  }

  mergeEffects(id: string): Effect[] {
    return this.#copies().mergeEffects(this.#stored(id).changes);
  }

  async merge(id: string, workspace: Workspace): Promise<string[]> {
    const stored = this.#stored(id);
    const paths = await this.#copies().merge(stored.changes, workspace);
    const show = (): void => this.#parts.options.emit({ type: "attempt", id: Number(id), state: "merged" });
    if (paths.length > 0) workspace.staging.whenWritten(show);
    else show();
    return paths;
  }

  /** Synchronous, so that it can run as the process exits. */
  close(): void {
    for (const runtime of this.#open) void this.#remove(runtime);
  }

  async #inCopy(
    { check }: Task,
    key: string,
    { signal, workspace, mayRead }: TaskCaller,
    work: (attempt: Attempt) => Promise<unknown>,
  ): Promise<AttemptResult> {
    const { options, log, mask } = this.#parts;
    const { emit } = options;
    signal.throwIfAborted();
    const runtime = await this.#copies().open(signal);
    this.#open.add(runtime);
    try {
      const attempt = new Attempt({
        runtime,
        check,
        emit,
        mode: () => options.settings.guards,
        shown: (diffs) => shownDiffs(this.#parts.setting(), diffs, IN_A_CARD),
        mayRead: (name) => mayRead(workspace.absolute(`./${name}`)),
      });
      const { report, error } = await work(attempt).then(
        (report) => ({ report, error: undefined }),
        (error) => {
          if (attempt.id === undefined) throw error;
          return { report: null, error: messageOf(error) };
        },
      );
      const changes = await attempt.changes();
      const result: AttemptResult = log.conceal({
        id: String(attempt.id),
        report,
        changed: changes.map(({ path }) => path),
        diff: mask(runtime.copy.patchOf(changes)),
        proven: attempt.proven,
        failure: error ?? attempt.failure,
      });
      this.#copies().save({ result, changes });
      if (!error) this.#logFinished(Number(result.id), key);
      attempt.show(result.proven ? "proven" : check && !error ? "failed" : "unchecked");
      signal.throwIfAborted();
      return result;
    } finally {
      await this.#remove(runtime);
    }
  }

  #logFinished(id: number, key: string): void {
    this.#parts.log.append({ type: "attempt", id, key });
    this.#parts.log.store.flush();
  }

  #remove(runtime: CopyRuntime): Promise<void> {
    if (this.#open.delete(runtime)) runtime.close?.();
    return runtime.copy.remove();
  }

  #stored(id: string): StoredAttempt {
    const stored = this.#copies().load(id);
    if (!stored) throw new Error(`This session has no attempt "${id}". Give the id that task returned with isolate.`);
    return stored;
  }

  #copies(): Copies {
    if (!this.#parts.copies) throw new Error("No private copy can be made here. Leave isolate out.");
    return this.#parts.copies;
  }
}

/** Those of earlier runs of the session that can stand in for the same task: the files have not moved on since. */
class FinishedAttempts {
  readonly #keys = new Map<number, string>();
  /** Those of the program that is under way. */
  readonly #recent = new Set<number>();

  constructor(past: readonly Entry[]) {
    for (const entry of past) this.take(entry);
  }

  take(entry: Entry): void {
    if (entry.type === "attempt") {
      this.#keys.set(entry.id, entry.key);
      this.#recent.add(entry.id);
    }
    if (entry.type !== "result") return;
    // A program that was cut short is likely to be run again, whatever it had merged.
    const stays = (id: number): boolean => !entry.changed?.length || (!entry.ok && this.#recent.has(id));
    for (const id of this.#keys.keys()) if (!stays(id)) this.#keys.delete(id);
    this.#recent.clear();
  }

  /** Each is given once. */
  claim(key: string): number | undefined {
    const [id] = [...this.#keys].find(([, known]) => known === key) ?? [];
    if (id !== undefined) this.#keys.delete(id);
    return id;
  }
}
