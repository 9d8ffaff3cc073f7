import type { z } from "zod";
import type { Effect } from "#guards/effect.ts";
import { effectsOnPaths, type PathEffect, type ToolFacts } from "#guards/tool-facts.ts";
import type { Goal, Plan } from "#log/plan.ts";
import type { CodeSyntax, LanguageServers } from "#system/code/services.ts";
import type { Image } from "#system/files/image.ts";
import type { Workspace } from "#system/files/workspace.ts";
import type { Web } from "#system/network/web.ts";
import type { BackgroundJobs } from "#system/process/background-jobs.ts";
import type { Confinement } from "#system/process/confinement.ts";
import type { CommandOutcome, Shell } from "#system/process/shell.ts";
import type { Terminals } from "#system/process/terminals.ts";
import type { Memory, ReadGuards, Scripts, Skills, Subagents, ToolSearch } from "./services.ts";

/** What lasts for a session. An optional one is absent where the platform lacks it. */
export interface Services {
  workspace: Workspace;
  shell?: Shell;
  terminals?: Terminals;
  /** Absent in a subagent, and for the goal's check. */
  jobs?: BackgroundJobs;
  web?: Web;
  syntax?(): Promise<CodeSyntax>;
  languageServers?: LanguageServers;
  plan: Plan;
  skills?: Skills;
  scripts?: Scripts;
  memory: Memory;
  toolSearch: ToolSearch;
  /** Absent in a subagent. */
  subagents?: Subagents;
}

/** For a tool that cannot work without this service. A platform that lacks it does not offer the tool. */
export function serviceOf<Name extends keyof Services>(services: Services, name: Name): NonNullable<Services[Name]> {
  const service = services[name];
  if (!service) throw new Error(`This session has no ${name} service. Do the work another way.`);
  return service;
}

/** All that a tool may use beside its arguments. */
export interface ToolContext extends Services, ReadGuards {
  signal: AbortSignal;
  /** Whether `mayRead` could judge a file or folder of this name differently from its parent folder. */
  isSignificant?(name: string): boolean;
  /** Whether a folder that may not be read could hold something that may. */
  hasExceptionIn?(folder: string): boolean;
  /** Passes effects that the tool finds while it runs through the guards and any approval. Throws when they are refused. */
  clear(effects: readonly Effect[]): Promise<void>;
  /** The OS sandbox's restrictions for this call's commands. Absent when they run without one. */
  confinement?: Confinement;
  /** Judges a language server's command line, and gives its sandbox if there is one. Throws when it is refused. */
  confineServer(argv: readonly string[]): Promise<Confinement | undefined>;
  /** Runs a command in this call's sandbox. If that blocks it and the user allows more, `attempt` is called again. */
  withReruns(attempt: (confinement: Confinement | undefined) => Promise<CommandOutcome>): Promise<CommandOutcome>;
  /** Runs the goal's check, and marks the goal proven. Throws, with the output, when it does not pass. */
  prove(goal: Goal): Promise<void>;
  /** Adds a line to what the model is told of this program. The user sees it too, without `advice`. */
  notice(text: string, advice?: string): void;
  /** Shows the model a picture with its report. Throws past the limit. */
  show(image: Image): void;
  /** Passes on a command's output while it runs. */
  progress(text: string): void;
  /** Puts a question to the user. Absent when nobody is there. */
  ask?(question: string, options: readonly string[]): Promise<string>;
}

export interface ToolPlan<Output> {
  effects: Effect[];
  run(): Promise<Output>;
}

export interface Tool<Input = unknown, Output = unknown> {
  name: string;
  /** Goes into the prompt with every request: say only what the types do not. */
  description: string;
  input: z.ZodType<Input>;
  /** Takes the place of `input`, where a JSON Schema describes the arguments. Throws when they do not fit. */
  readArguments?(given: unknown): Input;
  /** The user lets it run unasked. The approval mode then asks nothing, but rules still do. */
  approved?: boolean;
  /** Left out by a tool that gives nothing back. */
  output?: z.ZodType<Output>;
  /** Runs alone and in order although it declares no change: it changes the session, or takes the user's attention. */
  alone?: boolean;
  /** Whether a call may run beside others although it declares a change: it makes that in a private copy. */
  overlaps?(args: Input): boolean;
  /** It reads the disk directly, so staged changes must be reviewed and written first. */
  needsDisk?: boolean;
  /** It reads files that the host found above the workspace, so `mayRead` does not refuse a path just for lying there. */
  readsAbove?: boolean;
  /** Throws when the arguments make no sense, which the caller sees as `invalid`. */
  effects(args: Input): Effect[];
  /** For a tool whose effects depend on what earlier calls left running: these are judged, when the call's turn comes. */
  effectsNow?(args: Input, services: Services): Effect[];
  /**
   * For a tool that must read to learn what it would change. It runs once the call's reads are allowed, and changes
   * nothing. The call is then judged again with the plan's effects, and the plan runs in place of `run`.
   */
  plan?(args: Input, context: ToolContext): Promise<ToolPlan<Output>>;
  /** For a tool that runs its command to the end: how that ended. Rules can wait for a command to pass. */
  exitCode?(result: Output): number | undefined;
  /** Throws an error whose message gives the model the cause and the cure. */
  run(args: Input, context: ToolContext): Output | Promise<Output>;
}

export interface BuiltinTool<Input = unknown, Output = unknown> extends Tool<Input, Output>, ToolFacts {
  /** Its row in docs/programs/tools.md, in Markdown. The model does not read it. */
  manual: string;
}

interface Definition<Input, Output> extends Omit<BuiltinTool<Input, Output>, "effects" | "pathEffects"> {
  /** Give a list where you can: the guard library then knows the tool too. */
  effects: readonly PathEffect<keyof NoInfer<Input> & string>[] | ((args: Input) => Effect[]);
}

export function defineTool<Input, Output = void>(definition: Definition<Input, Output>): BuiltinTool<Input, Output> {
  const { effects } = definition;
  if (typeof effects === "function") return { ...definition, effects };
  return { ...definition, pathEffects: effects, effects: (args) => effectsOnPaths(effects, args) };
}
