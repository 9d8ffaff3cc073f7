import type { ResolvedEffect } from "./effect.ts";
import type { Verdict } from "./verdict.ts";

/** A call as a guard sees it. */
export interface GuardedCall {
  tool: string;
  args: unknown;
  effects: readonly ResolvedEffect[];
  /** Whether it writes, or runs a command that is not read-only. */
  changes: boolean;
  state: GuardState;
}

/** Gives a verdict, or nothing. It can tighten, never loosen; one that throws denies. */
export type Guard = (call: GuardedCall) => Verdict | undefined;

export type GoalPhase = "active" | "paused" | "blocked" | "complete";

export interface Todo {
  content: string;
  status: "pending" | "in_progress" | "completed";
}

/** What the guards know of the session. A missing `goal` or `todos` means that the host has no such service. */
export interface GuardState {
  goal?: { phase: GoalPhase; check?: string; checkBy?: "user" | "model" } | null;
  todos?: readonly Todo[];
  agent?: "root" | "sub";
  /** Commands that have exited 0, with no file changed since. */
  passed?: readonly string[];
  /** Files that have been read. */
  read?: readonly string[];
  /** Tools that have been called. */
  called?: readonly string[];
  /** Files that the agent itself has made, as absolute paths. */
  made?: readonly string[];
}
