// A session as every front end holds it. It knows nothing of screens or keys.
// What a method throws names the cause and the cure. A method marked "Between turns" throws while `status.busy`.

import type { AnswerSchema } from "#agent/context/answer-schema.ts";
import type { ContextBreakdown } from "#agent/context/breakdown.ts";
import type { Approval, Approver } from "#agent/dispatch/approver.ts";
import type { AgentEvent, DoneEvent, ResultEvent } from "#agent/events.ts";
import type { Shown } from "#agent/shown-diffs.ts";
import type { ExtensionActions } from "#extensions/actions.ts";
import type { Saving } from "#extensions/saved/save-script.ts";
import type { SavedCommand } from "#extensions/saved/saved.ts";
import type { Todo } from "#guards/guard.ts";
import type { ApprovalMode } from "#guards/mode.ts";
import type { Answer } from "#guards/policy/answers.ts";
import type { Scope } from "#guards/policy/policy.ts";
import type { Verdict } from "#guards/verdict.ts";
import type { Image, ModeEntry, UndoEntry } from "#log/entry.ts";
import type { Goal } from "#log/plan.ts";
import type { Resume, SessionSummary } from "#log/stored-sessions.ts";
import type { UsageSum } from "#log/usage.ts";
import type { Protocol } from "#model/protocols/protocol.ts";
import type { Effort } from "#model/providers/provider.ts";
import type { JobSummary } from "#system/process/background-jobs.ts";
import type { SandboxKind } from "#system/process/confinement.ts";
import type { SandboxServer } from "#system/process/connections.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import type { UndoResult } from "#system/undo/undo.ts";
import type { Configuration, ModelChoice, PresetListing, SessionSettings } from "./platform.ts";

export interface ConversationOptions {
  /** A stored session to go on with. */
  resume?: Resume;
  /** The command line overrides that session's modes: Plan on or off, and whether it names an approval mode. */
  modes?: { planning?: boolean; approval?: boolean };
  /** A new session gets its log at once, and keeps it even if nothing is said. */
  storedAtOnce?: boolean;
  /** Left out when nobody can be asked. */
  approver?: Approver;
  /** A `run` has programs and no model, and is not listed among the sessions. */
  kind?: "chat" | "run";
  /** Waiting messages run even after a failed turn, since nobody may be there to restart them. */
  unattended?: boolean;
  /** A script sends the messages, so the end of a job starts no turn between them. */
  scripted?: boolean;
  /** For a command that runs one turn and ends: hears every event, and no history. Waiting messages stay in the log. */
  oneTurn?(event: ConversationEvent): void;
}

export interface Draft {
  text: string;
  images?: Image[];
  /** The user's check. The text becomes the goal. */
  check?: string;
  /** The answer must be JSON that fits it. */
  answerSchema?: AnswerSchema;
  /** What undo calls a program's turn. */
  name?: string;
  /** A program's `inputs`. */
  inputs?: Record<string, string>;
  /** The program is a saved script. The user chose the work, so it needs no goal or todos. */
  isScript?: true;
}

export type ConversationEvent =
  | AgentEvent
  | ModeEntry
  | UndoEntry
  /** The model is given this: as a turn begins or, when `steering`, between its steps. `images` are names. */
  | { type: "user"; text: string; images: string[]; steering?: true }
  /** Another session is open, or this one was wound back. `past` is its history, as it would have been shown. */
  | { type: "opened"; past: ConversationEvent[] }
  /** `status` differs. */
  | { type: "status" };

export type EventOf<Type> = Extract<ConversationEvent, { type: Type }>;

export interface Status {
  id: string;
  title: string;
  workspace: string;
  busy: boolean;
  /** Messages that wait for the turn to end, or for its next step. */
  waiting: readonly string[];
  provider: string;
  model: string;
  effort: Effort;
  protocol: Protocol;
  presets: readonly string[];
  /** Plan mode: nothing can be changed, and no goal or todo is required. */
  planning: boolean;
  approval: ApprovalMode;
  /** Undefined while it is still being looked for, and where no command can run. */
  sandbox: SandboxKind | "none" | undefined;
  /** The ports that sandboxed commands listen on. Absent when there are none. */
  servers?: SandboxServer[];
  /** The background jobs that run. Absent when there are none. */
  jobs?: JobSummary[];
  /** A command that a program has been waiting for, which can be sent to the background. */
  slowCommand?: string;
  /** What the last turn offers. */
  offer?: DoneEvent["offer"];
  /** 1,000,000 stands for no limit. */
  maxSteps: number;
  context: { used: number; window?: number };
  /** Over the whole session. */
  usage: UsageSum;
  goal: Goal | null;
  todos: readonly Todo[];
  /** The turns that the next undo and redo are about, counted from 1. 0 when the log shows none. */
  undoTurn: number;
  redoTurn: number;
}

export interface Conversation {
  /** Cheap: it is read for every frame. */
  readonly status: Status;
  /** `listener` first hears `opened`, with what has happened so far. */
  subscribe(listener: (event: ConversationEvent) => void): void;
  /** Starts a turn or, while one runs, waits for it to end. `onBegin` is called just before its first event. */
  send(draft: Draft, onBegin?: () => void): void;
  /** Runs the user's own program, `draft.text`, through the guards. It waits and ends like a message. */
  runProgram(draft: Draft, onBegin?: () => void): void;
  /** Reaches the model at its next step. With no turn running, it starts one. */
  steer(text: string): void;
  /** Between turns. Makes ready to go on, or to build the last answer's plan, and gives the message to send next. */
  accept(offer: NonNullable<DoneEvent["offer"]>): Draft;
  /** Stops whatever is running. Gives back the messages that were waiting, so that none is lost. */
  cancel(): Draft[];
  /** Answers the approval that the user is being asked for, and withdraws its prompt. False when there is none. */
  answerApproval(approval: Approval): boolean;
  /** Stops one subagent, and lets the rest of the turn go on. False when none with this number is running. */
  stopSubagent(id: number): boolean;
  /** Resolves once nothing runs. */
  idle(): Promise<void>;
  /** Before `close`: lets the running turn end in good order. What waits stays in the log, for the next opening. */
  stop(): Promise<void>;
  /** Synchronous, so that it can run as the process exits. */
  close(): void;

  readonly history: HistoryActions;
  readonly goal: GoalActions;
  readonly guards: GuardActions;
  readonly jobs: JobActions;
  // A browser has none of these. On a computer the type is `Required<Conversation>`.
  readonly saved?: SavedActions;
  readonly sessions?: SessionActions;
  readonly model?: ModelActions;
  readonly config?: ConfigActions;
  readonly workspace?: WorkspaceActions;
  readonly extensions?: ExtensionActions;
}

/** What has happened in this session, and ways to change it. */
export interface HistoryActions {
  /** The history as far as it is logged, which a reply is only once it is whole. */
  past(): ConversationEvent[];
  /** Each turn, with the number that `fork` takes. */
  turns(): { turn: number; text: string }[];
  /** The model's last answer, if there is one. */
  lastAnswer(): string | undefined;
  rename(title: string): void;
  /** Between turns. Drops the last reply and asks again. Files stay as they are. */
  retry(): void;
  /** Between turns. Summarises the history; `cancel` stops it. In tokens; undefined when there was nothing to shorten. */
  compact(): Promise<{ before: number; after: number } | undefined>;
  /**
   * Between turns. Takes back this session's last file changes. `force` goes over later edits.
   * With `turn`, nothing is done unless that is still `status.undoTurn`.
   */
  undo(force?: boolean, turn?: number): Promise<UndoResult>;
  /** Between turns. Takes back the last undo. */
  redo(force?: boolean, turn?: number): Promise<UndoResult>;
  /** The user's messages and the model's programs, oldest first. */
  rewindPoints(): Promise<RewindChoice[]>;
  /** Between turns. The result is that of the files. With "edited" or "running", the conversation stays too. */
  rewind(request: RewindRequest): Promise<UndoResult>;
  /** Under one path, or all. */
  changes(scope: ChangeScope, path?: string): Promise<Shown>;
  /** Starts a turn in which a fresh subagent is given this request for a review. A browser has no subagents. */
  review(prompt: string): Promise<void>;
  /** What the next request would hold. Undefined before the session is first used. */
  context(): Promise<ContextBreakdown | undefined>;
}

/** The last turn that changed something, the whole session, or all that is not committed. */
export type ChangeScope = "turn" | "session" | "git";

export interface RewindChoice {
  kind: "message" | "program";
  text: string;
  /** A number of files. */
  changedSince: number;
}

export interface RewindRequest {
  /** Goes back to just before this one of `rewindPoints`, counted from 1. */
  point: number;
  files: boolean;
  conversation: boolean;
  /** Goes over files that were edited since. */
  force?: boolean;
}

/** `status.goal` shows the result. The model is told with the next message. */
export interface GoalActions {
  /** Makes this the user's goal, and starts no turn. */
  set(objective: string, check?: string): void;
  /** Gives the goal another check, or none. It is then to be proven anew. */
  setCheck(check: string | undefined): void;
  /** Pauses the goal or, with `false`, takes it up again. */
  pause(paused?: boolean): void;
  /** Between turns. Leaves the session with no goal. */
  clear(): void;
}

export interface JobActions {
  /** Background jobs, also those that have ended, and the terminal sessions that run. */
  list(): JobSummary[];
  /** The end of what a job has printed. */
  output(id: string): string;
  stop(id: string): Promise<void>;
  /** Makes jobs of the commands that the model's program waits for, and gives their ids. */
  moveToBackground(): string[];
}

export interface GuardActions {
  /** Throws when the policy locks that mode. */
  setApproval(mode: ApprovalMode): void;
  setPlanning(planning: boolean): void;
  /** While the user is away, what would be asked is refused, as in a headless turn. */
  setAway(away: boolean): void;
  /** Every scope in force, far to near, with Plan mode applied. */
  scopes(): readonly Scope[];
  /** The last refusal or question of this session. */
  lastObjection(): Objection | undefined;
}

/** The user's prompt commands, scripts and skills. */
export interface SavedActions {
  /** Read from the disk, and kept for a moment. */
  list(): readonly SavedCommand[];
  /** Between turns. Gives the program's result, unless it never started. */
  runScript(draft: Draft): Promise<ResultEvent | undefined>;
  /** Keeps the last program that ended well. `typed` has its inputs as KEY=VALUE, and its description. Gives the file. */
  save(typed: string, options: Pick<Saving, "name" | "user" | "force">): Promise<string>;
}

/** Moving between the workspace's stored sessions. */
export interface SessionActions {
  /** Newest first. One in which nothing was said yet is not among them. */
  list(): Promise<SessionSummary[]>;
  /** Between turns. Starts an empty session. */
  create(): Promise<void>;
  /** Between turns. Goes on with the session whose id starts so, under the presets that it was given. */
  open(id: string): Promise<void>;
  /** Between turns. This session unless `id` names another; a new one then takes its place. Gives the full id. */
  delete(id?: string): Promise<string>;
  /** Between turns. Goes on in a copy that ends with `turn`, or holds every turn. Gives its id. */
  fork(turn?: number): Promise<string>;
  /** Writes this session as Markdown, by default to a new file under .agent/exports, and gives the path. */
  exportTo(file?: string, force?: boolean): string;
}

/** A change holds from the next turn. */
export interface ModelActions extends Omit<ModelChoice, "listModels" | "setModel"> {
  /** The models that the provider's API names. */
  list(signal: AbortSignal): Promise<string[]>;
  /** Remembered. */
  set(name: string): void;
  /** Throws, with the choices, on any other word. */
  setProtocol(protocol: string): void;
  /** For the running turn too. */
  setMaxSteps(steps: number): void;
}

/** What configuration files and flags decide: presets, tools and saved answers. */
export interface ConfigActions {
  /** The configuration as it now stands. */
  readonly setup: SessionSettings & Configuration;
  /** The built-in presets, then the user's and the workspace's. */
  listPresets(): Promise<PresetListing[]>;
  /** Between turns. With no names, back to those that the policy files choose. */
  setPresets(names: readonly string[]): Promise<void>;
  /** The same at any time. A running turn is held to them from its next call. */
  switchPresets(names: readonly string[]): Promise<void>;
  /** Every tool that this session could have. */
  listTools(): { name: string; on: boolean }[];
  /** Between turns. `choice` is "on NAME…", "off NAME…", "minimal", "default", or a list of names. */
  setTools(choice: string): void;
  /** The answers saved at prompts in this workspace. */
  permissions(): { answer: Answer; trusted: boolean }[];
  /** Forgets them, on disk and in this session. */
  resetPermissions(): Promise<void>;
}

/** A workspace on a disk, where commands can run. */
export interface WorkspaceActions {
  /** Runs the user's own command, shown as a program. The model is told of it with the next message. */
  runCommand(line: string): void;
  /** Lines that say which sandbox is in force, what it does not cover, and which work on this machine. */
  sandboxReport(): Promise<string[]>;
  /** The files that this session has changed since this was last called. Undefined when there are none. */
  takeEdits(): Promise<FileEdit[]> | undefined;
  /** The workspace's files that are not ignored, relative to it. Cached for a moment. */
  fileNames(signal?: AbortSignal): Promise<readonly string[]>;
}

/** A call that was refused, or that the user was asked about. */
export interface Objection extends Omit<Verdict, "decision"> {
  tool: string;
  args: unknown;
  decision: "deny" | "ask";
}
