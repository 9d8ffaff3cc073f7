import type { Access } from "#guards/effect.ts";
import type { ConnectionRules, SandboxServer } from "./connections.ts";
import type { Namespaces } from "./namespaces.ts";
import type { WriteLimits } from "./writes.ts";

export type SandboxKind = "bwrap" | "landlock" | "seccomp" | "seatbelt";

/** The policy's path rules, for a sandbox to enforce on what no command line shows. */
export interface PathRules {
  /**
   * False when a rule refuses this, or would ask about it. `path` is absolute, with no link before its last name.
   * Merely lying outside the workspace does not count, and nor do the rules on `.git`: git itself must write there.
   */
  may(access: Access, path: string, folder: boolean): boolean;
  /** The files of one folder whose names are not significant all get the same answers from `may`. */
  isSignificant?(name: string): boolean;
  /** Whether a rule that closes this folder may have an exception inside it. */
  hasExceptionIn?(folder: string): boolean;
  /** Absent for a command that only reads or searches. */
  loading?: {
    /** Files of secrets that `may` lets it read. Git must still leave them out. */
    loaded: readonly string[];
    /** Whether a file is hidden, and the user could open it to commands. */
    mayAsk(path: string): boolean;
  };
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
  /** Without them there is no proxy, and `network` alone decides. With them, it still opens what ssh needs. */
  connections?: ConnectionRules;
}

export interface Launch {
  argv: string[];
  env: Record<string, string>;
  /** Where this process starts it, if not in the command's own folder. */
  cwd?: string;
  /** On Windows: the arguments are already quoted, for cmd. */
  verbatim?: boolean;
  /** For the write monitor, where the command's own view of the files does not show what it may write. */
  limits?: WriteLimits;
  /** Told of each connection that a watched command starts, named as in `Attempts`. The call waits until it settles. */
  connecting?(target: string): void | Promise<void>;
  /** Told when a watched command starts to listen on a socket. */
  listening?(): void;
  /** A descriptor for the command to inherit as its number 3. */
  channel?: number;
}

/** A git hook, or a git setting that can run a program, which a command has written only in the sandbox. */
export interface HeldChange {
  /** Names it in a sentence. */
  what: string;
  path: string;
  before: string;
  after: string;
  /** Makes it real. */
  apply(): Promise<void>;
}

/** What commands have changed privately since this was last asked. */
export interface Aftermath {
  notices: string[];
  held: HeldChange[];
}

export interface OsSandbox {
  kind: SandboxKind;
  /**
   * The launch that runs `launch`, in `cwd`, under `confinement`. It works on pipes and on a pseudo-terminal.
   * If `watched`, it sets up the write monitor, and must be spawned with the monitor's channel.
   */
  confine(launch: Launch, cwd: string, confinement: Confinement, watched?: boolean): Promise<Launch>;
  /** Starts what outlasts a command, and finds the paths that `confinement` restricts. */
  warm?(env: Launch["env"], confinement: Confinement): Promise<void>;
  /** Before the first command. A sandbox that has this starts its commands in these namespaces itself. */
  nestIn?(namespaces: Namespaces): void;
  /** Absent where nothing is written privately. */
  aftermath?(): Promise<Aftermath>;
  /** The hidden files that commands have tried to load since this was last asked. */
  hiddenReads?(): string[];
  /** Told whenever the ports that commands listen on change. Only a sandbox with a network of its own calls it. */
  onServers?(servers: SandboxServer[]): void;
  /** Synchronous, so that it can run as the process exits. */
  close(): void;
}
