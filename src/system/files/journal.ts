/** The record of what a session has changed, by which changes are reported and taken back. */
export interface Journal {
  /** What is recorded from here on is undone together. It costs nothing until something changes. */
  beginTurn(label: string): void;
  /** A command seems to be coming: starts the slow first scan of the workspace, in the background. */
  warm(): void;
  /** For file tools. `paths` are absolute, and hold every file or link that `work` may change. */
  aroundFiles<T>(paths: readonly string[], work: () => Promise<T>): Promise<T>;
  /** For a command that is not read-only: whatever differs afterwards is its doing, even if `work` rejects. */
  aroundCommand<T>(work: () => Promise<T>, notice: (text: string) => void, signal: AbortSignal): Promise<T>;
  /** The present moment. */
  mark(): number;
  /** How many commands have run with no snapshot, and so may have changed anything. */
  unwatchedCommands(): number;
  /** The absolute paths that now differ from what they were at `mark`, each once. */
  changedSince(mark: number): string[];
  /** Takes back what was recorded since `mark`. Gives the absolute paths that it left, because they were edited since. */
  rollBack(mark: number): Promise<string[]>;
  /** Synchronous, so that it can run as the process exits. */
  close(): void;
}
