// How a call ended, for the program and for the log.
import { messageOf } from "#guards/errors.ts";
import type { Verdict } from "#guards/verdict.ts";
import { type CallRecord, type CallTrace, millisecondsSince } from "#log/entry.ts";
import type { CallOutcome } from "#runner/program.ts";

export interface Ending {
  verdict: Verdict;
  outcome: CallOutcome;
  /** Absent when the call never reached the guards. */
  trace?: CallTrace;
  exitCode?: number;
  connections?: CallRecord["connections"];
}

/** Thrown when something is refused after its call has started. */
export class Refusal extends Error {
  constructor(readonly verdict: Verdict) {
    super(verdict.reason);
  }
}

export const CANCELLED: CallOutcome = { ok: false, failure: { code: "failed", message: "The program was stopped." } };

export function invalid(error: unknown): Ending {
  const message = messageOf(error);
  const verdict: Verdict = { decision: "deny", rule: "arguments", reason: message };
  return { verdict, outcome: { ok: false, failure: { code: "invalid", message } } };
}

export function refused(verdict: Verdict): Ending {
  return { verdict, outcome: { ok: false, failure: { code: "denied", message: verdict.reason, rule: verdict.rule } } };
}

/** For work that `verdict` allowed, and that threw. */
export function failed(verdict: Verdict, error: unknown): Ending {
  if (error instanceof Refusal) return refused(error.verdict);
  return { verdict, outcome: { ok: false, failure: { code: "failed", message: messageOf(error) } } };
}

export function recordOf(
  call: Pick<CallRecord, "program" | "tool" | "args">,
  { verdict, outcome, exitCode, connections }: Ending,
  began: number,
): CallRecord {
  const allowed = verdict.decision === "allow";
  return {
    type: "call",
    ...call,
    decision: allowed ? "allow" : "deny",
    rule: verdict.rule,
    reason: verdict.reason,
    origin: verdict.origin,
    ok: outcome.ok,
    error: allowed && !outcome.ok ? outcome.failure.message : undefined,
    exitCode,
    connections,
    ms: millisecondsSince(began),
  };
}
