// Sessions as a page holds them. The server gives this over HTTP; the standalone app gives it in the browser.

import type { Approval, ApprovalRequest } from "#agent/dispatch/approver.ts";
import type { ApprovalMode } from "#guards/mode.ts";
import type { Decision, Verdict } from "#guards/verdict.ts";
import type { SessionSummary } from "#log/stored-sessions.ts";
import type { UndoResult } from "#system/undo/undo.ts";
import type { CommandListing, CommandResult } from "../commands/result.ts";
import type { ConversationEvent, Draft, Status } from "../conversation.ts";

export interface SessionListing extends SessionSummary {
  busy: boolean;
  /** An approval or a question waits for the user. */
  asking: boolean;
}

export interface SessionChange {
  title?: string;
  approval?: ApprovalMode;
  planning?: boolean;
  /** Another check for the goal, or null for none. */
  check?: string | null;
}

/** What a method rejects with names the cause and the cure. */
export interface Backend {
  /** Newest first. */
  listSessions(): Promise<SessionListing[]>;
  /** Gives its id. */
  createSession(): Promise<string>;
  deleteSession(id: string): Promise<void>;
  changeSession(id: string, change: SessionChange): Promise<void>;
  /**
   * `listener` hears `opened`, then `status` and the prompts that wait, then all that happens until `signal` aborts.
   * A later `opened` replaces everything heard before it. Rejects when the session cannot be opened.
   */
  follow(id: string, listener: (event: RemoteEvent) => void, signal: AbortSignal): Promise<void>;

  /** Resolves once the message is taken. It waits its turn when the session is busy. */
  send(id: string, draft: Draft): Promise<void>;
  steer(id: string, text: string): Promise<void>;
  /** Gives back the messages that were waiting. */
  cancel(id: string): Promise<Draft[]>;
  approve(id: string, prompt: string, approval: Approval): Promise<void>;
  answer(id: string, prompt: string, text: string): Promise<void>;
  /** Paths are relative to the workspace. With `turn`, nothing is done unless that is still `status.undoTurn`. */
  undo(id: string, force?: boolean, turn?: number): Promise<UndoResult>;
  redo(id: string, force?: boolean, turn?: number): Promise<UndoResult>;
  listCommands(id: string): Promise<CommandListing[]>;
  /** A command that is wrong, or fails, resolves to a result of the type error. */
  runCommand(id: string, line: string): Promise<CommandResult>;

  /** Judges a call under a policy that is not in force. Nothing runs. */
  tryPolicy(request: TrialRequest): Promise<Trial>;
}

export type Prompt =
  | ({ type: "approval"; id: string } & ApprovalRequest)
  | { type: "question"; id: string; question: string; options: readonly string[] };

/** `answered` also ends a prompt that was cancelled, or that another client answered. */
export type PromptEvent = Prompt | { type: "answered"; id: string };

/** A conversation's events for a client that cannot call back: the status and the prompts travel as data. */
export type RemoteEvent =
  | Exclude<ConversationEvent, { type: "opened" | "status" }>
  /** The history so far, a running turn's included. */
  | { type: "opened"; past: RemoteEvent[] }
  | { type: "status"; status: Status }
  | PromptEvent;

/** What the policy playground asks. */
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
