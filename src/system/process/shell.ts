import type { Confinement } from "./confinement.ts";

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
}

export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

export interface CommandOutcome extends CommandResult {
  /** What the OS sandbox seems to have stopped, when a confined command failed that way. */
  blocked?: string;
}

export interface Shell {
  /** Rejects only when the command cannot start, or is cancelled. */
  run(command: Command): Promise<CommandOutcome>;
  /** Ends whatever is still running. */
  close(): void;
}
