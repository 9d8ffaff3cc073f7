import { z } from "zod";
import type { Command, CommandResult } from "#system/process/shell.ts";
import type { ToolContext } from "../tool.ts";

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

export const commandResult = z
  .object({ exitCode: z.number(), stdout: z.string(), stderr: z.string(), timedOut: z.boolean() })
  .meta({ id: "CommandResult" });

/** Runs a command in the call's sandbox and, if that blocks it and it may leave, once more outside. */
export async function execute(
  run: Command["run"],
  { cwd = ".", timeout }: { cwd?: string; timeout?: number },
  context: ToolContext,
): Promise<CommandResult> {
  const { shell, workspace, confinement, signal, progress } = context;
  const command = { run, cwd: workspace.absolute(cwd), timeoutSeconds: timeout, signal, onOutput: progress };
  const { blocked, ...result } = await shell.run({ ...command, confinement });
  if (confinement && blocked !== undefined && (await context.mayLeaveSandbox(blocked))) return shell.run(command);
  return result;
}
