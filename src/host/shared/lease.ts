// One session's use of the shared resources. Its subagents use its runner permit and its hold on the workspace lock.
// Two rules prevent a deadlock between sessions: the holder of the lock never waits for a runner permit,
// and a session that waits for the user holds neither.
import type { Person } from "../../dispatch/person.ts";
import type { Floor } from "../../dispatch/station.ts";
import type { LocalJournal } from "../../history/local-journal.ts";
import type { Program, ProgramHost, ProgramOutcome, Runner } from "../../sandbox/program.ts";
import { ABORTED } from "../../sandbox/supervise.ts";
import type { SharedResources } from "./resources.ts";
import type { Semaphore } from "./semaphore.ts";

/** A shorter wait is not worth a word. */
const NOTICE_MS = 2000;
const FOR_WORKSPACE = "Waiting for another session to finish changing the workspace.";
const FOR_RUNNER = "Waiting for a free program runner. Other sessions are using them all.";

export class SessionLease implements Floor {
  readonly #shared: SharedResources;
  readonly #notice: (text: string) => void;
  #running = 0;
  #changing = 0;

  constructor(shared: SharedResources, notice: (text: string) => void) {
    this.#shared = shared;
    this.#notice = notice;
  }

  get held(): boolean {
    return this.#shared.workspaceLock.has(this);
  }

  claim(): () => void {
    this.#changing++;
    return () => {
      if (--this.#changing === 0) this.#shared.workspaceLock.give(this);
    };
  }

  wait(signal: AbortSignal): Promise<void> {
    return this.#queue(this.#shared.workspaceLock, FOR_WORKSPACE, signal);
  }

  /** For a change that no program makes. */
  alone<Result>(change: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    const leave = this.claim();
    const cancelled = (): never => {
      throw new Error("It was cancelled while it waited for another session. Nothing was changed; try again.");
    };
    return this.wait(signal).then(change, cancelled).finally(leave);
  }

  /** It has a process only while a program runs. */
  runner(): Runner {
    const closed = new AbortController();
    return {
      warm: () => this.#shared.warm(),
      run: (program, host, signal) => this.#run(program, host, AbortSignal.any([signal, closed.signal])),
      close: () => closed.abort(),
    };
  }

  /** `person`, with the other sessions going on while they think. */
  yielding(person: Person, journal: LocalJournal): Person {
    return {
      approve: (request, signal) => journal.aside(() => this.#aside(() => person.approve(request, signal), signal)),
      answer: (question, options, signal) =>
        journal.aside(() => this.#aside(() => person.answer(question, options, signal), signal)),
    };
  }

  async #run(program: Program, host: ProgramHost, signal: AbortSignal): Promise<ProgramOutcome> {
    const shared = this.#shared;
    try {
      if (this.#running > 0 || this.#changing > 0) shared.runners.seize(this);
      else await this.#queue(shared.runners, FOR_RUNNER, signal);
    } catch {
      return { ok: false, error: ABORTED };
    }
    this.#running++;
    const runner = shared.lendRunner();
    const outcome = await runner.run(program, host, signal);
    shared.takeBack(runner);
    if (--this.#running === 0) shared.runners.give(this);
    return outcome;
  }

  async #aside<Reply>(ask: () => Promise<Reply>, signal: AbortSignal): Promise<Reply> {
    const { runners, workspaceLock } = this.#shared;
    workspaceLock.give(this);
    runners.give(this);
    // Its process is there already, so waiting for a permit would save nothing.
    const reply = await ask().finally(() => this.#running > 0 && runners.seize(this));
    if (this.#changing > 0) await this.wait(signal);
    return reply;
  }

  async #queue(semaphore: Semaphore, why: string, signal: AbortSignal): Promise<void> {
    const timer = setTimeout(() => this.#notice(why), NOTICE_MS);
    await semaphore.take(this, signal).finally(() => clearTimeout(timer));
  }
}
