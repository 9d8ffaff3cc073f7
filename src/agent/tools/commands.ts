import { z } from "zod";
import { effectOfRun, lineOrArgv } from "#guards/calls/argv.ts";
import { codeOf } from "#guards/errors.ts";
import type { Command, CommandResult } from "#system/process/shell.ts";
import { startFailure } from "#system/process/shell.ts";
import { defineTool, serviceOf, type ToolContext } from "./tool.ts";

const DAY = 86_400;

export const commandText = z.string().refine((text) => !text.includes("\0"), "cannot contain a NUL character");

/** The arguments of every tool that starts a command. */
export const launchArguments = {
  cwd: z.string().optional(),
  timeout: z
    .number()
    .positive()
    .transform((seconds) => Math.min(seconds, DAY))
    .optional(),
  network: z.boolean().optional(),
};

const commandResult = z
  .object({
    exitCode: z.number(),
    stdout: z.string(),
    stderr: z.string(),
    timedOut: z.boolean(),
    truncated: z.boolean().optional(),
  })
  .meta({ id: "CommandResult" });

async function execute(
  run: Command["run"],
  { cwd = ".", timeout }: { cwd?: string; timeout?: number },
  context: ToolContext,
): Promise<CommandResult> {
  const shell = serviceOf(context, "shell");
  const { workspace, signal, progress } = context;
  const command = { run, cwd: workspace.absolute(cwd), timeoutSeconds: timeout, signal, onOutput: progress };
  const outcome = await context.withReruns((confinement) => shell.run({ ...command, confinement }));
  const { exitCode, stdout, stderr, timedOut, truncated } = outcome;
  return { exitCode, stdout, stderr, timedOut, ...(truncated && { truncated }) };
}

export const runShell = defineTool({
  name: "run_shell",
  kind: "execute",
  sets: ["minimal"],
  mistakenFor: "bash sh shell exec execsync execute executecommand run spawn spawnsync command $",
  manual:
    "No stdin and no model keys. At a time-out (exit code 124) or a cancel, the whole process group dies. Past 8 million characters, each stream keeps its start and its end, and the result has `truncated: true`. A job left in the background ends with the session.",
  description: "No stdin. A failing command does not throw. timeout in seconds (120).",
  input: z.strictObject({ command: commandText.min(1), ...launchArguments }),
  output: commandResult,
  exitCode: ({ exitCode }) => exitCode,
  effects: ({ command, cwd, network }) => [{ kind: "command", line: command, cwd, network }],
  run: ({ command, ...launch }, context) => execute(command, launch, context),
});

const LONGEST_COMPLAINT = 5000;
const CODES = new Map([
  ["No such file or directory", "ENOENT"],
  ["command not found", "ENOENT"],
  ["Not a directory", "ENOTDIR"],
  ["Permission denied", "EACCES"],
  ["Exec format error", "ENOEXEC"],
]);

export const runCommand = defineTool({
  name: "run_command",
  kind: "execute",
  manual:
    "Like `run_shell`, for one program and its arguments with no shell in between. A `command` with a pipe, a glob or a variable goes to the shell; `args` never expand.",
  description: "args stay literal.",
  input: z.strictObject({ command: commandText.min(1), args: z.array(commandText).optional(), ...launchArguments }),
  output: commandResult,
  exitCode: ({ exitCode }) => exitCode,
  effects: ({ command, args, cwd, network }) => [effectOfRun(lineOrArgv(command, args), cwd, network)],
  async run({ command, args, ...launch }, context) {
    const argv = lineOrArgv(command, args);
    if (typeof argv === "string") return execute(argv, launch, context);
    const [program = ""] = argv;
    try {
      const result = await execute(argv, launch, context);
      return startFailure(program, wrapperCode(program, result)) ?? result;
    } catch (error) {
      const failure = startFailure(program, codeOf(error));
      if (!failure) throw error;
      return failure;
    }
  },
});

/** In a sandbox it is a wrapper that fails to start the program, and it says so in one line. */
function wrapperCode(program: string, { exitCode, stdout, stderr }: CommandResult): string {
  if (![126, 127].includes(exitCode) || stdout || stderr.length > LONGEST_COMPLAINT) return "";
  const [, subject, reason = ""] = /^(?:\S*env: )?['‘]?(.+?)['’]?: ([^:]+)\n$/.exec(stderr) ?? [];
  if (subject !== program) return "";
  return CODES.get(reason) ?? /^cannot be run \((\w+)\)$/.exec(reason)?.[1] ?? "";
}
