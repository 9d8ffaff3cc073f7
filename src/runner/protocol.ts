// What a runner and its parent say to each other, one JSON value a line, in lock step: the parent sends a `Start`,
// and after that a list of `Answer`s only when the runner has said `idle`.
import type { CallFailure, Limits, Program, ProgramError } from "./program.ts";

/** The name that the program has in stack traces. */
export const PROGRAM_FILE = "program.ts";

export const MB = 1024 * 1024;

export interface Start {
  program: Program;
  limits: Limits;
}

export type Answer = { id: number; ok: true; value?: unknown } | { id: number; ok: false; failure: CallFailure };

export type LimitName = "time" | "memory" | "calls" | "arguments" | "result" | "return" | "output";

export type Report =
  | { type: "started" }
  | { type: "print"; values: string[]; data?: string }
  | { type: "call"; id: number; tool: string; args?: unknown }
  /** Comes before `idle`: the parent is to speak within `ms`, with an empty list if it has no answers. */
  | { type: "alarm"; ms: number }
  /** Comes before the program's end, if it changed `state`. */
  | { type: "state"; json: string }
  /** The program waits for answers, having run for `ms` since the parent last spoke. */
  | { type: "idle"; ms: number }
  | { type: "returned"; value?: unknown }
  | { type: "failed"; kind: ProgramError["kind"]; message: string; line?: number; stack?: string }
  /** After either of these the parent must end the runner, as the program may still be running. */
  | { type: "limit"; limit: LimitName; stack?: string }
  | { type: "broken"; message: string };
