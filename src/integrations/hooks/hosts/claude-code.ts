import { argumentEffects } from "#guards/calls/argument-effects.ts";
import type { Fields } from "#guards/fields.ts";
import { exitCodeIn, fieldsOf, namedToolUse, optionalText } from "../event.ts";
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

const SUBAGENT: tools.HostTool = {
  effects: (input, cwd) => (input.subagent_type === "Explore" ? [] : tools.DELEGATE.effects(input, cwd)),
};

const MONITOR: tools.HostTool = {
  like: "run_shell",
  effects: (input, cwd) => (input.command ? tools.SHELL.effects(input, cwd) : [{ kind: "unknown", what: "Monitor" }]),
};

/** Its line is read as a POSIX shell's. That finds a denied command, but is too rough to allow one. */
const POWERSHELL: tools.HostTool = {
  like: "run_shell",
  effects: (input, cwd) => [...tools.SHELL.effects(input, cwd), { kind: "unknown", what: "PowerShell" }],
};

const MCP_RESOURCE: tools.HostTool = {
  effects: ({ uri }) => argumentEffects({ name: "read", access: "read" }, { uri }),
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
  settings: ".claude/settings.json",
  folderVariable: "CLAUDE_CONFIG_DIR",
  events: {
    SessionStart: "start",
    PreToolUse: "before",
    PostToolUse: "after",
    PostToolUseFailure: "after",
    Stop: "stop",
  },
  nextStep: "Start a new Claude Code session; /hooks lists them.",
  entry: (command, timeout) => ({ hooks: [{ type: "command", command, timeout }] }),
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
    ReadMcpResourceTool: MCP_RESOURCE,
    WebFetch: tools.FETCH,
    WebSearch: tools.WEB_SEARCH,
    Agent: SUBAGENT,
    Task: SUBAGENT,
    TodoWrite: tools.todoList("todos"),
    TaskCreate: TASK_CREATE,
    TaskUpdate: TASK_UPDATE,
    TaskGet: tools.NO_WORK,
    TaskList: tools.NO_WORK,
    TaskOutput: tools.NO_WORK,
    TaskStop: tools.NO_WORK,
    KillShell: tools.NO_WORK,
    StructuredOutput: tools.NO_WORK,
    BashOutput: tools.NO_WORK,
    AskUserQuestion: tools.NO_WORK,
    EnterPlanMode: tools.NO_WORK,
    ExitPlanMode: tools.NO_WORK,
    Skill: tools.NO_WORK,
    ToolSearch: tools.NO_WORK,
  },
  todoTool: "TodoWrite (or TaskUpdate)",
  toolUse: namedToolUse,
  succeeded,
  canAsk: () => true,
  verdict: ({ decision, reason }) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: decision, permissionDecisionReason: reason },
  }),
  sendBack: (reason) => ({ decision: "block", reason }),
  notice: (systemMessage) => ({ systemMessage }),
};
