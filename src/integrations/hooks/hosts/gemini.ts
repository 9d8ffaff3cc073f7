import type { Fields } from "#guards/fields.ts";
import type { ToolUse } from "../event.ts";
import { fieldsOf, namedToolUse, optionalText } from "../event.ts";
import type { Host } from "../host.ts";
import * as tools from "../tools.ts";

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

export const GEMINI: Host = {
  name: "gemini",
  settings: ".gemini/settings.json",
  events: { SessionStart: "start", BeforeTool: "before", AfterTool: "after", AfterAgent: "stop" },
  nextStep: "Start a new Gemini CLI session; /hooks lists them.",
  entry: (command, seconds) => ({ hooks: [{ type: "command", command, timeout: seconds * 1000 }] }),
  tools: {
    run_shell_command: tools.SHELL,
    read_file: tools.READ,
    read_many_files: tools.READ_MANY,
    write_file: tools.WRITE,
    replace: tools.EDIT,
    list_directory: tools.LIST,
    glob: tools.GLOB,
    grep_search: tools.GREP,
    search_file_content: tools.GREP,
    web_fetch: tools.FETCH,
    google_web_search: tools.WEB_SEARCH,
    write_todos: tools.todoList("todos"),
    ask_user: tools.NO_WORK,
    update_topic: tools.NO_WORK,
    complete_task: tools.NO_WORK,
    get_internal_docs: tools.NO_WORK,
    activate_skill: tools.NO_WORK,
    enter_plan_mode: tools.NO_WORK,
    exit_plan_mode: tools.NO_WORK,
  },
  todoTool: "write_todos, if you have it",
  toolUse,
  succeeded,
  // Its reference knows only allow and deny. A version that does not know `ask` runs the call.
  canAsk: () => false,
  verdict: ({ decision, reason }) => ({ decision, reason }),
  sendBack: (reason) => ({ decision: "deny", reason }),
  notice: (systemMessage) => ({ systemMessage }),
};
