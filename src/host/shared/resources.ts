// What the sessions of one process share: the runners, the type checker, and the right to change the workspace.
import { createProcessRunner } from "../../sandbox/process-runner.ts";
import type { Limits, Runner } from "../../sandbox/program.ts";
import type { TypeChecker } from "../../sandbox/type-checker.ts";
import { createTypeChecker } from "../../sandbox/typecheck/local-checker.ts";
import { SessionLease } from "./lease.ts";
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
