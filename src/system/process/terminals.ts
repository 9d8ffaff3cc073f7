import type { Command } from "./shell.ts";

export interface TerminalSize {
  cols?: number;
  rows?: number;
}

export interface TerminalStart extends Pick<Command, "run" | "cwd" | "confinement">, TerminalSize {
  /** It was started with the network, and keeps it. */
  network: boolean;
}

export interface TerminalRead extends Pick<Command, "timeoutSeconds" | "signal" | "onOutput"> {
  /** Typed first. */
  input?: string;
  /** A regular expression, or literal text, to wait for in place of a short silence. */
  until?: string;
}

export interface TerminalOutput {
  /** Clean text: all that came since the last read. */
  output: string;
  /** Present once the session has ended. */
  exitCode?: number;
  timedOut: boolean;
  /** Present when the middle of `output` was left out, for its size. */
  truncated?: boolean;
}

/** What a shell may run once some text is typed. */
export interface TypedCommands {
  /** Whole commands, earlier typing included. Several when it is unsure how much of that the shell still holds. */
  lines: string[];
  /** The current folder of each shell that may read them. */
  folders: string[];
  /** What reads them cannot be seen, so they may be in any language, and run in any folder. */
  unseen?: true;
}

export interface Terminal {
  readonly id: string;
  readonly start: TerminalStart;
  /** Undefined when no shell can read `input`. Throws when what would run cannot be told from it. */
  commandsFor(input: string): TypedCommands | undefined;
  /** Waits until a new session has had time to start, and leaves its output unread. */
  ready(signal: AbortSignal): Promise<void>;
  /** A read that reports the exit also frees the session's place. */
  read(request: TerminalRead): Promise<TerminalOutput>;
  resize(size: TerminalSize): void;
  /** Signals the foreground job. */
  signal(name: string): void;
  /** Ends every process in the session, and gives what was still unread. */
  close(): Promise<TerminalOutput>;
}

export interface Terminals {
  open(start: TerminalStart): Promise<Terminal>;
  /** Throws for an unknown id. */
  get(id: string): Terminal;
  /** Those still running. */
  list(): Terminal[];
  /** Ends them all. Synchronous, so that it can run as the process exits. */
  close(): void;
}
