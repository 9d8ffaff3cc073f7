// What a session gives to the tools for memory, skills, subagents and outside tools.
import type { Effect } from "#guards/effect.ts";
import type { Workspace } from "#system/files/workspace.ts";

/** What is remembered of one workspace, from session to session. */
export interface Memory {
  /** Everything, as own properties. */
  get(signal: AbortSignal): Promise<Record<string, string>>;
  set(key: string, value: string, signal: AbortSignal): Promise<void>;
  /** A key that is not there is no error. */
  delete(key: string, signal: AbortSignal): Promise<void>;
}

export interface Skill {
  name: string;
  /** One bounded line. */
  description: string;
  /** Absolute, with every link followed. */
  folder: string;
  /** The name of its SKILL.md, as it is spelled there. */
  main: string;
  /** Set for a workspace's skill, whose files the guards judge. */
  repository?: string;
  /** A link has led it above the workspace and out of every skills folder, so none of its files is given. */
  astray?: boolean;
  /** It is for the user to start, so the prompt does not name it. */
  manual: boolean;
}

export interface Scripts {
  /** Their part of the system prompt. */
  prompt: string;
  /** As it is on the disk now, and with its inputs' defaults. Throws on a wrong name or input. */
  open(name: string, inputs: Record<string, string>): { code: string; inputs: Record<string, string> };
}

export interface Skills {
  /** In the order of their names. */
  list: readonly Skill[];
  /** Their part of the system prompt. Empty when there are none. */
  prompt: string;
  /** A skill's instructions or, given `file`, one of its files. */
  read(name: string, file: string | undefined, guards: ReadGuards): string;
}

export interface Task {
  description: string;
  prompt: string;
  /** The role's name. */
  agent?: string;
  /** A JSON Schema for the result. */
  schema?: Record<string, unknown>;
  /** It works in a private copy of the workspace, which makes it an attempt. */
  isolate?: boolean;
  /** A command that the host runs in that copy, once the subagent has answered. */
  check?: string;
}

export interface AttemptResult {
  id: string;
  /** Null when the subagent failed or was stopped. */
  report: unknown;
  changed: string[];
  diff: string;
  /** The host saw the check pass. */
  proven: boolean;
  /** Why the subagent or the check failed. */
  failure?: string;
}

/** The call that starts a subagent. */
export interface TaskCaller extends Pick<ReadGuards, "mayRead"> {
  workspace: Workspace;
  signal: AbortSignal;
  notice(text: string): void;
}

export interface Subagents {
  /** Throws, saying why, when the task cannot be started as it is. */
  roleFor(task: Task): { name: string; readonly: boolean };
  /** Resolves to the subagent's report, or to the value that fits the task's schema. An attempt gives an `AttemptResult`. */
  run(task: Task, caller: TaskCaller): Promise<unknown>;
  readonly attempts: {
    /** Throws when there is no such attempt. */
    mergeEffects(id: string): Effect[];
    /** Gives the paths that changed. On a clash it throws, and changes nothing. */
    merge(id: string, workspace: Workspace): Promise<string[]>;
  };
}

/** Gives the declarations of the outside tools that best match. */
export type ToolSearch = (query: string) => string;

export interface ReadGuards {
  /** Whether the guards would let this path be read unasked. Walkers leave out what they would not. */
  mayRead(path: string, folder?: boolean): boolean;
  /** Reports a file whose content the call gives back, beyond the paths it declared. */
  didRead(path: string): void;
}
