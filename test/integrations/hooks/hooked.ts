// The executable, called as a host calls its hook.
import { product } from "#test/support/product.ts";

const EVENTS = {
  "claude-code": ["PreToolUse", "PostToolUse", "Stop"],
  codex: ["PreToolUse", "PostToolUse", "Stop"],
  gemini: ["BeforeTool", "AfterTool", "AfterAgent"],
  cursor: ["preToolUse", "postToolUse", "stop"],
};

export function hooked(host, { files = {}, flags = [] } = {}) {
  const place = product(files);
  const [beforeName, afterName, stopName] = EVENTS[host];
  const common =
    host === "cursor"
      ? { conversation_id: "s", cwd: "", workspace_roots: [place.root] }
      : { session_id: "s", cwd: place.root };
  const raw = (event) =>
    place.cli(["guard", "hook", host, ...flags], { stdin: JSON.stringify({ ...common, ...event }) });

  async function send(event) {
    const { code, stdout, stderr } = await raw(event);
    if (code !== 0) throw new Error(`exit ${code}: ${stderr}`);
    return stdout ? JSON.parse(stdout) : null;
  }

  const before = (tool_name, tool_input, more = {}) =>
    send({ hook_event_name: beforeName, tool_name, tool_input, ...more });
  const after = (tool_name, tool_input, more = {}) =>
    send({ hook_event_name: afterName, tool_name, tool_input, ...more });
  const stop = (more = {}) => send({ hook_event_name: stopName, ...more });

  async function decision(...call) {
    const out = await before(...call);
    return out && (out.hookSpecificOutput?.permissionDecision ?? out.decision ?? out.permission);
  }
  return { ...place, raw, send, before, after, stop, decision };
}
