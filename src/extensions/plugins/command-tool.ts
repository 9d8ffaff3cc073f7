// One run of a command tool: the arguments go to stdin as JSON, and stdout is the result.
import { BoundedText } from "#system/process/bounded-text.ts";
import { excerpt } from "./answers.ts";
import type { Launcher } from "./launch.ts";
import type { ToolEntry } from "./manifest.ts";

const MOST_STDOUT = 8 * 2 ** 20;
const MOST_STDERR = 8000;

export async function runCommandTool(
  launcher: Launcher,
  tool: ToolEntry & { command: string[] },
  args: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  signal.throwIfAborted();
  const { child, ended, kill } = launcher.command(tool.command);
  const [stdout, stderr] = [new BoundedText(MOST_STDOUT), new BoundedText(MOST_STDERR)];
  child.stdout?.setEncoding("utf8").on("data", (text: string) => stdout.add(text));
  child.stderr?.setEncoding("utf8").on("data", (text: string) => stderr.add(text));
  child.stdin?.end(`${JSON.stringify(args ?? {})}\n`);

  const limit = AbortSignal.timeout(tool.seconds * 1000);
  const stop = AbortSignal.any([signal, limit]);
  stop.addEventListener("abort", kill);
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
