// What the library promises to its hosts.
import type { Effect } from "../effect.ts";
import type { Guard, GuardState } from "../guard.ts";
import type { Discipline, Policy, Rule } from "../policy/policy.ts";
import type { Verdict } from "../verdict.ts";

export interface ToolCall {
  tool: string;
  args?: unknown;
  /** The folder that its paths are relative to, when that is not the workspace. */
  cwd?: string;
  /** For this call, laid over what the `state` option gives. */
  state?: GuardState;
}

export interface CallVerdict extends Verdict {
  /** True when `allow` rules cover the whole call, so that a host may skip its own prompt. */
  explicit: boolean;
}

export interface CallOutcome {
  ok: boolean;
  /** A command has passed only if this is 0. */
  exitCode?: number;
}

export interface AuditEntry extends CallVerdict {
  tool: string;
  args: unknown;
  /** What `warn` rules said of the call. */
  warnings: Verdict[];
}

/** Declared as a method, so that a host may type its own tool's arguments. */
export type EffectMapper = { map(args: Record<string, unknown>): readonly Effect[] }["map"];

type Loose<Fields> = {
  [Key in keyof Fields]: NonNullable<Fields[Key]> extends (infer Item)[] ? Item | readonly Item[] : Fields[Key];
};

type ByName = "variables" | "flags" | "args";

type RuleInput = Loose<Omit<Rule, "line" | "unless" | "after" | "examples" | ByName>> & {
  [Key in ByName]?: Readonly<Record<string, string | readonly string[]>>;
} & {
  unless?: Loose<{ passed: string[] }>;
  after?: Loose<{ read?: string[]; tool?: string[] }>;
  examples?: Loose<{ match?: string[]; noMatch?: string[] }>;
};

/** What a policy file holds. A lone string stands for a list of one. */
export type PolicyInput = Loose<Omit<Policy, "title" | "extendsLine" | "discipline" | "rules">> & {
  version?: 1;
  title?: string | Policy["title"];
  discipline?: Loose<Discipline>;
  rules?: readonly RuleInput[];
};

/** What a child scope can add. It can only tighten: the parent's verdict stands unless the child's is stricter. */
export interface ChildOptions {
  preset?: string | readonly string[];
  /** A policy, or the path of its file relative to the workspace. */
  policy?: PolicyInput | string;
  /** Each gives a verdict, or nothing. They can only tighten, and one that throws denies. */
  guards?: readonly Guard[];
}

export interface GuardOptions extends ChildOptions {
  /** The folder that the agent works in. By default, the current one. */
  workspace?: string;
  /** Also load the machine's, the user's and the workspace's policy files, with the trust that the agent gives them. */
  policyFiles?: boolean;
  /** Decides when no rule matches: `auto` by default. `host` allows all of it, for a host with approvals of its own. */
  approval?: "ask" | "auto" | "yolo" | "host";
  /** Whether the host runs commands in an OS sandbox. */
  sandboxed?: boolean;
  /** The model calls tools one by one, not from `run_code`. The gate's prompt and refusals are worded for that. */
  directCalls?: boolean;
  /** Read at each call. Leave out `goal` or `todos` if the host has none, and that part of the gate stays open. */
  state?: () => GuardState;
  /** The effects of the host's tools, by name. A tool that is neither here nor one of cst-ptc's has an unknown effect. */
  tools?: Readonly<Record<string, EffectMapper>>;
  /** Called with every verdict. If it throws, the call is denied. */
  audit?: (entry: AuditEntry) => void;
}

export interface ToolGuard {
  /** Synchronous, and never throws: what cannot be judged is denied. */
  check(call: ToolCall): CallVerdict;
  /** Reports a call that has run, which feeds `unless.passed` and `after`. Never throws. */
  record(call: ToolCall, outcome: CallOutcome): void;
  /** A guard that is at least as strict as this one, and shares what has been recorded. */
  child(options: ChildOptions): ToolGuard;
  /** For the system prompt: the policies' own text, and how to open the gate. It may be empty. */
  readonly prompt: string;
  /** For the user: what was asked for and does not count, such as an untrusted file's `allow` rules. */
  readonly notices: readonly string[];
}

export interface PlanTool {
  name: string;
  description: string;
  /** A JSON Schema of its arguments. */
  parameters: Record<string, unknown>;
  /** Rejects with a message for the model. */
  run(args: unknown): Promise<unknown>;
}

export interface PlanOptions {
  /** Runs a goal's check. The model wrote it, so guard it like any command. Without this, goals take no check. */
  runCheck?: (command: string) => Promise<{ exitCode: number; output?: string }>;
}

/** A goal and a todo list, for a host that has none. */
export interface Plan {
  /** Give this to `createGuard` as `state`. */
  state: () => GuardState;
  /** `create_goal`, `get_goal`, `update_goal` and `todo_write`. */
  tools: readonly PlanTool[];
}
