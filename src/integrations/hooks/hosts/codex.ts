import { resolve } from "node:path";
import type { Fields } from "#guards/fields.ts";
import { fieldsOf } from "#guards/fields.ts";
import { patchEffects } from "#guards/patch/parse.ts";
import { literalWords } from "#guards/shell/quoting.ts";
import { exitCodeIn, namedToolUse, optionalText, texts } from "../event.ts";
import { OR_BLOCK, POSIX_OR_BLOCK } from "../hook-line.ts";
import type { Host } from "../host.ts";
import * as tools from "../tools.ts";
import { CLAUDE_CODE } from "./claude-code.ts";

const TRANSCRIPT_TAIL = 4 * 2 ** 20;
/** Codex writes its transcript in the background. */
const TRANSCRIPT_WAIT_MS = 500;

/** The event has a command's output and no exit code. The transcript has both. */
async function succeeded(event: Fields): Promise<boolean> {
  const stated = exitCodeIn(fieldsOf(typeof event.tool_response === "string" ? {} : event.tool_response));
  const [path, id] = [optionalText(event, "transcript_path"), optionalText(event, "tool_use_id")];
  if (stated !== undefined || !path || !id) return stated === 0;
  for (const end = Date.now() + TRANSCRIPT_WAIT_MS; Date.now() < end; await Bun.sleep(20)) {
    const code = await recordedExit(path, id).catch(() => undefined);
    if (code !== undefined) return code === 0;
  }
  return false;
}

async function recordedExit(transcript: string, id: string): Promise<unknown> {
  const file = Bun.file(transcript);
  const tail = await file.slice(Math.max(0, file.size - TRANSCRIPT_TAIL)).text();
  const lines = tail.split("\n").filter((line) => line.includes(id));
  const items = lines.map((line) => fieldsOf(fieldsOf(fieldsOf(line).payload).item));
  return items.findLast((item) => item.type === "CommandExecution" && item.id === id)?.exit_code ?? undefined;
}

/** Codex also applies a patch that is sent to its shell, as `[cd FOLDER &&] apply_patch <<EOF`. */
const SHELL: tools.HostTool = {
  ...tools.SHELL,
  effects(input, cwd, readings) {
    const line = texts(input.command ?? input.cmd).join(" ");
    const [, lead = "", patch] = /^(.*?)\bapply_?patch\b.*?(\*\*\* Begin Patch.*\*\*\* End Patch)/s.exec(line) ?? [];
    const moved = literalWords(/\bcd (.*)&&/.exec(lead)?.[1] ?? "") ?? [];
    const folder = resolve(cwd, optionalText(input, "workdir") ?? ".", ...moved.slice(-1));
    const patched = (patch ? patchEffects(patch) : []).map((effect) =>
      "path" in effect ? { ...effect, path: resolve(folder, effect.path) } : effect,
    );
    return [...tools.SHELL.effects(input, cwd, readings), ...patched];
  },
};

/** Codex borrows Claude Code's formats, but a hook that says `ask`, or `allow` with no new input, has failed, and the call runs. */
export const CODEX: Host = {
  name: "codex",
  folder: ".codex",
  file: "hooks.json",
  otherFiles: ["config.toml"],
  movedFolder: (env) => env.CODEX_HOME,
  managed: (env) => ({
    linux: "/etc/codex/hooks.json",
    darwin: "/etc/codex/hooks.json",
    win32: `${env.ProgramData ?? "C:\\ProgramData"}\\OpenAI\\Codex\\hooks.json`,
  }),
  own: { read: ["AGENTS.md", "skills", "plugins", "~/.agents/skills"], write: ["memories"] },
  events: { SessionStart: "start", PreToolUse: "before", PostToolUse: "after", Stop: "stop" },
  promptEvent: "UserPromptSubmit",
  sandboxStep:
    "Start Codex with --sandbox danger-full-access: our sandbox replaces its own, and cannot start inside it.",
  nextStep: "Unless they are managed, Codex skips hooks until you trust them in its /hooks screen.",
  entry(line, timeout, blocks) {
    const commands = blocks ? { command: line + POSIX_OR_BLOCK, commandWindows: line + OR_BLOCK } : { command: line };
    return { hooks: [{ type: "command", ...commands, timeout }] };
  },
  tools: {
    Bash: SHELL,
    shell: SHELL,
    local_shell: SHELL,
    shell_command: SHELL,
    exec_command: SHELL,
    apply_patch: tools.PATCH,
    view_image: tools.READ,
    read_file: tools.READ,
    list_dir: tools.LIST,
    grep_files: tools.GREP,
    web_search: tools.WEB_SEARCH,
    spawn_agent: tools.DELEGATE,
    update_plan: tools.todoList("plan"),
    read_mcp_resource: tools.MCP_RESOURCE,
    // Its goals are not ours, so the guard on `create_goal` must not see that name.
    create_goal: { ...tools.NO_WORK, like: "codex_goal" },
    update_goal: { ...tools.NO_WORK, like: "codex_goal" },
    ...tools.harmless(`get_goal request_user_input message_user wait_agent close_agent resume_agent send_input
      list_agents list_agent_models list_mcp_resources list_mcp_resource_templates tool_search`),
  },
  typesUnseen: true,
  toolUse(event) {
    // A tool in a namespace has that before its name.
    const use = namedToolUse(event);
    return { ...use, name: use.name.replace(/^(multi_agent_v\d|goals)[._]*/, "") };
  },
  succeeded,
  canAsk: () => false,
  verdict: (reply, event) => (reply.decision === "allow" ? undefined : CLAUDE_CODE.verdict(reply, event)),
  rewritten: (updatedInput) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput },
  }),
  sendBack: CLAUDE_CODE.sendBack,
  notice: CLAUDE_CODE.notice,
};
