// All that a conversation takes from the place where it runs: this machine, or a browser.
// What a platform cannot do is an absent member. What a method throws names the cause and the cure.

import type { NoteFiles } from "#agent/context/notes.ts";
import type { Approver } from "#agent/dispatch/approver.ts";
import type { WorkspaceLock } from "#agent/dispatch/context.ts";
import type { Emit } from "#agent/events.ts";
import type { AttemptResult, Memory } from "#agent/tools/services.ts";
import type { Services } from "#agent/tools/tool.ts";
import type { Endpoint, ProviderStatus } from "#config/connection.ts";
import type { GuardSettings } from "#config/locks.ts";
import type { Settings } from "#config/settings.ts";
import type { Tuning } from "#config/tuning.ts";
import type { Extensions } from "#extensions/extensions.ts";
import type { Folders } from "#guards/config/folders.ts";
import type { Effect } from "#guards/effect.ts";
import type { GuardEnvironment } from "#guards/machine.ts";
import type { Answer } from "#guards/policy/answers.ts";
import type { Policy, Scope } from "#guards/policy/policy.ts";
import type { GuardContext } from "#guards/rule-evaluation.ts";
import type { Entry } from "#log/entry.ts";
import type { LogStore } from "#log/log.ts";
import type { Marks } from "#log/marks.ts";
import type { Resume, SessionSummary } from "#log/stored-sessions.ts";
import type { Connection, Effort, Model } from "#model/providers/provider.ts";
import type { Runner } from "#runner/program.ts";
import type { TypeChecker } from "#runner/type-checker.ts";
import type { CopyChange, PrivateCopy } from "#system/copy/copy.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { Workspace } from "#system/files/workspace.ts";
import type { SandboxKind } from "#system/process/confinement.ts";
import type { SandboxServer } from "#system/process/connections.ts";
import type { Environment } from "#system/process/environment.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import type { UndoResult } from "#system/undo/undo.ts";
import type { Hints } from "#text/error-codes.ts";

/** Each conversation is given one of its own, and closes it. */
export interface Platform {
  /** Absolute. */
  readonly workspace: string;
  /** What the conversation starts with. */
  readonly settings: SessionSettings;
  /** Kept out of logs and commands. The list grows as keys come into use, and never shrinks. */
  readonly secrets: readonly string[];
  readonly sessions: SessionStore;
  readonly files: Files;
  readonly models: Models;
  readonly policies: Policies;
  /** The built-in tools that can work here. */
  readonly tools: readonly string[];
  readonly memory: Memory;
  /** What follows the message of an error that has a code. */
  readonly hints: Hints;
  /** Absent where no command can run. */
  readonly commands?: Commands;
  /** Plugins, MCP servers, skills and roles. */
  readonly extensions?: Extensions;
  /** Where the settings came from. Absent where there are no configuration files. */
  readonly configuration?: Configuration;
  /** What the model is told of where it works. It is read before every turn, so it must be quick. */
  surroundings?(): Surroundings;
  /** The AGENTS.md files. `settings` gives those in force at the moment. */
  noteFiles(settings: () => SessionSettings, emit: Emit): NoteFiles;
  /** Loads what a session needs only once a program runs. */
  runtime(request: RuntimeRequest): Promise<Runtime>;
  /** Gives the function that a session's events pass through, on their way to `emit`. */
  observe?(emit: Emit, settings: () => SessionSettings): Emit;
  /** `notice` hears what the user should know, and belongs to no turn, beginning with what was said so far. */
  onNotice?(notice: (text: string) => void): void;
  /** Synchronous, so that it can run as the process exits. */
  close?(): void;
}

export interface Surroundings {
  /** Such as "shell bash". */
  facts: string[];
  /** A line on the files that git sees as changed. */
  changes(): string | undefined;
}

export interface Configuration {
  folders: Folders;
  env: Environment;
  /** settings.json, as it was at the start. */
  settings: Settings;
  extensions: Extensions;
}

/** What the user can change while a session is open. */
export interface SessionSettings extends LoadedPolicy {
  /** The presets that the user named. With none, the policy files choose. */
  presets: readonly string[];
  guards: GuardSettings;
  tuning: Tuning;
}

export interface LoadedPolicy {
  /** Far to near. */
  scopes: readonly Scope[];
  /** Files of the workspace that would loosen something, and are not trusted as they stand. */
  untrusted: readonly string[];
}

export interface SessionStore {
  newId(): string;
  /** Newest first, with those in which nothing was said. */
  list(): Promise<SessionSummary[]>;
  /** The full id of the one session whose id starts so. For "last", undefined when nothing was ever said here. */
  find(resume: Resume): Promise<string | undefined>;
  create(id: string): StoredLog;
  /** Takes a full id. Rejects when the session is in use. */
  open(id: string): Promise<StoredLog>;
  /** Close it first. Where it can, it is done by the time it returns, so that it can run as the process exits. */
  delete(id: string): Promise<void> | void;
  /** Copies the session up to the end of `turn`, or all of it. Gives the copy's id. */
  fork?(id: string, turn?: number): string;
  /** Writes the session as Markdown, by default to a new file, and gives the path. */
  exportTo?(id: string, file?: string, force?: boolean): string;
}

/** An open log. Whoever opened it closes `store`. */
export interface StoredLog {
  readonly id: string;
  readonly store: LogStore;
  /** What it held when it was opened. */
  readonly past: readonly Entry[];
  /** The presets that this user is known to have chosen for it. */
  readonly presets?: readonly string[];
  /** Which entries this user's own runs wrote. Absent where nobody else can write a log, so all of it is believed. */
  readonly marks?: Marks;
  /** All that it holds now. */
  entries(): Entry[];
  /** Where `store.flush` only begins to write: resolves once every entry is stored. */
  save?(): Promise<void>;
  /** The log of the session's next subagent. */
  subagentLog?(): LogStore & { id: number };
}

export interface UndoRequest {
  session: string;
  /** Goes over files that were edited since. */
  force?: boolean;
  signal: AbortSignal;
}

export interface DiffRequest {
  session: string;
  /** Only the last turn that changed something. Undone turns never count. */
  lastTurn: boolean;
  /** Takes an absolute path. */
  includes(path: string): boolean;
}

export interface Files {
  /** Takes back the session's last turn that changed something. Paths are absolute. */
  undo(request: UndoRequest): Promise<UndoResult>;
  /** Takes back its last undo. */
  redo(request: UndoRequest): Promise<UndoResult>;
  /** Takes back what it has changed from the time `since` on, as a turn that can be undone. */
  rewind(request: UndoRequest & { since: number; label: string }): Promise<UndoResult>;
  /** From the undo history, so a commit makes no difference. Paths are absolute. */
  diffs(request: DiffRequest): Promise<FileDiff[]>;
  /** Those that are not ignored, relative to the workspace and sorted. */
  names?(signal: AbortSignal): Promise<readonly string[]>;
  /** What is not committed, under one path or all. Paths are absolute. The repository's config executes nothing. */
  gitDiffs?(path?: string): Promise<FileDiff[]>;
}

export interface Models {
  /** Cheap: it is read for every status. The names are empty while none is chosen. */
  current(): { provider: string; model: string; effort: Effort; contextWindow?: number; serverWindow?: number };
  /** For each turn. `current` may differ afterwards. Rejects when there is no model or no key. */
  connect(tuning: Tuning): Promise<Model>;
  /** Absent where the model is chosen outside the conversation. */
  readonly choice?: ModelChoice;
}

/** A change holds from the next turn, and is remembered. A setter throws, with the choices, on an unknown word. */
export interface ModelChoice {
  /** It holds the key. */
  readonly connection: Connection;
  /** Every provider, and whether it has a key. */
  listProviders(): ProviderStatus[];
  /** Where a provider (by default this one) is reached. */
  endpoint(provider?: string): Endpoint;
  /** The models that the provider's API names. */
  listModels(signal: AbortSignal): Promise<string[]>;
  /** With its saved key and last model. Throws when it has no key. */
  setProvider(name: string): void;
  setConnection(connection: Connection): void;
  setModel(name: string): void;
  setEffort(effort: string): void;
}

export interface Policies {
  /** Reads every policy again, under these presets. */
  load(presets: readonly string[]): Promise<LoadedPolicy>;
  /** Asked before each turn, since the user edits the policy outside the conversation. If so, it is loaded again. */
  hasChanged?(inForce: LoadedPolicy): boolean;
  /** The command line named presets, which then come before those of a stored session. */
  readonly presetsAreGiven?: boolean;
  /** The presets beside the built-in ones. */
  ownPresets?(): Promise<PresetListing[]>;
  /** Makes it the mode of later conversations. Absent where one conversation does not choose for the others. */
  rememberMode?(mode: "ask" | "auto"): void;
  /** The "always" answers of this workspace. Absent where they last only as long as their session. */
  readonly answers?: {
    list(): { answer: Answer; trusted: boolean }[];
    save(answers: readonly Answer[]): void;
    forget(): void;
  };
}

export interface PresetListing {
  name: string;
  title?: Policy["title"];
  /** Absent for a built-in one. */
  file?: string;
  trusted: boolean;
}

export interface Commands {
  /** What the model is told of the shell, where that is not the usual one. */
  shellNote(): string | undefined;
  /** The OS sandbox that commands would get. It runs a process and waits for it, so keep it off start-up. */
  findSandbox(wanted: GuardSettings["sandbox"]): Promise<SandboxKind | "none">;
  /** Lines that say which sandbox is in force, what it does not cover, and which work on this machine. */
  sandboxReport(settings: SessionSettings): Promise<string[]>;
}

export interface RuntimeRequest {
  stored: StoredLog;
  /** Those in force at the moment. */
  settings(): SessionSettings;
  notice(text: string): void;
  onServers(servers: SandboxServer[]): void;
}

/** A platform's part in running one session's programs. */
export interface Runtime {
  environment: GuardEnvironment;
  workspace: Workspace;
  services?: Pick<Services, "shell" | "terminals" | "web" | "syntax" | "languageServers">;
  newRunner(): Runner;
  newChecker(sdk: string): TypeChecker;
  /** Absent where no command can run. */
  commands?: {
    /** What the OS sandbox can hide from them. */
    sandbox(): GuardContext["sandbox"];
    /** Whether it judges their connections, host by host. */
    proxied(): boolean;
    /** Differs whenever a file that is not ignored has changed, which makes a passed check stale. */
    fingerprint(signal: AbortSignal): Promise<string>;
    /** The digest of each such file that is `wanted`, by its absolute path. */
    digests(wanted: (path: string) => boolean, signal: AbortSignal): Promise<ReadonlyMap<string, string>>;
    digestOf(path: string): string;
    /** The values in a file that are to be masked. */
    secretsIn(path: string): [name: string, value: string][];
  };
  /** Set when `workspace` is a private copy. */
  copy?: PrivateCopy;
  /** Absent where no private copy can be made. */
  copies?: Copies;
  /** Where other sessions of this process work in the same workspace. */
  workspaceLock?: WorkspaceLock;
  /** Wraps `approver` so that those sessions can work while a question waits. */
  yielding?(approver: Approver): Approver;
  /** The files that have changed since this was last called. Undefined when there are none. */
  takeEdits?(): Promise<FileEdit[]> | undefined;
  /** The settings have changed, or there is a new secret. */
  revise?(): void;
  close?(): void;
}

export type CopyRuntime = Runtime & { copy: PrivateCopy };

export interface StoredAttempt {
  result: AttemptResult;
  changes: CopyChange[];
}

/** What a session's attempts need. */
export interface Copies {
  /** Makes a private copy of the workspace. The caller closes the runtime, and removes the copy. */
  open(signal: AbortSignal): Promise<CopyRuntime>;
  /** Keeps it with the session. */
  save(attempt: StoredAttempt): void;
  load(id: string): StoredAttempt | undefined;
  mergeEffects(changes: readonly CopyChange[]): Effect[];
  /** All or nothing. Gives the paths that it changed. */
  merge(changes: readonly CopyChange[], workspace: Workspace): Promise<string[]>;
}
