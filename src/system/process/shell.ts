import type { Aftermath, Confinement } from "./confinement.ts";
import type { Attempts } from "./writes.ts";

export interface Command {
  /** A line for the shell, or a program and its arguments. */
  run: string | readonly string[];
  /** Absolute. */
  cwd: string;
  /** The session's default when left out. */
  timeoutSeconds?: number;
  /** Absent for a command that runs without the OS sandbox. */
  confinement?: Confinement;
  signal: AbortSignal;
  onOutput(text: string): void;
  /** Present when the command may outlive the call that starts it. */
  job?: {
    /** Undo then follows it as it does a terminal session. */
    mayWrite: boolean;
    onStart(): void;
    /** All of its output, of which `onOutput` gets only the start. */
    onText(text: string): void;
    /** Asked when its time is up. */
    isUntimed(): boolean;
  };
  /** When set, the command reads this process's stdin, and these get its output as it comes, unchanged. */
  streams?: { stdout(bytes: Uint8Array): void; stderr(bytes: Uint8Array): void };
}

export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  /** Present when the middle of a stream was left out, for its size. */
  truncated?: boolean;
}

export interface CommandOutcome extends CommandResult {
  /** What the OS sandbox seems to have stopped, when a confined command failed that way. */
  blocked?: string;
  /** With `blocked`, when it is known that the sandbox itself did not start, or that the network was missed. */
  blockedAt?: "start" | "network";
  /** Present when the write monitor watched the command. */
  attempts?: Attempts;
}

export interface Shell {
  /** Rejects only when the command cannot start, or is cancelled. */
  run(command: Command): Promise<CommandOutcome>;
  /** Gets ready, in the background, for a first command with about this confinement. */
  warm?(confinement: () => Confinement | undefined): void;
  /** Saves the harmless part of what sandboxed commands and terminals have changed privately, and gives the rest. */
  aftermath?(): Promise<Aftermath>;
  /** The hidden files that sandboxed commands and terminals have tried to load since this was last asked. */
  hiddenReads?(): string[];
  /** Ends whatever is still running. */
  close(): void;
}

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
