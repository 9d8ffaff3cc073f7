import type { Answer } from "#guards/policy/answers.ts";
import type { FileDiff } from "#system/files/file-diff.ts";

export interface ApprovalRequest {
  tool: string;
  args: unknown;
  /** The role of the subagent that asks. */
  agent?: string;
  /**
   * To make the call; to run its command again outside the sandbox that blocked it; to write staged changes; to let its
   * command connect; to run it again inside with what was blocked allowed; or to let commands load a hidden file.
   */
  kind: "call" | "rerun" | "changes" | "connection" | "grant" | "load";
  /** With `changes`: all of them, a file at a time. */
  diffs?: readonly FileDiff[];
  /** Why it is asked, a sentence each. */
  reasons: readonly string[];
  /** With `call`: the rule that asks, and where it came from. */
  rule?: string;
  origin?: string;
  /** What an "always" would save. One that would not settle this question, or would permit too much, is absent. */
  always: { tool?: readonly Answer[]; prefix?: readonly Answer[] };
}

export type Approval = ({ answer: "once" | "tool" | "prefix" } | { answer: "no"; note?: string }) & {
  /** The plugin that answered in the user's place. */
  plugin?: string;
};

/** The user, as a front end presents them. Both methods reject when `signal` aborts. */
export interface Approver {
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval>;
  answer(question: string, options: readonly string[], signal: AbortSignal): Promise<string>;
}
