import type { FlagName } from "./flags.ts";
import {
  AGENT_FLAGS,
  EVAL_FLAGS,
  GUARD_FLAGS,
  LISTEN_FLAGS,
  POLICY_FLAGS,
  PROGRAM_FLAGS,
  PROVIDER_FLAGS,
  RESUME_FLAGS,
} from "./flags.ts";
import type { Invocation } from "./invocation.ts";

type Run = (invocation: Invocation) => number | Promise<number>;

export interface Command {
  /** For `--help`: what follows the name, and what that does. */
  forms: Record<string, string>;
  /** For a command of several forms, where there is room for one line only. */
  summary?: string;
  /** The flags that it reads, for its own `--help` and for completions. Any other is refused. */
  flags: readonly FlagName[];
  /** When the flags depend on the first word: those of each action, and under "" those of any other word. */
  actionFlags?: Record<string, readonly FlagName[]>;
  /** Flags that are accepted, but too rarely of use to show. */
  unlisted?: readonly FlagName[];
  /** With `--headless`, its name is the first word of a prompt, as it was before there was such a command. */
  promptWhenHeadless?: true;
  /** Each command loads its own code, so that none pays for another. Running it gives the exit code. */
  load(): Promise<Run>;
}

function byAction(actionFlags: Record<string, readonly FlagName[]>): Pick<Command, "flags" | "actionFlags"> {
  const all = [...new Set(Object.values(actionFlags).flat())];
  return { actionFlags, flags: all.filter((name) => !RESUME_FLAGS.includes(name)) };
}

const TABLE: Record<string, Command> = {
  run: {
    forms: { "NAME|FILE": "Run a saved script or a program (- for stdin) with no model, through the same guards" },
    flags: ["json", "check", "input", "dry-run", "worktree", ...AGENT_FLAGS],
    unlisted: RESUME_FLAGS,
    load: async () => (await import("./run.ts")).run,
  },
  scripts: {
    forms: { "": "List the saved scripts, with their inputs" },
    flags: ["json", "workspace", "no-workspace-config"],
    promptWhenHeadless: true,
    load: async () => (await import("./scripts.ts")).scripts,
  },
  undo: {
    forms: { "[--force]": "Take back the last turn that changed files" },
    flags: ["force", "session", "json", "workspace", "config"],
    load: async () => (await import("./undo.ts")).undo,
  },
  redo: {
    forms: { "[--force]": "Take back the last undo" },
    flags: ["force", "session", "json", "workspace", "config"],
    load: async () => (await import("./undo.ts")).redo,
  },
  diff: {
    forms: { "[--session ID]": "Show the last turn's changes, or a session's, as a patch" },
    flags: ["session", "workspace"],
    promptWhenHeadless: true,
    load: async () => (await import("./history.ts")).diff,
  },
  history: {
    forms: { "[PATH]": "List the turns that can be undone, or the kept versions of a file" },
    flags: ["json", "workspace"],
    promptWhenHeadless: true,
    load: async () => (await import("./history.ts")).history,
  },
  restore: {
    forms: { "PATH ID": "Put one of those versions back, as a step that undo takes back" },
    flags: ["workspace"],
    promptWhenHeadless: true,
    load: async () => (await import("./history.ts")).restore,
  },
  demo: {
    forms: { "": "Watch a scripted model repair a small project; needs no key" },
    flags: ["json"],
    load: async () => (await import("./demo.ts")).demo,
  },
  sdk: {
    forms: {
      "": "Print the SDK that programs are written against",
      "--out DIR": "Write it as a declaration file, for editors and tsc",
    },
    summary: "Print the SDK that programs are written against, or write it for editors",
    flags: ["out", "tools", "config", ...POLICY_FLAGS],
    load: async () => (await import("./sdk.ts")).printSdk,
  },
  setup: {
    forms: { "": "Choose a provider, a key and a model" },
    flags: ["provider", "model", "effort", "api-base", "wire", "config"],
    // setup refuses it itself, and says why.
    unlisted: ["api-key"],
    load: async () => (await import("./setup.ts")).setup,
  },
  sessions: {
    forms: {
      "[list]": "List this workspace's sessions",
      "rename ID TITLE": "Name one",
      "delete ID": "Delete one",
      "fork ID [TURN]": "Copy one, up to the end of that turn",
      "export ID [FILE]": "Write one as Markdown",
    },
    summary: "List, rename, delete, fork or export sessions",
    ...byAction({
      "": ["json", "workspace"],
      rename: ["workspace"],
      delete: ["workspace"],
      fork: ["workspace"],
      export: ["force", "workspace"],
    }),
    load: async () => (await import("./sessions.ts")).sessions,
  },
  "cache-report": {
    forms: { "[ID]": "Report the provider's cache hits, for this workspace or one session" },
    flags: ["session", "json", "workspace", "config"],
    unlisted: ["resume"],
    load: async () => (await import("./cache-report.ts")).cacheReport,
  },
  files: {
    forms: { "list|show|delete|prune|restore": "Manage the images uploaded to a provider" },
    ...byAction({
      "": ["json", ...PROVIDER_FLAGS],
      delete: ["json", "yolo", ...PROVIDER_FLAGS],
      prune: ["json", "yolo", ...PROVIDER_FLAGS],
    }),
    unlisted: ["model"],
    load: async () => (await import("./files.ts")).files,
  },
  app: {
    forms: {
      "[--port N]": "Serve the app that runs wholly in a browser, with a relay to providers",
      "--out DIR": "Write that app as static files",
    },
    summary: "Serve, or write out, the app that runs wholly in a browser",
    flags: ["port", "out", "force", "config"],
    load: async () => (await import("./app.ts")).app,
  },
  eval: {
    forms: {
      "[FIXTURE…]": "Score models on the built-in fixtures, or on your own folders",
      "list [FIXTURE…]": "Describe those fixtures",
      "merge DIR… --out DIR": "Join the results of shards into one report",
    },
    summary: "Score models, protocols and presets on fixtures",
    ...byAction({ "": EVAL_FLAGS, list: [], merge: ["out", "min-pass"] }),
    load: async () => (await import("./eval/eval.ts")).evaluate,
  },
  doctor: {
    forms: { "": "Report the sandbox, policies, key and folders in force" },
    flags: [...GUARD_FLAGS, ...PROVIDER_FLAGS, "model", "effort", "tools", "protocol", "live"],
    load: async () => (await import("./doctor.ts")).doctor,
  },
  paths: {
    forms: { "[NAME]": "Show where settings, keys, sessions and the undo history are kept" },
    flags: ["json", "workspace", "config"],
    promptWhenHeadless: true,
    load: async () => (await import("./paths.ts")).paths,
  },
  presets: {
    forms: { "[NAME]": "List the presets, or show one in full" },
    flags: ["workspace", "no-workspace-config"],
    unlisted: ["preset"],
    load: async () => (await import("./presets.ts")).presets,
  },
  trust: {
    forms: { "": "Let this workspace's .agent files, as they stand, loosen the guards" },
    flags: ["yolo", "workspace"],
    load: async () => (await import("./trust.ts")).trust,
  },
  untrust: {
    forms: { "": "Take that trust back" },
    flags: ["workspace"],
    load: async () => (await import("./trust.ts")).untrust,
  },
  permissions: {
    forms: { "[reset]": "List, or forget, the answers saved at prompts" },
    flags: ["workspace"],
    load: async () => (await import("./trust.ts")).permissions,
  },
  "mcp-login": {
    forms: { SERVER: "Sign in to an MCP server that uses OAuth" },
    flags: ["headless", "workspace", "no-workspace-config"],
    load: async () => (await import("./mcp-login.ts")).mcpLogin,
  },
  mcp: {
    forms: { "": "Serve the guarded run_code tool over MCP, on stdio" },
    flags: [...GUARD_FLAGS, ...PROGRAM_FLAGS, "config"],
    unlisted: ["api-key", ...RESUME_FLAGS],
    load: async () => (await import("./mcp.ts")).serveMcp,
  },
  serve: {
    forms: { "": "Serve sessions over HTTP, with a web page" },
    flags: [...LISTEN_FLAGS, "runners", "idle-timeout", ...AGENT_FLAGS],
    unlisted: RESUME_FLAGS,
    load: async () => (await import("./serve.ts")).serve,
  },
  acp: {
    forms: { "": "Be an editor's agent, over the Agent Client Protocol on stdio" },
    flags: AGENT_FLAGS,
    load: async () => (await import("./acp.ts")).acp,
  },
  guard: {
    forms: {
      check: "Judge JSON calls from stdin, one a line",
      "check -- COMMAND": "Explain the decision on one command",
      "test [--session ID]": "Test the policy's rules, or replay a session under them",
      schema: "Print the JSON Schema of policy files",
      "exec -- COMMAND": "Run a command under the policy, the OS sandbox and undo",
      "install|uninstall HOST": "Guard claude-code, codex, gemini or cursor with this policy, or stop",
      "hook HOST": "Answer one of that host's hook events, from stdin",
      "goal OBJECTIVE": "For a host's model: set its session's goal, with --check COMMAND",
      "todo ITEM…": "For a host's model: set its session's todo list",
      "log [COUNT]": "Show what the hooks decided in this workspace",
      "mcp -- SERVER…": "Relay an MCP server, and guard its tools",
      serve: "Judge calls over HTTP, and keep no state",
      "import [FILE…]": "Turn Claude Code permissions and Codex rules into a policy",
    },
    summary: "Use the guard chain alone, or put it in front of another agent",
    ...byAction({
      check: ["json", ...GUARD_FLAGS, ...RESUME_FLAGS],
      test: ["session", ...GUARD_FLAGS],
      schema: [],
      install: ["user", "managed", "sandbox", ...POLICY_FLAGS],
      uninstall: ["user", "managed", "workspace"],
      exec: ["for", ...GUARD_FLAGS],
      hook: ["sandbox", ...POLICY_FLAGS],
      goal: ["check"],
      todo: [],
      log: ["json", "workspace"],
      mcp: [...POLICY_FLAGS, ...RESUME_FLAGS],
      serve: [...LISTEN_FLAGS, ...GUARD_FLAGS, ...RESUME_FLAGS],
      import: ["user", "workspace"],
    }),
    load: async () => (await import("./guard/guard.ts")).guard,
  },
  install: {
    forms: { "[--prefix DIR]": "Copy this executable to ~/.local/bin, or to DIR/bin" },
    flags: ["prefix", "add-to-path", "from", "force"],
    load: async () => (await import("./install/install.ts")).install,
  },
  update: {
    forms: {
      "[--from PLACE]": "Replace this executable with a newer release",
      "--rollback": "Go back to the one before it",
    },
    flags: ["from", "signer", "allow-unsigned", "rollback", "force"],
    load: async () => (await import("./install/update.ts")).update,
  },
  completions: {
    forms: { SHELL: "Print the completion script for bash, zsh, fish or powershell" },
    flags: [],
    load: async () => (await import("./completions/scripts.ts")).completions,
  },
};

export const COMMANDS: ReadonlyMap<string, Command> = new Map(Object.entries(TABLE));
