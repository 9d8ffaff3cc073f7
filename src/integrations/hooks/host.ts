// What every host's hooks have in common. Each file in hosts/ translates one host to and from this.

import type { GuardChain } from "#guards/chain.ts";
import type { Folders } from "#guards/config/folders.ts";
import type { Fields } from "#guards/fields.ts";
import type { Decision } from "#guards/verdict.ts";
import type { Decided } from "#log/trail.ts";
import type { Environment } from "#system/process/environment.ts";
import type { ToolUse } from "./event.ts";
import type { SessionState } from "./session-state.ts";
import type { HostTool } from "./tools.ts";

export type EventKind = "start" | "prompt" | "before" | "after" | "stop";

export interface Reply {
  decision: Decision;
  reason: string;
}

/** Every event that is understood, whether or not it is subscribed to. */
export function knownEvents({ events, otherEvents, promptEvent }: Host): Map<string, EventKind> {
  return new Map([...Object.entries({ ...events, ...otherEvents }), [promptEvent, "prompt"]]);
}

/** Patterns of a policy. A relative one starts at the host's folder for the user. */
export interface OwnPaths {
  read: readonly string[];
  write: readonly string[];
}

export interface Host {
  name: string;
  /** Its settings folder, in the workspace or the home folder, and the file there that holds its hooks. */
  folder: string;
  file: string;
  /** Other files in that folder that can switch hooks off. */
  otherFiles?: readonly string[];
  /** The user's settings folder, if a variable moves it. */
  movedFolder?(env: Environment): string | undefined;
  /** The file of hooks that an administrator sets for every user. */
  managed(env: Environment): Record<"linux" | "darwin" | "win32", string>;
  /** Its plans, memory, skills and saved outputs, which lie outside the workspace. */
  own: OwnPaths;
  /** The events that `guard install` subscribes to. */
  events: Readonly<Record<string, EventKind>>;
  /** The event for a new prompt. Only `--sandbox` subscribes to it, to tell the turns apart for undo. */
  promptEvent: string;
  /** Events that are understood when someone subscribes to them by hand. */
  otherEvents?: Readonly<Record<string, EventKind>>;
  /** What is left to do after `guard install`. */
  nextStep: string;
  /** The top-level fields that its settings file must have. */
  required?: Fields;
  /** One item of an event's list in the settings. With `blocks`, any failure of the command must stop the call. */
  entry(command: string, seconds: number, blocks: boolean): Fields;
  tools: Readonly<Record<string, HostTool>>;
  /** Every path that the host may take a tool's argument to mean, if that is not always the path as written. */
  readings?(path: string, cwd: string): string[];
  /** The folder that an event is about, if that is not its `cwd`. */
  folderOf?(event: Fields): string | undefined;
  /** Its model can type into a running command, and no event tells of that. */
  typesUnseen?: true;
  toolUse(event: Fields): ToolUse;
  /** Whether a finished command is known to have exited 0. */
  succeeded(event: Fields): boolean | Promise<boolean>;
  canAsk(event: Fields): boolean;
  /** What to print for a verdict. Undefined is silence. */
  verdict(reply: Reply, event: Fields): Fields | undefined;
  /** What to print to run a call with another input. Absent for a host that is not known to obey that. */
  rewritten?(input: Fields, reply: Reply | undefined): Fields;
  /** What is left to do after `guard install --sandbox`. */
  sandboxStep?: string;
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
  env: Environment;
  state: SessionState;
  /** Set under `--sandbox`. `flags` choose the same policy in another process. */
  sandbox?: { flags(): string[] };
  /** Reads the policy. Not every event needs it. */
  chain(): Promise<GuardChain>;
  audit(entry: Decided): Promise<void>;
}
