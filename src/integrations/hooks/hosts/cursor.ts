import type { Fields } from "#guards/fields.ts";
import { fieldsOf } from "#guards/fields.ts";
import type { ToolUse } from "../event.ts";
import { exitCodeIn, namedToolUse, optionalText, texts } from "../event.ts";
import { OR_BLOCK, POSIX_OR_BLOCK } from "../hook-line.ts";
import type { Host } from "../host.ts";
import * as tools from "../tools.ts";

function toolUse(event: Fields): ToolUse {
  if (event.hook_event_name === "beforeShellExecution") return { name: "Shell", input: { command: event.command } };
  if (event.hook_event_name === "beforeReadFile") return { name: "Read", input: { file_path: event.file_path } };
  const use = namedToolUse(event);
  if (event.hook_event_name !== "beforeMCPExecution" && !use.name.startsWith("MCP:")) return use;
  const server = optionalText(event, "mcp_server_name") ?? "unknown";
  return { ...use, mcpName: `mcp__${server}__${use.name.replace(/^MCP:/, "")}` };
}

/** On Windows it sends a path as a URL has it: `/c:/work`. */
export function localPath(path: string, platform: string = process.platform): string {
  return platform === "win32" ? path.replace(/^\/([a-z])(?::|%3a)(?=[/\\]|$)/i, "$1:") : path;
}

export const CURSOR: Host = {
  name: "cursor",
  folder: ".cursor",
  file: "hooks.json",
  managed: () => ({
    linux: "/etc/cursor/hooks.json",
    darwin: "/Library/Application Support/Cursor/hooks.json",
    win32: "C:\\ProgramData\\Cursor\\hooks.json",
  }),
  own: {
    read: ["skills", "skills-cursor", "projects/*/{terminals,agent-tools,mcps}", "~/.agents/skills"],
    write: ["plans"],
  },
  events: {
    sessionStart: "start",
    preToolUse: "before",
    postToolUse: "after",
    postToolUseFailure: "after",
    stop: "stop",
  },
  otherEvents: { beforeShellExecution: "before", beforeMCPExecution: "before", beforeReadFile: "before" },
  promptEvent: "beforeSubmitPrompt",
  nextStep: "Cursor's settings list them under Hooks.",
  required: { version: 1 },
  entry: (line, timeout, blocks) => ({
    command: blocks ? line + (process.platform === "win32" ? OR_BLOCK : POSIX_OR_BLOCK) : line,
    timeout,
    ...(blocks && { failClosed: true }),
  }),
  tools: {
    Shell: tools.SHELL,
    Read: tools.READ,
    Write: tools.WRITE,
    Edit: tools.EDIT,
    StrReplace: tools.EDIT,
    EditNotebook: tools.EDIT,
    Delete: tools.DELETE,
    LS: tools.LIST,
    Glob: tools.GLOB,
    Grep: tools.GREP,
    ReadLints: tools.INSPECT,
    WebFetch: tools.FETCH,
    WebSearch: tools.WEB_SEARCH,
    Task: tools.DELEGATE,
    TodoWrite: tools.todoList("todos"),
    ...tools.harmless("AskQuestion SwitchMode CreatePlan ListMcpResources"),
  },
  readings: (path) => [localPath(path)],
  folderOf: (event) => localPath(optionalText(event, "cwd") ?? texts(event.workspace_roots)[0] ?? "."),
  toolUse,
  succeeded: (event) => event.hook_event_name === "postToolUse" && exitCodeIn(fieldsOf(event.tool_output)) === 0,
  // For any other event it accepts `ask`, and runs the call.
  canAsk: ({ hook_event_name: name }) => name === "beforeShellExecution" || name === "beforeMCPExecution",
  verdict: ({ decision, reason }) => ({ permission: decision, user_message: reason, agent_message: reason }),
  sendBack: (reason) => ({ followup_message: reason }),
  notice: () => undefined,
};
