// A plugin's tools. Each runs in the plugin's worker, or as a command of its own.
import type { Effect } from "#guards/effect.ts";
import { BoundedText } from "#system/process/bounded-text.ts";
import type { OutsideTool } from "../outside-tool.ts";
import type { Launcher } from "./launch.ts";
import type { Perm, ToolEntry } from "./manifest.ts";
import { excerpt, type Form } from "./protocol.ts";
import type { Answerer } from "./worker.ts";

const ANY_VALUE: Form<unknown> = { wanted: "any value", read: (result) => result ?? null };

export function toolsOf(launcher: Launcher, worker: Answerer | undefined): OutsideTool[] {
  const { name: plugin, manifest } = launcher.plugin;
  return manifest.tools.map((tool) => {
    const { name, command, perm } = tool;
    return {
      name,
      source: { kind: "plugin", name: plugin },
      description: tool.description,
      input: tool.parameters,
      output: tool.output ?? (command && { type: "string" }),
      effects: effectsOf(perm, `the tool ${name} of the plugin ${plugin}`),
      access: perm === "read" || perm === "net" ? "read" : "write",
      async run(args, { signal }) {
        if (command) return runCommandTool(launcher, { ...tool, command }, args, signal);
        return worker?.ask({ method: "tool", params: { name, args: args ?? {} }, form: ANY_VALUE, signal });
      },
    };
  });
}

/** Which files a plugin writes cannot be known or staged, so it is asked about first, and undone from a snapshot. */
function effectsOf(perm: Perm, what: string): Effect[] {
  if (perm === "read") return [];
  return [{ kind: perm === "net" ? "network" : "unknown", what }];
}

const MOST_STDOUT = 8 * 2 ** 20;
const MOST_STDERR = 8000;

/** The arguments go to stdin as JSON, and stdout is the result. */
async function runCommandTool(
  launcher: Launcher,
  tool: ToolEntry & { command: string[] },
  args: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  signal.throwIfAborted();
  const { child, ended, kill } = await launcher.command(tool.command);
  const [stdout, stderr] = [new BoundedText(MOST_STDOUT), new BoundedText(MOST_STDERR)];
  child.stdout?.setEncoding("utf8").on("data", (text: string) => stdout.add(text));
  child.stderr?.setEncoding("utf8").on("data", (text: string) => stderr.add(text));
  child.stdin?.end(`${JSON.stringify(args ?? {})}\n`);

  const limit = AbortSignal.timeout(tool.seconds * 1000);
  const stop = AbortSignal.any([signal, limit]);
  stop.addEventListener("abort", kill);
  if (stop.aborted) kill();
  const { ok, how } = await ended;
  stop.removeEventListener("abort", kill);
  signal.throwIfAborted();

  const subject = `The tool ${tool.name} of the plugin ${launcher.plugin.name}`;
  if (ok) return tool.output === undefined ? stdout.toString() : parsed(stdout.toString(), subject);
  const ending = limit.aborted ? `timed out after ${tool.seconds} s, and was stopped` : how;
  const said = stderr.toString().trim() || stdout.toString().trim().slice(-MOST_STDERR);
  throw new Error(`${subject} ${ending}.${said && `\n${said}`}`);
}

function parsed(text: string, subject: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    throw new Error(`${subject} declares an output, but did not print JSON. It printed: ${excerpt(text)}`);
  }
}
