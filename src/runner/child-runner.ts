// Runs programs in a child process, since only killing a process stops every program.
import type { Limits, Program, ProgramHost, ProgramOutcome, Runner } from "./program.ts";
import { ABORTED, broken, type Link, Supervisor } from "./supervise.ts";

export interface Child extends Link {
  alive(): boolean;
  /** Whether the child keeps this process from exiting. */
  hold(held: boolean): void;
}

export function createChildRunner(limits: Limits, spawnChild: (limits: Limits) => Child): Runner {
  let child: Child | undefined;
  let current: AbortController | undefined;

  function liveChild(): Child {
    if (!child?.alive()) child = spawnChild(limits);
    return child;
  }

  async function attempt(program: Program, host: ProgramHost, signal: AbortSignal) {
    const link = liveChild();
    const supervisor = new Supervisor(link, { program, limits }, host);
    link.hold(true);
    const outcome = await supervisor.run(signal);
    link.hold(false);
    return { outcome, started: supervisor.started };
  }

  async function run(program: Program, host: ProgramHost, signal: AbortSignal): Promise<ProgramOutcome> {
    if (signal.aborted) return { ok: false, error: ABORTED };
    if (current) return { ok: false, error: { kind: "runtime", message: "Another program is still running." } };
    const controller = new AbortController();
    const abort = () => controller.abort();
    signal.addEventListener("abort", abort);
    current = controller;
    try {
      const first = await attempt(program, host, controller.signal);
      if (first.started || controller.signal.aborted) return first.outcome;
      // The warm child had died unnoticed, so nothing has run yet.
      return (await attempt(program, host, controller.signal)).outcome;
    } catch (error) {
      return { ok: false, error: broken(String(error)) };
    } finally {
      signal.removeEventListener("abort", abort);
      current = undefined;
    }
  }

  return {
    run,
    warm() {
      try {
        liveChild();
      } catch {
        // `run` tries again, and reports the error.
      }
    },
    close() {
      current?.abort();
      child?.kill();
    },
  };
}
