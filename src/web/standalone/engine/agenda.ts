// What a conversation is doing, and what waits. One thing runs at a time.
import type { Draft } from "../../../conversation/conversation.ts";

export interface Errand {
  /** What the user typed. */
  draft: Draft;
  /** False when it failed, so that what waits goes on waiting. */
  run(signal: AbortSignal): Promise<boolean>;
}

export interface AgendaParts {
  /** For a steer that no step was left to take. */
  errandOf(draft: Draft): Errand;
  onChange(): void;
  onFailure(error: unknown): void;
  /** A failure holds nothing up. */
  unattended?: boolean;
}

export class Agenda {
  readonly #parts: AgendaParts;
  #running: AbortController | undefined;
  #queue: Errand[] = [];
  #steers: string[] = [];
  #onIdle: (() => void)[] = [];

  constructor(parts: AgendaParts) {
    this.#parts = parts;
  }

  get busy(): boolean {
    return this.#running !== undefined;
  }

  get waiting(): Draft[] {
    return [...this.#steers.map((text) => ({ text })), ...this.#queue.map(({ draft }) => draft)];
  }

  /** After a failure it goes ahead of what still waits, since it is likely to be the cure. */
  add(errand: Errand): void {
    if (this.busy) this.#queue.push(errand);
    else this.#start(errand);
    this.#parts.onChange();
  }

  steer(text: string): void {
    if (this.busy) this.#steers.push(text);
    else this.#start(this.#parts.errandOf({ text }));
    this.#parts.onChange();
  }

  takeSteers(): string[] {
    // A turn that is being cancelled would never answer them.
    return this.#running?.signal.aborted ? [] : this.#steers.splice(0);
  }

  requireIdle(): void {
    if (this.busy) throw new Error("That cannot be done while the agent works. Wait for it, or stop it with Esc.");
  }

  /** For work whose caller wants the result. What was left waiting by a failure is not set going by it. */
  async alone<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    this.requireIdle();
    const stalled = this.#queue.length > 0;
    const signal = this.#begin();
    this.#parts.onChange();
    try {
      return await work(signal);
    } finally {
      this.#end(!stalled);
    }
  }

  cancel(): Draft[] {
    const { waiting } = this;
    this.#steers = [];
    this.#queue = [];
    this.#running?.abort();
    this.#parts.onChange();
    return waiting;
  }

  idle(): Promise<void> {
    return this.busy ? new Promise((resolve) => this.#onIdle.push(resolve)) : Promise.resolve();
  }

  #begin(): AbortSignal {
    this.#running = new AbortController();
    return this.#running.signal;
  }

  #start(errand: Errand): void {
    const signal = this.#begin();
    errand.run(signal).then(
      // Whatever waits after a cancel was sent after it.
      (succeeded) => this.#end(succeeded || signal.aborted),
      (error) => {
        this.#parts.onFailure(error);
        this.#end(false);
      },
    );
  }

  #end(goOn: boolean): void {
    this.#running = undefined;
    this.#queue.unshift(...this.#steers.splice(0).map((text) => this.#parts.errandOf({ text })));
    const next = goOn || this.#parts.unattended ? this.#queue.shift() : undefined;
    if (next) this.#start(next);
    else for (const resolve of this.#onIdle.splice(0)) resolve();
    this.#parts.onChange();
  }
}
