import { z } from "zod";
import { effectOfRun, lineOrArgv } from "#guards/calls/argv.ts";
import { codeOf } from "#guards/errors.ts";
import { BackgroundJob } from "#system/process/background-jobs.ts";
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
    job: z.string().optional(),
  })
  .meta({ id: "CommandResult" });

type Result = z.infer<typeof commandResult>;

const background = z.boolean().optional();
/** The exit code of a command that goes on as a job. */
const STILL_RUNNING = -1;
const NO_JOBS = "No job can be started here. Leave background out, or use terminal_session.";

/** Leaves `withReruns`, since a job is never run again. */
class BecameJob extends Error {
  constructor(readonly job: BackgroundJob) {
    super();
  }
}

function exitCodeOf({ exitCode, job }: Result): number | undefined {
  return job ? undefined : exitCode;
}

async function execute(
  run: Command["run"],
  { cwd = ".", timeout, background = false }: { cwd?: string; timeout?: number; background?: boolean },
  context: ToolContext,
): Promise<Result> {
  const shell = serviceOf(context, "shell");
  const { workspace, signal, progress, jobs } = context;
  if (background && !jobs) throw new Error(NO_JOBS);
  const command = { run, cwd: workspace.absolute(cwd), timeoutSeconds: timeout, signal, onOutput: progress };
  try {
    const { exitCode, stdout, stderr, timedOut, truncated } = await context.withReruns(async (confinement) => {
      const confined = { ...command, confinement };
      const outcome = await (jobs ? jobs.run(shell, confined, background) : shell.run(confined));
      if (outcome instanceof BackgroundJob) throw new BecameJob(outcome);
      return outcome;
    });
    return { exitCode, stdout, stderr, timedOut, ...(truncated && { truncated }) };
  } catch (error) {
    if (!(error instanceof BecameJob)) throw error;
    const { job } = error;
    // A mark records what it wrote last, so that an undo straight after its end covers that too.
    void job.wait(new AbortController().signal).then(() => workspace.journal.mark());
    noticeJob(job.id, background, context);
    return { exitCode: STILL_RUNNING, stdout: job.read().output, stderr: "", timedOut: false, job: job.id };
  }
}

function noticeJob(id: string, asked: boolean, context: ToolContext): void {
  const facts = [
    `Job ${id} is running.`,
    !context.confinement &&
      "With no OS sandbox, undo covers only what it writes while a call runs a command or waits for it.",
  ];
  const advice = [
    !asked && "The user sent the command to the background.",
    context.jobs?.wakes
      ? "You will be told when it ends, even after your answer."
      : "You will be told when it ends, but nothing wakes you once you have answered.",
    `terminal_session with session_id "${id}" waits for it (exec) or ends it (close).`,
  ];
  context.notice(facts.filter(Boolean).join(" "), advice.filter(Boolean).join(" "));
}

export const runShell = defineTool({
  name: "run_shell",
  kind: "execute",
  sets: ["minimal"],
  mistakenFor: "bash sh shell exec execsync execute executecommand run spawn spawnsync command $",
  manual:
    "No stdin and no model keys. At a time-out (exit code 124) or a cancel, the whole process group dies. Past 8 million characters, each stream keeps its start and its end, and the result has `truncated: true`. With `background: true` it starts a [job](goals.md#jobs), and returns at once. What is left running ends with the session.",
  description: "No stdin. A failing command does not throw. timeout in seconds (120). background: told when it ends.",
  input: z.strictObject({ command: commandText.min(1), ...launchArguments, background }),
  output: commandResult,
  exitCode: exitCodeOf,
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
  input: z.strictObject({
    command: commandText.min(1),
    args: z.array(commandText).optional(),
    ...launchArguments,
    background,
  }),
  output: commandResult,
  exitCode: exitCodeOf,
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
