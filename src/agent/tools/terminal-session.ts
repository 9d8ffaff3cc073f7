import { z } from "zod";
import { argvOf, effectOfRun, needsShell } from "#guards/calls/argv.ts";
import type { Effect } from "#guards/effect.ts";
import { limitedProgress } from "#system/process/output-text.ts";
import type { Command } from "#system/process/shell.ts";
import type { Terminal, TerminalOutput } from "#system/process/terminals.ts";
import { commandText, launchArguments } from "./commands.ts";
import { useJob } from "./job-session.ts";
import { defineTool, serviceOf, type ToolContext } from "./tool.ts";

const size = z.int().min(1).max(1000).optional();

const input = z.strictObject({
  action: z.enum(["exec", "list", "close", "resize", "send_signal"]),
  session_id: z.string().optional(),
  command: commandText.optional(),
  args: z.array(commandText).optional(),
  input: z.string().max(1_000_000).optional(),
  signal: z.string().optional(),
  cols: size,
  rows: size,
  until: z.string().max(1000).optional(),
  ...launchArguments,
});

const output = z.object({
  session_id: z.string().optional(),
  output: z.string().optional(),
  running: z.boolean().optional(),
  exitCode: z.number().optional(),
  truncated: z.boolean().optional(),
  sessions: z.array(z.object({ session_id: z.string(), command: z.string() })).optional(),
});

type Request = z.infer<typeof input>;
type Reply = z.infer<typeof output>;

export const terminalSession = defineTool({
  name: "terminal_session",
  kind: "execute",
  manual:
    "A real pseudo-terminal, 8 at most, for servers, watchers and prompts. A read ends after a short silence or, given `until`, when the output matches. What is typed into a shell is judged like any command, and editing keys and history are refused there. A session keeps the sandbox and network it started with.",
  description:
    "PTY, also for servers. exec starts command or types input (add \\n), then reads to a silence or regex until.",
  input,
  output,
  alone: true,
  needsDisk: true,
  effects(request) {
    const effects = launchEffects(request);
    if (request.action !== "exec" || !request.input) return effects;
    return [...effects, { kind: "command", line: request.input.replaceAll("\r", "\n"), cwd: request.cwd }];
  },
  effectsNow(request, services) {
    const effects = launchEffects(request);
    if (request.action !== "exec" || !request.session_id || !request.input) return effects;
    if (services.jobs?.find(request.session_id))
      throw new Error("A job has no stdin. Start a terminal session to type into.");
    return typingEffects(serviceOf(services, "terminals").get(request.session_id), request.input);
  },
  async run(request, context): Promise<Reply> {
    const terminals = serviceOf(context, "terminals");
    const jobs = (context.jobs?.running ?? []).map(({ id, command }) => ({ session_id: id, command }));
    if (request.action === "list") return { sessions: [...terminals.list().map(summary), ...jobs] };
    const job = context.jobs?.find(request.session_id ?? "");
    if (job) return useJob(job, request, context);
    const terminal = request.session_id ? terminals.get(request.session_id) : undefined;
    if (!terminal) return start(request, context);
    switch (request.action) {
      case "exec":
        return read(terminal, request, context);
      case "close":
        return reply(terminal, await terminal.close());
      case "resize":
        terminal.resize(request);
        return { session_id: terminal.id, running: terminals.list().includes(terminal) };
      case "send_signal":
        terminal.signal(request.signal ?? "");
        return read(terminal, { until: request.until, timeout: request.timeout }, context);
    }
  },
});

function checkFields({ action, session_id, command, args, signal, cols, rows }: Request): void {
  if (action === "list") return;
  if (action === "exec") {
    if (!session_id && !command) throw new Error("exec needs a command to start, or the session_id of a session.");
    if (session_id && (command || args?.length)) {
      throw new Error("Give command to start a session, or session_id and input to type into one, but not both.");
    }
    return;
  }
  if (!session_id) throw new Error(`${action} needs a session_id. The action "list" gives them.`);
  if (action === "resize" && !cols && !rows) throw new Error("resize needs cols, rows or both.");
  if (action === "send_signal" && !signal) throw new Error('send_signal needs a signal, such as "SIGINT".');
}

function runOf({ command = "", args = [] }: Request): Command["run"] {
  return args.length === 0 && needsShell(command) ? command : argvOf(command, args);
}

function launchEffects(request: Request): Effect[] {
  checkFields(request);
  if (request.action !== "exec" || request.session_id) return [];
  return [effectOfRun(runOf(request), request.cwd, request.network)];
}

function typingEffects(terminal: Terminal, text: string): Effect[] {
  const { run, cwd, network } = terminal.start;
  const typed = terminal.commandsFor(text);
  if (!typed) return [effectOfRun(run, cwd, network)];
  const effects = typed.folders.flatMap((folder) => typed.lines.map((line) => effectOfRun(line, folder, network)));
  return typed.unseen && effects.length > 0
    ? [...effects, { kind: "unknown", what: `Typing ${JSON.stringify(text)}` }]
    : effects;
}

async function start(request: Request, context: ToolContext): Promise<Reply> {
  const { workspace, confinement, signal } = context;
  signal.throwIfAborted();
  const terminal = await serviceOf(context, "terminals").open({
    run: runOf(request),
    cwd: workspace.absolute(request.cwd ?? "."),
    // What is typed later is not the line that was judged, so the session gets none of that line's exceptions.
    confinement: confinement && { ...confinement, onlyGit: false, readOnly: false },
    network: request.network === true || confinement?.network === true,
    cols: request.cols,
    rows: request.rows,
  });
  try {
    if (request.input) {
      // Only once it runs is it known whether a shell will read the input.
      await terminal.ready(signal);
      await context.clear(typingEffects(terminal, request.input));
    }
    return await read(terminal, request, context);
  } catch (error) {
    // The caller never learns the id, so nobody else would close it.
    await terminal.close();
    throw error;
  }
}

async function read(terminal: Terminal, request: Omit<Request, "action">, context: ToolContext): Promise<Reply> {
  const { input, until, timeout } = request;
  if (request.network && terminal.start.confinement?.network === false) {
    throw new Error(`Session ${terminal.id} started without the network. Start another with network: true.`);
  }
  const { signal, progress } = context;
  const result = await terminal.read({
    input,
    until,
    timeoutSeconds: timeout,
    signal,
    onOutput: limitedProgress(progress),
  });
  if (result.timedOut) {
    const awaited = until ? JSON.stringify(until) : "a silence";
    context.notice(`Session ${terminal.id} timed out waiting for ${awaited}. It is still running: exec reads on.`);
  }
  return reply(terminal, result);
}

function reply({ id }: Terminal, { output, exitCode, truncated }: TerminalOutput): Reply {
  const read = { session_id: id, output, ...(truncated && { truncated }) };
  return exitCode === undefined ? { ...read, running: true } : { ...read, running: false, exitCode };
}

function summary({ id, start: { run } }: Terminal): { session_id: string; command: string } {
  return { session_id: id, command: typeof run === "string" ? run : run.join(" ") };
}
