// What the rest of the product knows of the sandbox. Nothing here depends on how or where programs run.
import type { ErrorCode } from "#text/error-codes.ts";

export interface Limits {
  /** Seconds of the program's own running time. Waiting for a tool or a person does not count. */
  seconds: number;
  memoryMb: number;
  calls: number;
  /** For one value that crosses the boundary (arguments, a result, the return value), and for all that is printed. */
  valueMb: number;
}

export const DEFAULT_LIMITS: Limits = { seconds: 60, memoryMb: 256, calls: 100_000, valueMb: 64 };

export interface Program {
  /** TypeScript, as the model wrote it: the body of an async function. */
  code: string;
  /** The names under `tools`. */
  tools: readonly string[];
  inputs?: Readonly<Record<string, string>>;
  /** The JSON text of `state`, as the last program left it. */
  state?: string;
  /** The JSON text of the `[index, value]` pairs in `recovered`. */
  recovered?: string;
}

/**
 * `atomic` reaches the host as calls of this name, which no tool can have, with one of these as the argument.
 * They nest like brackets, and take their turn among the program's other calls.
 */
export const ATOMIC = "#atomic";
export type AtomicStep = "begin" | "keep" | "undo";

/** The host answers `run_script` with the compiled script under this key, for the calling program to run. */
export const SCRIPT = "#script";

/** A call's failure. The program sees it as a `ToolError`. */
export interface CallFailure {
  code: "denied" | "invalid" | "failed";
  message: string;
  rule?: string;
}

export type CallOutcome = { ok: true; value: unknown } | { ok: false; failure: CallFailure };

/** The program's only ways out. */
export interface ProgramHost {
  /** Called in the order the program issued its calls. Never throws or rejects. */
  call(tool: string, args: unknown): CallOutcome | Promise<CallOutcome>;
  /** One `console.log`, a text for each argument. `data` has those that hold a command's result or grep's matches. */
  print(values: string[], data?: unknown[]): void;
}

export interface ProgramError {
  kind: "syntax" | "type" | "runtime" | "denied" | "tool" | "timeout" | "memory" | "aborted";
  message: string;
  /** Which limit it ran past. */
  code?: ErrorCode;
  /** From 1, in the code as it was written. */
  line?: number;
}

export type ProgramOutcome = ({ ok: true; value: unknown } | { ok: false; error: ProgramError }) & {
  /** The JSON text of `state`, if the program changed it. */
  state?: string;
};

/** Runs one program at a time. After any failure, the next one runs. */
export interface Runner {
  /** Gets ready in the background, so that the next `run` starts at once. */
  warm(): void;
  /** Never rejects. A failed program may leave calls of the host still running: ending those is the caller's job. */
  run(program: Program, host: ProgramHost, signal: AbortSignal): Promise<ProgramOutcome>;
  close(): void;
}
