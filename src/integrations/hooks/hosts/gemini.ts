import { join } from "node:path";
import type { Fields } from "#guards/fields.ts";
import { fieldsOf } from "#guards/fields.ts";
import type { ToolUse } from "../event.ts";
import { namedToolUse, optionalText } from "../event.ts";
import { OR_BLOCK } from "../hook-line.ts";
import type { Host } from "../host.ts";
import * as tools from "../tools.ts";
import { readings, searchedFor } from "./gemini-paths.ts";

function toolUse(event: Fields): ToolUse {
  const context = fieldsOf(event.mcp_context);
  const [server, tool] = [optionalText(context, "server_name"), optionalText(context, "tool_name")];
  return { ...namedToolUse(event), mcpName: server && tool && `mcp__${server}__${tool}` };
}

/** The result is text for the model, which names an exit code only when it is not 0. */
function succeeded(event: Fields): boolean {
  const result = fieldsOf(event.tool_response);
  const told = optionalText(result, "llmContent") ?? "";
  const failed = /^(Exit Code: (?!0$)|Signal: (?!\(none\))|Command (was|moved|is running))/m.test(told);
  return /^(Output|Exit Code): /m.test(told) && !failed && !result.error && !fieldsOf(event.tool_input).is_background;
}

const REPLACE: tools.HostTool = {
  ...tools.EDIT,
  effects: (input, cwd, readings) =>
    tools.EDIT.effects(input, cwd, (path) => [
      ...readings(path),
      ...(input.old_string === "" ? [] : searchedFor(path, cwd)),
    ]),
};

const READING_AGENTS = ["codebase_investigator", "cli_help"];

const SUBAGENT: tools.HostTool = {
  effects: (input, ...rest) =>
    READING_AGENTS.includes(String(input.agent_name)) ? [] : tools.DELEGATE.effects(input, ...rest),
};

export const GEMINI: Host = {
  name: "gemini",
  folder: ".gemini",
  file: "settings.json",
  movedFolder: (env) => env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, ".gemini"),
  managed: ({ GEMINI_CLI_SYSTEM_SETTINGS_PATH: moved }) => ({
    linux: moved || "/etc/gemini-cli/settings.json",
    darwin: moved || "/Library/Application Support/GeminiCli/settings.json",
    win32: moved || "C:\\ProgramData\\gemini-cli\\settings.json",
  }),
  own: {
    read: ["skills", "extensions", "tmp/*/tool-outputs", "~/.agents/skills", "**/@google/gemini-cli/bundle/builtin"],
    write: ["GEMINI.md", "tmp/*/memory", "tmp/*/plans", "tmp/*/*/plans"],
  },
  events: { SessionStart: "start", BeforeTool: "before", AfterTool: "after", AfterAgent: "stop" },
  promptEvent: "BeforeAgent",
  sandboxStep: "Leave Gemini CLI's own sandbox off: ours cannot start inside it.",
  nextStep: "Start a new Gemini CLI session; /hooks lists them.",
  entry: (line, seconds, blocks) => ({
    hooks: [{ type: "command", command: blocks ? line + OR_BLOCK : line, timeout: seconds * 1000 }],
  }),
  tools: {
    run_shell_command: tools.SHELL,
    read_file: tools.READ,
    read_many_files: tools.READ_MANY,
    write_file: tools.WRITE,
    replace: REPLACE,
    list_directory: tools.LIST,
    glob: tools.GLOB,
    grep_search: tools.GREP,
    search_file_content: tools.GREP,
    web_fetch: tools.FETCH,
    google_web_search: tools.WEB_SEARCH,
    write_todos: tools.todoList("todos"),
    invoke_agent: SUBAGENT,
    read_mcp_resource: tools.MCP_RESOURCE,
    ...tools.harmless(`ask_user update_topic complete_task get_internal_docs activate_skill enter_plan_mode exit_plan_mode
      save_memory list_background_processes read_background_output list_mcp_resources tracker_create_task
      tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize`),
  },
  readings,
  toolUse,
  succeeded,
  // Only recent versions know `ask`, the others run the call, and an event does not tell which this is.
  canAsk: () => false,
  verdict: ({ decision, reason }) => ({ decision, reason }),
  rewritten: (tool_input, reply) => ({
    decision: reply?.decision,
    hookSpecificOutput: { hookEventName: "BeforeTool", tool_input },
  }),
  sendBack: (reason) => ({ decision: "deny", reason }),
  notice: (systemMessage) => ({ systemMessage }),
};
