// What a private copy of the workspace offers. `openCopy` makes one.
import type { GuardEnvironment, Machine } from "#guards/machine.ts";
import type { Scope } from "#guards/policy/policy.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { FileSystem } from "#system/files/file-system.ts";
import type { Journal } from "#system/files/journal.ts";
import type { Searcher } from "#system/files/searcher.ts";
import type { Workspace } from "#system/files/workspace.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Namespaces } from "#system/process/namespaces.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import type { FileState, Tree } from "./tree.ts";

export interface PrivateCopy {
  /** For the guards. Its workspace has the real one's path if the copy is mounted, and another if not. */
  environment: GuardEnvironment;
  view: View;
  /** The variables for its commands. */
  env: Environment;
  journal: Journal & {
    /** All that differs from the start. */
    changes(): Promise<CopyChange[]>;
    /** The same, as of the last call. */
    recorded(): CopyChange[];
    readonly hasRunCommand: boolean;
    editsSince(mark: number): FileEdit[];
  };
  namespaces?: Namespaces;
  /** The real workspace's scopes as they hold here, with the rules that keep writes inside the copy. */
  scopes(real: readonly Scope[]): readonly Scope[];
  /** For a person. */
  diffsOf(changes: readonly CopyChange[]): FileDiff[];
  /** In git's format, without the content of binary files. */
  patchOf(changes: readonly CopyChange[]): string;
  /** A text, such as a path or a variable's value, with the real workspace's path turned into the copy's. */
  inward(text: string): string;
  outward(text: string): string;
  /** It has begun when this returns, and goes on if the process exits. A killed process's copies are removed too. */
  remove(): Promise<void>;
}

/** How the guards and the file tools see it. */
export interface View {
  machine: Machine;
  /** The machine as this process sees it. */
  host: Machine;
  files: FileSystem;
  searcher: Searcher;
  pdfText: Workspace["pdfText"];
  place: Tree["place"];
  /** Where this process finds a path. A link at its end is followed only if that is asked for. */
  reach(path: string, follow?: boolean): string;
}

/** The net change of one file or link. */
export interface CopyChange {
  /** Relative to the workspace, with slashes. */
  path: string;
  before?: FileState;
  after?: FileState;
  /** Why it cannot be merged, as a phrase that follows the path. */
  problem?: string;
}
