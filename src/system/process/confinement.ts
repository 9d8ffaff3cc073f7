import type { Access } from "#guards/effect.ts";

export type SandboxKind = "bwrap" | "landlock" | "seatbelt";

/** The policy's path rules, for a sandbox to enforce on what no command line shows. */
export interface PathRules {
  /**
   * False when a rule refuses this, or would ask about it. `path` is absolute, with no link before its last name.
   * Merely lying outside the workspace does not count, and nor do the rules on `.git`: git itself must write there.
   */
  may(access: Access, path: string, folder: boolean): boolean;
  /** Files and folders outside the workspace at or under which `may` can be false. They need not exist. */
  outside: readonly string[];
}

/** What the OS sandbox holds one command to. */
export interface Confinement {
  network: boolean;
  /** The workspace and its roots are read-only too. */
  frozen: boolean;
  /** The workspace first, then the other folders that count as it. Absolute, without links. */
  roots: readonly string[];
  /** More files and folders that it may write, beside the roots and the temp folder. One that ends in `/` is made if it is missing. */
  writable: readonly string[];
  /** Every command in the line is read-only. */
  readOnly: boolean;
  /** Every command in the line is git, or one that reads no file, such as `cd` and `echo`. */
  onlyGit: boolean;
  paths: PathRules;
}

export interface Launch {
  argv: string[];
  env: Record<string, string>;
  /** On Windows: the arguments are already quoted, for cmd. */
  verbatim?: boolean;
}

export interface OsSandbox {
  kind: SandboxKind;
  /** The launch that runs `launch`, in `cwd`, under `confinement`. It works on pipes and on a pseudo-terminal. */
  confine(launch: Launch, cwd: string, confinement: Confinement): Promise<Launch>;
  /** Synchronous, so that it can run as the process exits. */
  close(): void;
}
