// Rules that name a whole tool.
import { toolsOfKind } from "#guards/builtin-tools.ts";
import { type Decision, leftOut, type Outcome, wider } from "../entry.ts";

const SUBAGENTS = ["Agent", "Task", "task"];
const EDITS = ["Edit", "MultiEdit", "NotebookEdit", "Write", "edit_file", "write_file"];

/** The tools that a name stands for: Claude Code's, then ours. */
const SAME = new Map([
  ["Bash", ["Bash", "run_shell", "run_command"]],
  ["Read", ["Read", "read_file", "view_image"]],
  ["Edit", EDITS],
  ["MultiEdit", ["MultiEdit", "edit_file"]],
  ["Write", ["Write", "write_file"]],
  ["Glob", ["Glob", "glob"]],
  ["Grep", ["Grep", "grep"]],
  ["LS", ["LS", "list_dir"]],
  ["WebFetch", ["WebFetch", "web_fetch"]],
  ["WebSearch", ["WebSearch", "web_search"]],
  ["Agent", SUBAGENTS],
  ["Task", SUBAGENTS],
  ["Skill", ["Skill", "skill"]],
  ["TodoWrite", ["TodoWrite", "todo_write"]],
  ["AskUserQuestion", ["AskUserQuestion", "ask_user"]],
]);

/** Tools that can do the same and more. A refusal must cover them, and a permission must not. */
const ALSO_REFUSED = new Map([
  ["Bash", ["terminal_session"]],
  ["Read", ["Grep", "grep"]],
  ["Edit", toolsOfKind("edit", "move", "delete").filter((name) => !EDITS.includes(name))],
  ["MultiEdit", ["apply_patch"]],
  ["Write", ["apply_patch"]],
]);

export const CLAUDE_TOOLS = [...new Set([...SAME.values()].flat())].filter((name) => /^[A-Z]/.test(name));

export function toolRule(decision: Decision, name: string): Outcome {
  if (name.startsWith("mcp__")) return mcpRule(decision, name);
  if (decision === "allow" && name.includes("*")) return leftOut("an allow must name its tool, or its MCP server");
  const same = SAME.get(name) ?? [name];
  const more = decision === "allow" ? [] : (ALSO_REFUSED.get(name) ?? []);
  const notes = more.length > 0 ? [wider(`it also holds for ${more.join(", ")}`)] : [];
  return { rule: { decision, tools: [...same, ...more] }, notes };
}

function mcpRule(decision: Decision, name: string): Outcome {
  const [, server = "", ...tool] = name.split("__");
  if (decision === "allow" && (server === "" || server.includes("*"))) {
    return leftOut("an allow must name its tool, or its MCP server");
  }
  const theirs = tool.length === 0 && !server.endsWith("*") ? `${name}__*` : name;
  const ours = theirs.replace(/[^A-Za-z\d*]/gu, "_");
  return { rule: { decision, tools: [...new Set([theirs, ours])] }, notes: [] };
}
