// What a conversation is doing, and what waits. One thing runs at a time.
import type { QueuedEntry } from "#log/entry.ts";
import type { Draft } from "./conversation.ts";

export interface Job {
  kind: QueuedEntry["kind"];
  draft: Draft;
  /** Called just before its first event. */
  onBegin?(): void;
  /** The user did not send it: a background job has ended. It never waits in the queue. */
  woken?: boolean;
}

interface QueueParts {
  /** Never rejects. False when the job failed, so that the rest go on waiting. */
  run(job: Job, signal: AbortSignal): Promise<boolean>;
  onChange(): void;
  /** What to run when a turn has ended well, and nothing waits. */
  due?(): Job | undefined;
  /** The rest go on after a failure too. */
  unattended?: boolean;
}

export class TurnQueue {
  readonly #parts: QueueParts;
  #running: AbortController | undefined;
  #jobs: Job[] = [];
  /** The waiting jobs were left by a failure or a restart, and wait until the user sends something. */
  #stalled = false;
  /** The steering messages that the running turn has taken. */
  #taken: Job[] = [];
  #onIdle: (() => void)[] = [];

  constructor(parts: QueueParts) {
    this.#parts = parts;
  }

  get busy(): boolean {
    return this.#running !== undefined;
  }

  /** In the order in which the model will get them: steering messages first. */
  get waiting(): Job[] {
    return [...this.#jobs.filter(isSteer), ...this.#jobs.filter((job) => !isSteer(job))];
  }

  /** When idle it goes ahead of what still waits, since it is likely to be the cure for a failure. */
  add(job: Job): void {
    if (this.busy) this.#jobs.push(job);
    else this.#start(job);
    this.#parts.onChange();
  }

  /** On a move to another session, its waiting jobs take the place of those that are `left` with the last one. */
  restore(jobs: readonly Job[], left: readonly Job[] = []): void {
    this.#jobs = [...jobs, ...this.#jobs.filter((job) => !left.includes(job))];
    this.#stalled = jobs.length > 0;
  }

  /** All that were sent during the running turn, whether or not it has taken them yet. */
  get steers(): string[] {
    return [...this.#taken, ...this.#jobs.filter(isSteer)].map(({ draft }) => draft.text);
  }

  takeSteers(): string[] {
    // A turn that is being cancelled would never answer them.
    const steers = this.#running?.signal.aborted ? [] : this.#jobs.filter(isSteer);
    this.#jobs = this.#jobs.filter((job) => !steers.includes(job));
    this.#taken.push(...steers);
    if (steers.length > 0) this.#parts.onChange();
    return steers.map(({ draft }) => draft.text);
  }

  requireIdle(): void {
    if (this.busy) throw new Error("That cannot be done while the agent works. Wait for it, or stop it first.");
  }

  /** For work whose caller wants the result. It does not start stalled jobs. */
  async alone<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    this.requireIdle();
    this.#running = new AbortController();
    this.#parts.onChange();
    try {
      return await work(this.#running.signal);
    } finally {
      this.#end(!this.#stalled);
    }
  }

  cancel(): Job[] {
    const { waiting } = this;
    this.restore([], waiting);
    this.#running?.abort();
    this.#parts.onChange();
    return waiting;
  }

  idle(): Promise<void> {
    return this.busy ? new Promise((resolve) => this.#onIdle.push(resolve)) : Promise.resolve();
  }

  #start(job: Job): void {
    this.#running = new AbortController();
    const { signal } = this.#running;
    // Whatever waits after a cancel was sent after it.
    void this.#parts.run(job, signal).then((ok) => this.#end(ok || signal.aborted || this.#parts.unattended === true));
  }

  /** A steering message that came after the turn's last request becomes the next turn. */
  #end(goOn: boolean): void {
    const cancelled = this.#running?.signal.aborted;
    this.#running = undefined;
    this.#taken = [];
    this.#jobs = this.waiting.map((job) => (isSteer(job) ? Object.assign(job, { kind: "message" }) : job));
    const next = goOn ? (this.#jobs.shift() ?? (cancelled ? undefined : this.#parts.due?.())) : undefined;
    this.#stalled = !goOn && this.#jobs.length > 0;
    if (next) this.#start(next);
    else for (const resolve of this.#onIdle.splice(0)) resolve();
    this.#parts.onChange();
  }
}

function isSteer({ kind }: Job): boolean {
  return kind === "steer";
}
