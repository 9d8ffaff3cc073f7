// The one stream that every front end shows. `--json` prints it as it is, so fields are added, never changed.

import type { CallProgress, CallRecord, TurnStatus, Usage } from "#log/entry.ts";
import type { Goal, PlanChange } from "#log/plan.ts";
import type { Cost, UsageSum } from "#log/usage.ts";
import type { Piece } from "#model/providers/provider.ts";
import type { ProgramError } from "#runner/program.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { SandboxServer } from "#system/process/connections.ts";
import type { CheckResult } from "./dispatch/proof.ts";

export type CallEvent = CallRecord & Pick<CallProgress, "staged">;

export interface ResultEvent {
  type: "result";
  program: string;
  ok: boolean;
  value?: unknown;
  /** What it printed. */
  output: string;
  changed: string[];
  error?: ProgramError;
  ms: number;
}

/** The net diff of a program so far. Each takes the place of the last, and the final one comes before the result. */
export interface ChangesEvent {
  type: "changes";
  program: string;
  diffs: FileDiff[];
  /** How many more files changed than `diffs` holds. */
  unlisted: number;
}

/** A command has been allowed, and starts. Its `call` follows once it is over. */
export interface RunningEvent extends Pick<CallRecord, "program" | "tool" | "args"> {
  type: "running";
}

/** Its `cost` is the whole turn's, with summaries and subagents. */
export interface DoneEvent extends Cost {
  type: "done";
  status: TurnStatus;
  /** The model's answer. */
  text: string;
  goal: Goal | null;
  /** Over the whole turn. */
  changed: string[];
  /** The last check that the turn ran. */
  check?: CheckResult;
  /** The checks that the model replaced with another in this turn, while they were unmet. */
  replacedChecks?: string[];
  /** What the user is offered: to go on after a limit or a circle, or to build the plan. */
  offer?: "continue" | "build";
  /** With the status `error`: the cause and the cure. */
  error?: string;
  /** With the status `error`: the limit that ended the turn, on its steps or on the length of a reply. */
  limit?: "steps" | "output";
}

/** A subagent has started or ended. */
export interface SubagentEvent {
  type: "subagent";
  /** Its number in the session, which is also that of its transcript. */
  id: number;
  /** Its role's name. */
  agent: string;
  description: string;
  status: "running" | "ok" | "error" | "interrupted";
  /** With the status `error`: the cause and the cure. */
  error?: string;
}

/** Where a subagent in a private copy stands. Each field holds until a later event gives it again. */
export interface AttemptEvent extends Partial<Pick<ChangesEvent, "diffs" | "unlisted">> {
  type: "attempt";
  /** The subagent's number. */
  id: number;
  /** `failed` is said of its check. `unchecked`: it had none, or ended before it. */
  state: "working" | "checking" | "proven" | "failed" | "unchecked" | "merged";
  /** Once it has ended: of all its requests. */
  usage?: UsageSum;
}

export type AgentEvent =
  | { type: "session"; id: string }
  | { type: "request"; provider: string; model: string; purpose?: "compaction" }
  /** The text and reasoning since the last `request` or `retry` are void. */
  | Extract<Piece, { type: "retry" }>
  /** In tokens, estimated. */
  | { type: "compaction"; before: number; after: number }
  | { type: "text" | "reasoning"; text: string }
  | { type: "program"; id: string; code: string; description: string }
  | CallEvent
  | RunningEvent
  | ChangesEvent
  /** A running command's output. In a replay, `skippedLines` says that output before it was not kept. */
  | { type: "progress"; program: string; text: string; skippedLines?: number }
  | ResultEvent
  /** The host starts the goal's check. Its call follows, under the program id "check". */
  | { type: "check"; command: string }
  /** Something to know, which ends nothing. With `program`, the model is told it too. With `job`, that job has ended. */
  | { type: "notice"; text: string; program?: string; job?: string }
  /** All the ports that sandboxed commands now listen on. */
  | { type: "servers"; servers: SandboxServer[] }
  | PlanChange
  | SubagentEvent
  | AttemptEvent
  /** What a running subagent does. It is wrapped, so that no front end takes it for the parent's own. */
  | { type: "subagent_event"; id: number; agent: string; event: AgentEvent }
  /** A subagent's usage is not wrapped, and carries its number. */
  | ({ type: "usage"; subagent?: number } & Usage)
  | DoneEvent;

export type Emit = (event: AgentEvent) => void;
