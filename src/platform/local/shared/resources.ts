// What the sessions of one process share: the runners, the type checker, and the right to change the workspace.

import type { Approver } from "#agent/dispatch/approver.ts";
import type { WorkspaceLock } from "#agent/dispatch/context.ts";
import type { Limits, Program, ProgramHost, ProgramOutcome, Runner } from "#runner/program.ts";
import { createProcessRunner, createTypeChecker } from "#runner/subprocess.ts";
import { ABORTED } from "#runner/supervise.ts";
import type { TypeChecker } from "#runner/type-checker.ts";
import type { LocalJournal } from "#system/undo/local-journal.ts";
import { Semaphore } from "./semaphore.ts";

/** Starting another costs less than a reply of the model, so a quiet server keeps none. */
const SPARE_MS = 10_000;

export class SharedResources {
  /** A session needs a permit from this to run programs. */
  readonly runners: Semaphore;
  /** Its holder alone may change the workspace. */
  readonly workspaceLock = new Semaphore(1);
  readonly #limits: Limits;
  readonly #spares: Runner[] = [];
  readonly #checkers = new Map<string, { checker: TypeChecker; users: Set<object> }>();
  #spareTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(runners: number, limits: Limits) {
    this.runners = new Semaphore(runners);
    this.#limits = limits;
  }

  /** One for each session. `notice` is told why it waits. */
  lease(notice: (text: string) => void): SessionLease {
    return new SessionLease(this, notice);
  }

  lendRunner(): Runner {
    return this.#spares.pop() ?? createProcessRunner(this.#limits);
  }

  /** Each program gets a new context, so nothing of one session stays in the runner for the next. */
  takeBack(runner: Runner): void {
    this.#spares.push(runner);
    // The permit of the program that ended is not given up yet.
    while (this.#spares.length > Math.max(0, this.runners.free + 1)) this.#spares.shift()?.close();
    clearTimeout(this.#spareTimer);
    this.#spareTimer = setTimeout(() => this.#dropSpares(), SPARE_MS).unref();
  }

  warm(): void {
    if (this.#spares.length > 0 || this.runners.free <= 0) return;
    const runner = this.lendRunner();
    runner.warm();
    this.takeBack(runner);
  }

  /** Its process ends when the last session that uses this SDK has closed it. */
  checker(sdk: string): TypeChecker {
    const shared = this.#checkers.get(sdk) ?? { checker: createTypeChecker(sdk), users: new Set() };
    this.#checkers.set(sdk, shared);
    const lent: TypeChecker = {
      ...shared.checker,
      close: () => {
        if (!shared.users.delete(lent) || shared.users.size > 0) return;
        shared.checker.close();
        this.#checkers.delete(sdk);
      },
    };
    shared.users.add(lent);
    return lent;
  }

  close(): void {
    clearTimeout(this.#spareTimer);
    this.#dropSpares();
  }

  #dropSpares(): void {
    for (const runner of this.#spares.splice(0)) runner.close();
  }
}

/** A shorter wait gets no notice. */
const NOTICE_MS = 2000;
const FOR_WORKSPACE = "Waiting for another session to finish changing the workspace.";
const FOR_RUNNER = "Waiting for a free program runner. Other sessions are using them all.";

/**
 * One session's use of the shared resources. Its subagents use its runner permit and its hold on the workspace lock.
 * Two rules prevent a deadlock between sessions: the holder of the lock never waits for a runner permit,
 * and a session that waits for the user holds neither.
 */
class SessionLease implements WorkspaceLock {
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

  /** Wraps `approver` so that other sessions can work while a question waits. */
  yielding(approver: Approver, journal: LocalJournal): Approver {
    return {
      approve: (request, signal) => journal.aside(() => this.#aside(() => approver.approve(request, signal), signal)),
      answer: (question, options, signal) =>
        journal.aside(() => this.#aside(() => approver.answer(question, options, signal), signal)),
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
