import type { FileDiff } from "./file-diff.ts";

export interface CommandCall {
  /** It changes files only by commands that start through the launcher, so the write monitor may see all that it does. */
  launches?: boolean;
  /** What it is known to delete or overwrite, as absolute paths. A snapshot may not reach them. */
  paths?: readonly string[];
  /** Awaited while a command waits to take a file of which no copy can be kept. If it rejects, the file stays. */
  beforeLoss?(effect: { kind: "delete" | "write"; path: string }, problem: string): Promise<void>;
}

export interface RolledBack {
  /** Absolute paths that stay as they are. `why` is a short phrase. */
  left: { path: string; why: string }[];
  /** Sentences on what became of git's state. */
  notes: string[];
}

/** The record of what a session has changed, by which changes are reported and taken back. */
export interface Journal {
  /**
   * What is recorded from here on is undone together, and with the turns just before it that have the same `group`.
   * It costs nothing until something changes.
   */
  beginTurn(label: string, group?: string): void;
  /** Until this is called, undo refuses the turn. Never rejects. */
  endTurn(): Promise<void>;
  /** A command seems to be coming: if it will need a snapshot, starts the slow first scan in the background. */
  warm(): void;
  /** Loads the code that records changes, and touches no file. */
  load?(): void;
  /** For file tools. `paths` are absolute, and hold every file or link that `work` may change. */
  aroundFiles<T>(paths: readonly string[], work: () => Promise<T>): Promise<T>;
  /** For a call that is not read-only: records what it changes, even if `work` rejects. */
  aroundCommand<T>(
    work: () => Promise<T>,
    notice: (text: string) => void,
    signal: AbortSignal,
    call?: CommandCall,
  ): Promise<T>;
  /** Why a call could not be taken back, as a phrase. `watched` when the write monitor will see its commands. */
  coverProblem?(call: { command: boolean; watched: boolean; paths: readonly string[] }): Promise<string | undefined>;
  /** Gives a test, for later, of whether a change that is made to a file from now on is this session's. */
  authorship?(): (path: string) => boolean;
  /** The present moment. */
  mark(): number;
  /** How many commands have run with neither the write monitor nor a snapshot, and so may have changed anything. */
  unwatchedCommands(): number;
  /** The absolute paths that now differ from what they were at `mark`, each once, less ignored files that commands wrote. */
  changedSince(mark: number): string[];
  /** How those files differ. Paths are absolute. */
  diffsSince?(mark: number): Promise<FileDiff[]>;
  /** Takes back what was recorded since `mark`, except where that would lose someone else's work. */
  rollBack(mark: number): Promise<RolledBack>;
  /** Synchronous, so that it can run as the process exits. */
  close(): void;
}
