import { ATOMIC, type AtomicStep } from "#runner/program.ts";
import type { Runtime } from "../port.ts";

/** What is left of a failed `work` is waited for this long, and a timer of its own only if it is this short. */
const PENDING_WORK_MS = 5000;
const SHORT_TIMER_MS = 250;
const STILL_RUNNING =
  "Note: part of a failed atomic was still waiting when it was undone. What it changes later stays.";

/** The program itself, or one `atomic`. */
interface Level {
  /** Settles when the last atomic started at this level has ended. */
  last: Promise<unknown>;
}

export default function install(runtime: Runtime): void {
  const program: Level = { last: Promise.resolve() };
  /** The atomics whose `work` is running, outermost first. */
  const working: Level[] = [];
  const step = (name: AtomicStep) => runtime.issue(ATOMIC, name);

  async function atomic(work: unknown): Promise<unknown> {
    if (typeof work !== "function") throw new TypeError("atomic takes a function: atomic(async () => { ... }).");
    const level = working.at(-1) ?? program;
    const before = level.last;
    const ended = Promise.withResolvers<void>();
    level.last = ended.promise;
    try {
      await before;
      return await runBlock(() => work());
    } finally {
      ended.resolve();
    }
  }

  async function runBlock(work: () => unknown): Promise<unknown> {
    await step("begin");
    const since = runtime.now();
    const level: Level = { last: Promise.resolve() };
    working.push(level);
    let value: unknown;
    try {
      value = await work();
    } catch (error) {
      await nested(level);
      await pendingWork(since);
      await leave(level, "undo");
      throw error;
    }
    await leave(level, "keep");
    return value;
  }

  async function nested(level: Level): Promise<void> {
    let seen: Promise<unknown>;
    do {
      seen = level.last;
      await seen;
    } while (seen !== level.last);
  }

  async function leave(level: Level, ending: AtomicStep): Promise<void> {
    await nested(level);
    working.splice(working.indexOf(level), 1);
    await step(ending);
  }

  /** Lets the other branches of a failed `Promise.all` run out, so that the undo covers what they write. */
  function pendingWork(since: number): Promise<void> {
    const deadline = runtime.now() + PENDING_WORK_MS;
    const { promise, resolve } = Promise.withResolvers<void>();
    const outer = runtime.onIdle;
    runtime.onIdle = () => {
      const waits = runtime.timers?.waits(since) ?? [];
      const busy = runtime.anyCallOpen() || waits.some((ms) => ms <= SHORT_TIMER_MS);
      if (busy && runtime.now() < deadline) return false;
      if (busy || waits.length > 0) runtime.print(STILL_RUNNING);
      runtime.onIdle = outer;
      resolve();
      return true;
    };
    return promise;
  }

  // The `then` gives a promise that is watched, so that the failure of an un-awaited atomic shows.
  Object.assign(globalThis, { atomic: (work: unknown) => atomic(work).then() });
}
