// What the policy playground asks, and what it is told.
import type { ApprovalMode } from "#guards/mode.ts";
import type { Decision, Verdict } from "#guards/verdict.ts";

export interface TrialRequest {
  /** The text of a policy file. It may extend built-in presets, and no files. */
  policy: string;
  /** As `guard check` takes it. */
  call: { tool: string; args?: unknown; state?: unknown };
  approval?: ApprovalMode;
}

/** One thing that the call would do. */
export interface TrialFinding extends Omit<Verdict, "decision"> {
  decision: Decision | "warn";
  /** "run", "read", "host" and the like. */
  action: string;
  subject: string;
}

export type Trial =
  | { verdict: Verdict; findings: TrialFinding[] }
  /** The policy or the call is wrong. */
  | { error: string; line?: number };
