import type { Effect } from "#guards/effect.ts";
import type { Fields } from "#guards/fields.ts";
import { fieldsOf } from "#guards/fields.ts";
import { exitCodeIn, namedToolUse, optionalText, texts } from "../event.ts";
import { OR_BLOCK } from "../hook-line.ts";
import type { Host } from "../host.ts";
import * as tools from "../tools.ts";

const TASK_CREATE: tools.HostTool = {
  ...tools.NO_WORK,
  plans: (input) => ({ type: "task", content: optionalText(input, "subject") ?? "" }),
};

const TASK_UPDATE: tools.HostTool = {
  ...tools.NO_WORK,
  plans({ taskId, status }) {
    const todos = status === undefined ? [] : [{ id: String(taskId), content: "", status: tools.statusOf(status) }];
    return { type: "todos", todos, merge: true };
  },
};

const READING_AGENTS = ["Explore", "Plan", "claude-code-guide"];

const SUBAGENT: tools.HostTool = {
  effects: (input, ...rest) =>
    READING_AGENTS.includes(String(input.subagent_type)) ? [] : tools.DELEGATE.effects(input, ...rest),
};

const MONITOR: tools.HostTool = {
  like: "run_shell",
  effects(input, ...rest) {
    if (input.command) return tools.SHELL.effects(input, ...rest);
    const url = optionalText(fieldsOf(input.ws), "url");
    return [url ? { kind: "fetch", url: url.replace(/^ws/i, "http") } : { kind: "unknown", what: "Monitor" }];
  },
};

/** Its line is read as a POSIX shell's. That finds a denied command, but is too rough to allow one. */
const POWERSHELL: tools.HostTool = {
  like: "run_shell",
  effects: (...call) => [...tools.SHELL.effects(...call), { kind: "unknown", what: "PowerShell" }],
};

/** A tool that sends files to claude.ai, or saves files from there. */
function transfer(what: string): tools.HostTool {
  return {
    effects: (input) => [
      { kind: "unknown", what },
      ...texts([input.file_path, input.file_paths, input.local_path].flat()).map(
        (path): Effect => ({ kind: "read", path }),
      ),
      ...texts(input.out_dir).map((path): Effect => ({ kind: "write", path })),
    ],
  };
}

const WORKFLOW: tools.HostTool = {
  effects: ({ scriptPath }) => [
    { kind: "delegate", what: "a workflow" },
    ...texts(scriptPath).map((path): Effect => ({ kind: "read", path })),
  ],
};

const EXIT_WORKTREE: tools.HostTool = {
  effects: (input) => (input.action === "keep" ? [] : [{ kind: "unknown", what: "ExitWorktree" }]),
};

/** Claude Code also reports success for background commands and some non-zero exit codes. Neither counts here. */
function succeeded(event: Fields): boolean {
  const result = fieldsOf(event.tool_response);
  const doubtful = result.interrupted || result.backgroundTaskId || result.returnCodeInterpretation;
  const detached = fieldsOf(event.tool_input).run_in_background || event.tool_name === "Monitor";
  return event.hook_event_name === "PostToolUse" && !doubtful && !detached && (exitCodeIn(result) ?? 0) === 0;
}

export const CLAUDE_CODE: Host = {
  name: "claude-code",
  folder: ".claude",
  file: "settings.json",
  otherFiles: ["settings.local.json"],
  movedFolder: (env) => env.CLAUDE_CONFIG_DIR,
  managed: (env) => ({
    linux: "/etc/claude-code/managed-settings.json",
    darwin: "/Library/Application Support/ClaudeCode/managed-settings.json",
    win32: `${env.ProgramFiles ?? "C:\\Program Files"}\\ClaudeCode\\managed-settings.json`,
  }),
  own: {
    read: [
      ...["CLAUDE.md", "rules", "skills", "commands", "agents", "plugins", "~/.agents/skills"],
      ...["projects/*/*/tool-results", "$TMP/claude-*/", "//tmp/claude-*/"],
    ],
    write: [
      "plans",
      "projects/*/memory",
      "agent-memory",
      "$TMP/claude-*/*/*/scratchpad",
      "//tmp/claude-*/*/*/scratchpad",
    ],
  },
  events: {
    SessionStart: "start",
    PreToolUse: "before",
    PreSkillShellCommand: "before",
    PostToolUse: "after",
    PostToolUseFailure: "after",
    Stop: "stop",
  },
  promptEvent: "UserPromptSubmit",
  sandboxStep: "Leave Claude Code's own /sandbox off: ours cannot start inside it.",
  nextStep: "Start a new Claude Code session; /hooks lists them.",
  entry: (line, timeout, blocks) => ({
    hooks: [{ type: "command", command: blocks ? line + OR_BLOCK : line, timeout }],
  }),
  tools: {
    Bash: tools.SHELL,
    PowerShell: POWERSHELL,
    Monitor: MONITOR,
    Read: tools.READ,
    NotebookRead: tools.READ,
    Write: tools.WRITE,
    Edit: tools.EDIT,
    MultiEdit: tools.EDIT,
    NotebookEdit: tools.EDIT,
    LS: tools.LIST,
    Glob: tools.GLOB,
    Grep: tools.GREP,
    LSP: tools.INSPECT,
    ReadMcpResourceTool: tools.MCP_RESOURCE,
    ReadMcpResourceDirTool: tools.MCP_RESOURCE,
    Artifact: transfer("Artifact"),
    Projects: transfer("Projects"),
    Workflow: WORKFLOW,
    ExitWorktree: EXIT_WORKTREE,
    WebFetch: tools.FETCH,
    WebSearch: tools.WEB_SEARCH,
    Agent: SUBAGENT,
    Task: SUBAGENT,
    TodoWrite: tools.todoList("todos"),
    TaskCreate: TASK_CREATE,
    TaskUpdate: TASK_UPDATE,
    ...tools.harmless(`TaskGet TaskList TaskOutput TaskStop KillShell BashOutput StructuredOutput AskUserQuestion
      EnterPlanMode ExitPlanMode Skill ToolSearch ListAgents SendMessage SendUserMessage ReportFindings ScheduleWakeup
      CronList ListMcpResourcesTool RefreshMcpTools WaitForMcpServers ReadNotifications PushNotification ProposeGoal
      ProposeSkills ShowOnboardingRolePicker`),
  },
  // It trims a path, and on Windows it takes `/c/…` for a drive.
  readings: (path) => [process.platform === "win32" ? path.trim().replace(/^\/([a-z])\//i, "$1:/") : path.trim()],
  toolUse: namedToolUse,
  succeeded,
  canAsk: (event) => event.hook_event_name !== "PreSkillShellCommand",
  verdict: ({ decision, reason }, { hook_event_name: hookEventName = "PreToolUse" }) => ({
    hookSpecificOutput: { hookEventName, permissionDecision: decision, permissionDecisionReason: reason },
  }),
  rewritten: (updatedInput, reply) => ({
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: reply?.decision,
      permissionDecisionReason: reply?.reason,
      updatedInput,
    },
  }),
  sendBack: (reason) => ({ decision: "block", reason }),
  notice: (systemMessage) => ({ systemMessage }),
};
