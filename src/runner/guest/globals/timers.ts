import type { Runtime } from "../port.ts";

/** How long a program that has returned still waits for its timeouts, one after another. */
const GRACE_MS = 250;
const MAX_DELAY_MS = 2 ** 31 - 1;

interface Timer {
  id: number;
  run(): void;
  setAt: number;
  due: number;
  /** The delay of an interval. */
  every?: number;
  /** How much of `GRACE_MS` is used once it has run. */
  grace: number;
  /** It was pending all through a `Promise.race`, so it is most likely that race's time-out. */
  lost?: boolean;
}

export default function install(runtime: Runtime): void {
  const { now, print, show } = runtime;
  const origin = now();
  /** In the order they are due. */
  const queue: Timer[] = [];
  let lastId = 0;
  let returned = false;
  let graceUsed = 0;
  let dropped = 0;
  /** Only timers due by this time run before the next answers from the host are read, so that timers cannot starve calls. */
  let turn: number | undefined;

  function enqueue(timer: Timer): void {
    if (!returned || (timer.every === undefined && timer.grace <= GRACE_MS)) {
      queue.splice(queue.findLastIndex((other) => other.due <= timer.due) + 1, 0, timer);
    } else if (!timer.lost) dropped++;
  }

  function set(callback: unknown, delay: unknown, args: unknown[], repeats: boolean): number {
    if (typeof callback !== "function") {
      throw new TypeError("A timer takes a function. To wait: await new Promise((done) => setTimeout(done, ms)).");
    }
    const ms = Math.min(Math.max(Number(delay) || 0, 1), MAX_DELAY_MS);
    const setAt = now();
    const every = repeats ? ms : undefined;
    enqueue({ id: ++lastId, run: () => callback(...args), setAt, due: setAt + ms, every, grace: graceUsed + ms });
    return lastId;
  }

  function clear(id: unknown): void {
    const index = queue.findIndex((timer) => timer.id === id);
    if (index >= 0) queue.splice(index, 1);
  }

  const nativeRace = Promise.race;
  function race(this: unknown, entrants: unknown[]): Promise<unknown> {
    const result = nativeRace.call(this, entrants);
    const newest = lastId;
    return result.finally(() => {
      for (const timer of queue) if (timer.id <= newest && !timer.every) timer.lost = true;
    });
  }

  function waits(since: number): number[] {
    const awaited = queue.filter((timer) => !timer.lost || timer.due - now() <= GRACE_MS);
    return awaited.filter((timer) => !timer.every && timer.setAt >= since).map((timer) => timer.due - now());
  }

  function beginGrace(): void {
    returned = true;
    for (const timer of queue.splice(0)) enqueue({ ...timer, grace: timer.due - now() });
  }

  function fire(hasReturned: boolean): boolean {
    if (hasReturned && !returned) beginGrace();
    const [timer] = queue;
    if (!timer) return false;
    turn ??= now();
    if (timer.due > turn) return false;
    queue.shift();
    if (returned) graceUsed = Math.max(graceUsed, timer.grace);
    if (timer.every !== undefined) enqueue({ ...timer, due: now() + timer.every });
    try {
      timer.run();
    } catch (error) {
      if (returned) print(`Note: a timer threw after the program had returned: ${show(error)}`);
      else runtime.fail(error);
    }
    return true;
  }

  runtime.timers = {
    fire,
    alarm() {
      turn = undefined;
      return queue[0] ? `{"type":"alarm","ms":${Math.max(Math.ceil(queue[0].due - now()), 0)}}\n` : "";
    },
    waits,
    end() {
      if (dropped > 0) print(`Note: ${dropped} timer(s) still pending at the program's end did not run.`);
    },
  };
  Object.assign(Promise, { race });
  Object.assign(globalThis, {
    setTimeout: (callback: unknown, ms: unknown, ...args: unknown[]) => set(callback, ms, args, false),
    setInterval: (callback: unknown, ms: unknown, ...args: unknown[]) => set(callback, ms, args, true),
    setImmediate: (callback: unknown, ...args: unknown[]) => set(callback, 0, args, false),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
    queueMicrotask: (callback: () => void) => void Promise.resolve().then(() => callback()),
    performance: { now: () => now() - origin, timeOrigin: Date.now() },
  });
}
