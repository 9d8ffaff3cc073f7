// A conversation's events for a client that cannot call back: the status and the prompts travel as data.

import type { ApprovalRequest } from "#agent/dispatch/approver.ts";
import type { ConversationEvent, Status } from "../conversation.ts";

export type Prompt =
  | ({ type: "approval"; id: string } & ApprovalRequest)
  | { type: "question"; id: string; question: string; options: readonly string[] };

/** `answered` also ends a prompt that was cancelled, or that another client answered. */
export type PromptEvent = Prompt | { type: "answered"; id: string };

export type RemoteEvent =
  | Exclude<ConversationEvent, { type: "opened" | "status" }>
  /** The history so far, a running turn's included. */
  | { type: "opened"; past: RemoteEvent[] }
  | { type: "status"; status: Status }
  | PromptEvent;
