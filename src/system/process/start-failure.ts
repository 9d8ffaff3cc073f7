import type { CommandResult } from "./shell.ts";

/** The result, with a shell's exit code, for a program that the system refused with `code`. Undefined for other codes. */
export function startFailure(program: string, code: string): CommandResult | undefined {
  const failure = (exitCode: number, why: string): CommandResult => ({
    exitCode,
    stdout: "",
    stderr: `${program}: ${why}\n`,
    timedOut: false,
  });
  switch (code) {
    case "ENOENT":
    case "ENOTDIR":
      return failure(127, `not found. ${cureForMissing(program)}`);
    case "EACCES":
      return failure(
        126,
        "not executable: no execute bit, or not a file. Run it with its interpreter, or chmod +x it.",
      );
    case "ENOEXEC":
      return failure(126, "not a program that this system can run. Give a script a #! line, or name its interpreter.");
    default:
      return undefined;
  }
}

function cureForMissing(program: string): string {
  if (!program.includes("/")) return "It is not on PATH. For a file here, start with ./; for a builtin, use run_shell.";
  if (/\s/.test(program)) return "A command with a / is not split: put the arguments in args.";
  return "Check the path, which is relative to cwd, and a script's #! line.";
}
