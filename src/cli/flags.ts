// Every flag, once: the parser, `--help` and the completions are all made from this table.
import { helpLine, SETTINGS } from "#config/setting-table.ts";
import { ConfigError } from "#guards/config/config-error.ts";

export interface Flag {
  short?: string;
  /** What `--help` calls its value. A switch has none. */
  value?: string;
  /** It can be given more than once. */
  many?: boolean;
  help: string;
}

export const FLAGS = {
  workspace: { short: "w", value: "DIR", help: "The project's folder (default: the current one)" },
  config: { value: "FILE", help: "Use this file in place of settings.json" },
  worktree: { value: "NAME", help: "Work on the branch NAME, in a git worktree of its own" },
  headless: { help: "Run one turn: the answer on stdout, progress on stderr" },
  plain: { help: "A session of plain lines, in place of the full screen" },
  prompt: { value: "TEXT", help: "What to do; piped input is added to it" },
  image: { value: "FILE", many: true, help: "Send a picture with the prompt" },
  "output-schema": { value: "FILE", help: "The headless answer is JSON that fits this JSON Schema" },
  continue: { short: "c", help: "Go on with the last session" },
  new: { short: "N", help: "Start a new session (default)" },
  resume: {
    short: "R",
    value: "ID",
    help: "Go on with this session; the start of its id will do. Alone, choose from a list",
  },
  plan: { help: "Plan mode: the model can only read. It stays with the session" },
  "no-plan": { help: "Go on with a session, and leave its Plan mode" },
  "list-sessions": { short: "L", help: "List this workspace's sessions" },
  "demo-ctl": { help: "Show the CTL protocol on a scripted stream" },
  json: { help: "Print one event a line, and nothing else" },
  provider: {
    short: "P",
    value: "NAME",
    help: "anthropic, openai, openrouter, ollama, another that setup lists, or your own",
  },
  model: { short: "m", value: "NAME", help: helpLine(SETTINGS.model) },
  effort: { short: "e", value: "LEVEL", help: helpLine(SETTINGS.effort) },
  "api-base": { value: "URL", help: helpLine(SETTINGS.api_base) },
  wire: { value: "NAME", help: "Its format: chat (default), responses or anthropic" },
  protocol: { value: "NAME", help: helpLine(SETTINGS.protocol) },
  "api-key": { value: "KEY", help: helpLine(SETTINGS.api_key) },
  live: { help: "With doctor: send the model one small request with a tool call, and say what worked" },
  "ask-key": { short: "a", help: "Enter the provider's key, and save it" },
  tools: { short: "T", value: "SET", help: helpLine(SETTINGS.tools) },
  preset: { value: "NAME", many: true, help: "Guards to apply; cst-ptc presets lists them" },
  policy: { value: "FILE", many: true, help: "Add a policy file" },
  "no-workspace-config": { help: "Ignore the workspace's .agent folder" },
  approval: { short: "A", value: "MODE", help: helpLine(SETTINGS.approval) },
  yolo: { short: "y", help: "Ask nothing; refusals still hold" },
  confirm: { short: "C", value: "LIST", help: helpLine(SETTINGS.confirm) },
  session: { value: "ID", help: "With guard test, cache-report, undo or redo: the stored session to use" },
  user: { help: "With guard install, uninstall or import: your own settings, not the workspace's" },
  managed: { help: "With guard install or uninstall: the host's settings for every user of this machine" },
  sandbox: { help: "With guard install: run the host's commands through guard exec, and record its edits for undo" },
  for: { value: "HOST:SESSION", help: "With guard exec: the hook's session that sent the command" },
  force: { help: "Go on where undo, redo, export, app, install or update would stop to keep what is there" },
  out: { value: "DIR", help: "With app or sdk: the folder to write to; with eval: the folder of results" },
  input: { value: "KEY=VALUE", many: true, help: "With run: an input of the script" },
  "dry-run": { help: "With run: work in a private copy, print the diff, and keep nothing" },
  check: { value: "COMMAND", help: "The work is done only when this exits 0" },
  protect: {
    value: "GLOB",
    many: true,
    help: "Files that may not be written, and must not differ for a check to pass",
  },
  typecheck: { value: "WHEN", help: helpLine(SETTINGS.typecheck) },
  "max-steps": { value: "N", help: helpLine(SETTINGS.max_steps) },
  "token-budget": { value: "N", help: helpLine(SETTINGS.token_budget) },
  "cost-budget": { value: "USD", help: helpLine(SETTINGS.cost_budget) },
  "program-timeout": { value: "SECONDS", help: helpLine(SETTINGS.program_timeout) },
  "program-memory": { value: "MB", help: helpLine(SETTINGS.program_memory) },
  "program-calls": { value: "N", help: helpLine(SETTINGS.program_calls) },
  "program-value-size": { value: "MB", help: helpLine(SETTINGS.program_value_size) },
  port: { value: "N", help: "With serve or app: the port, or 0 for any (7341; guard serve: 7342; app: 7343)" },
  bind: { value: "ADDRESS", help: "With serve: the address to listen on (127.0.0.1)" },
  "allow-host": { value: "NAME", many: true, help: "With serve: another name by which it is reached, or * for any" },
  runners: { value: "N", help: "With serve: most sessions that run a program at once (8)" },
  "idle-timeout": { value: "SECONDS", help: "With serve: when an unused session is put away (900)" },
  prefix: { value: "DIR", help: "With install: the folder whose bin gets the executable" },
  "add-to-path": { help: "With install: also put that folder on your PATH" },
  from: { value: "PLACE", help: "With install or update: the https URL or the folder of releases" },
  signer: { value: "KEY", help: "With update: the public key, or its file, that must have signed the release" },
  "allow-unsigned": { help: "With update: take a release that has no signature" },
  rollback: { help: "With update: go back to the executable that was replaced last" },
  models: { value: "LIST", many: true, help: "With eval: the models to compare, each MODEL or PROVIDER:MODEL" },
  protocols: { value: "LIST", many: true, help: "With eval: the protocols to compare, or all" },
  presets: { value: "LIST", many: true, help: "With eval: the presets to compare; A+B applies two together" },
  repeat: { short: "n", value: "N", help: "With eval: trials of each combination (1)" },
  jobs: { short: "j", value: "N", help: "With eval: trials that run at once (2)" },
  shard: { value: "I/N", help: "With eval: run only part I of N, counting from 1" },
  "time-limit": { value: "SECONDS", help: "With eval: for each trial, and again for its check (600)" },
  "min-pass": { value: "PERCENT", help: "With eval: exit 3 if a smaller share of the trials passes" },
  scripted: { help: "With eval: play the fixtures' scripted replies; needs no key" },
  "baseline-only": { help: "With eval: only show that each check fails at first; needs no key" },
  help: { short: "h", help: "Show this text" },
  version: { short: "V", help: "Show the version" },
} as const satisfies Record<string, Flag>;

type Table = typeof FLAGS;
export type FlagName = keyof Table;
export type Flags = {
  [Name in keyof Table]?: Table[Name] extends { many: true }
    ? string[]
    : Table[Name] extends { value: string }
      ? string
      : boolean;
};

export interface CommandLine {
  flags: Flags;
  words: string[];
  /** The flags that are in no table, as they were typed. */
  unknown: string[];
}

/** The value of a `--resume` that stands alone. */
export const NO_ID = "";

const TABLE = new Map<string, Flag>(Object.entries(FLAGS));

/** Not `util.parseArgs`: it refuses a prompt that starts with a dash, and its errors name no cure. */
export function parseCommandLine(args: readonly string[]): CommandLine {
  const flags: Record<string, boolean | string | string[]> = {};
  const words: string[] = [];
  const unknown: string[] = [];
  const ahead = args.toReversed();
  for (let arg = ahead.pop(); arg !== undefined; arg = ahead.pop()) {
    if (arg === "--") return { flags, unknown, words: [...words, ...ahead.reverse()] };
    if (!/^--?[^\s-]/.test(arg)) {
      words.push(arg);
      continue;
    }
    const { name, flag, attached } = findFlag(arg);
    if (!flag) {
      unknown.push(name);
    } else if (flag.value) {
      const value =
        attached ?? (name === "resume" && /^(-|$)/.test(ahead.at(-1) ?? "") ? NO_ID : takeValue(ahead, arg, flag));
      const before = flags[name];
      flags[name] = flag.many ? [...(Array.isArray(before) ? before : []), value] : value;
    } else if (attached !== undefined && arg.startsWith("--")) {
      throw new ConfigError(`--${name} takes no value. Give it alone.`);
    } else {
      flags[name] = true;
      if (attached) ahead.push(`-${attached}`);
    }
  }
  return { flags, words, unknown };
}

function findFlag(arg: string): { name: string; flag?: Flag; attached?: string } {
  const [, long, attached] = /^--([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
  for (const [name, flag] of TABLE) {
    if (name === long) return { name, flag, attached };
    if (long === undefined && flag.short === arg[1]) return { name, flag, attached: arg.slice(2) || undefined };
  }
  return { name: long === undefined ? arg.slice(0, 2) : `--${long}` };
}

function takeValue(ahead: string[], arg: string, flag: Flag): string {
  const value = ahead.pop();
  if (value !== undefined && !(value.startsWith("--") && TABLE.has(value.slice(2)))) return value;
  throw new ConfigError(`${arg} needs a value: ${arg} ${flag.value}.`);
}

// Flags that several commands read together.

type Group = readonly FlagName[];

export const POLICY_FLAGS: Group = ["workspace", "preset", "policy", "protect", "no-workspace-config"];
export const GUARD_FLAGS: Group = [...POLICY_FLAGS, "approval", "yolo", "confirm"];
export const PROVIDER_FLAGS: Group = ["provider", "api-base", "wire", "api-key", "config"];
const BUDGET_FLAGS: Group = ["max-steps", "token-budget", "cost-budget"];
const LIMIT_FLAGS: Group = ["program-timeout", "program-memory", "program-calls", "program-value-size"];
const MODEL_FLAGS: Group = [...PROVIDER_FLAGS, "model", "effort", "protocol", ...BUDGET_FLAGS];
export const PROGRAM_FLAGS: Group = ["tools", "typecheck", ...LIMIT_FLAGS];
export const AGENT_FLAGS: Group = [...GUARD_FLAGS, ...MODEL_FLAGS, ...PROGRAM_FLAGS];
export const LISTEN_FLAGS: Group = ["port", "bind", "allow-host"];
/** A command that starts no session uses these only to take the presets of a stored one. */
export const RESUME_FLAGS: Group = ["continue", "new", "resume"];

/** The flags of a session, which is what starts when no command is named. */
export const SESSION_FLAGS: Group = [
  "headless",
  "plain",
  "json",
  "prompt",
  "image",
  "output-schema",
  "check",
  "worktree",
  ...RESUME_FLAGS,
  "plan",
  "no-plan",
  "list-sessions",
  "ask-key",
  "demo-ctl",
  ...AGENT_FLAGS,
];

/** What `eval` hands on to each of its trials as given. */
export const TRIAL_FLAGS: Group = [
  ...(["policy", "approval", "confirm", "protect", "tools", "typecheck"] as const),
  ...BUDGET_FLAGS,
  ...LIMIT_FLAGS,
];

export const EVAL_FLAGS: Group = [
  ...(["models", "protocols", "presets", "repeat", "out", "jobs", "shard", "time-limit", "min-pass"] as const),
  ...(["scripted", "baseline-only", "model", "protocol", "preset", "effort", "yolo"] as const),
  ...PROVIDER_FLAGS,
  ...TRIAL_FLAGS,
];
