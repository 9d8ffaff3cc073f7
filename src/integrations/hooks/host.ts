// What every host's hooks have in common. Each file in hosts/ translates one host to and from this.

import type { GuardChain } from "#guards/chain.ts";
import type { Folders } from "#guards/config/folders.ts";
import type { Fields } from "#guards/fields.ts";
import type { Decision } from "#guards/verdict.ts";
import type { AuditEntry } from "./audit.ts";
import type { ToolUse } from "./event.ts";
import type { SessionState } from "./session-state.ts";
import type { HostTool } from "./tools.ts";

export type EventKind = "start" | "before" | "after" | "stop";

export interface Reply {
  decision: Decision;
  reason: string;
}

export interface Host {
  name: string;
  /** The file that holds its hooks, from the workspace or the home folder. */
  settings: string;
  /** The variable that moves that file's folder for the user. */
  folderVariable?: string;
  /** The events that `guard install` subscribes to. */
  events: Readonly<Record<string, EventKind>>;
  /** Events that are understood when someone subscribes to them by hand. */
  otherEvents?: Readonly<Record<string, EventKind>>;
  /** What is left to do after `guard install`. */
  nextStep: string;
  /** The top-level fields that its settings file must have. */
  required?: Fields;
  /** One item of an event's list in the settings. */
  entry(command: string, seconds: number): Fields;
  tools: Readonly<Record<string, HostTool>>;
  /** How its model marks a todo in progress, if it has a tool for that. */
  todoTool?: string;
  toolUse(event: Fields): ToolUse;
  /** Whether a finished command is known to have exited 0. */
  succeeded(event: Fields): boolean | Promise<boolean>;
  canAsk(event: Fields): boolean;
  /** What to print for a verdict. Undefined is silence. */
  verdict(reply: Reply): Fields | undefined;
  /** What to print to send the model back to work. */
  sendBack(reason: string): Fields;
  /** What to print to tell the user something as the turn ends. */
  notice(text: string): Fields | undefined;
}

/** One event of one host, with all that is needed to answer it. */
export interface HookContext {
  host: Host;
  event: Fields;
  cwd: string;
  folders: Folders;
  state: SessionState;
  /** Reads the policy. Not every event needs it. */
  chain(): Promise<GuardChain>;
  audit(entry: Omit<AuditEntry, "time" | "host" | "session">): void;
}
