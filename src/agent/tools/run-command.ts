import { z } from "zod";
import { argvOf } from "#guards/calls/argv.ts";
import { codeOf } from "#guards/errors.ts";
import type { CommandResult } from "#system/process/shell.ts";
import { startFailure } from "#system/process/start-failure.ts";
import { commandResult, commandText, execute, launchArguments } from "./commands/execute.ts";
import { defineTool } from "./tool.ts";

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
  manual: "Like `run_shell`, for one program and its arguments with no shell in between.",
  description: "No shell.",
  input: z.strictObject({ command: commandText.min(1), args: z.array(commandText).optional(), ...launchArguments }),
  output: commandResult,
  exitCode: ({ exitCode }) => exitCode,
  effects: ({ command, args, cwd, network }) => [{ kind: "program", argv: argvOf(command, args), cwd, network }],
  async run({ command, args, ...launch }, context) {
    const argv = argvOf(command, args);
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
