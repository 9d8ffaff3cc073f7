import { z } from "zod";
import { commandResult, commandText, execute, launchArguments } from "./commands/execute.ts";
import { defineTool } from "./tool.ts";

export const runShell = defineTool({
  name: "run_shell",
  kind: "execute",
  sets: ["minimal"],
  mistakenFor: "bash sh shell exec execsync execute executecommand run spawn spawnsync command $",
  manual:
    "No stdin and no model keys. At a time-out (exit code 124) or a cancel, the whole process group dies. Past 8 million characters, each stream keeps its start and its end. A job left in the background ends with the session.",
  description: "No stdin. A failing command does not throw. timeout in seconds (120).",
  input: z.strictObject({ command: commandText.min(1), ...launchArguments }),
  output: commandResult,
  exitCode: ({ exitCode }) => exitCode,
  effects: ({ command, cwd, network }) => [{ kind: "command", line: command, cwd, network }],
  run: ({ command, ...launch }, context) => execute(command, launch, context),
});
