// What the write monitor tells the journal while a command runs, and the caller once it has ended.

/**
 * A system call that is paused, and may yet fail. Paths are absolute, with no link before their last name. A link
 * there is followed if the call would follow it. Bytes that are not UTF-8 are escaped: see `#system/files/path-bytes.ts`.
 */
export type Write =
  /** Nothing is there yet. "create" makes a file, a symbolic link, a pipe or a socket. */
  | { kind: "create" | "mkdir"; path: string }
  /** A file that exists is opened for writing, or truncated. What is later written to it is not reported. */
  | { kind: "overwrite"; path: string }
  /** A file, a link or an empty folder. */
  | { kind: "delete"; path: string }
  /** Its mode or owner. */
  | { kind: "attributes"; path: string }
  /** "rename" replaces what is at `path`, "exchange" swaps the two, and "link" gives `from` a second name. */
  | { kind: "rename" | "exchange" | "link"; from: string; path: string };

export interface CommandStart {
  /** False when no write will be reported: with no sandbox, or where the monitor cannot run. */
  watched: boolean;
  /** The sandbox keeps the workspace read-only for it. */
  readOnly: boolean;
  /** A terminal session or a job, which may live on after the call that starts it. */
  terminal: boolean;
  /** The files that its processes now hold open for writing. Empty, at no cost, once they have all ended. */
  openFiles(): string[];
}

/** Hears of one command, on the main thread. A job left in the background goes on writing after the command's exit. */
export interface WriteListener {
  /**
   * The call waits until this returns, or until its promise settles. If it throws, the call fails with the error's
   * `code`, or EIO. It hears of writes to files anywhere, so it must be quick to pass over a path.
   */
  before(write: Write): void | Promise<void>;
  /** A call went ahead whose path could not be read. */
  missed(): void;
  /** Its last process has ended or, if it is not watched, its first. For most commands, before `Shell.run` resolves. */
  ended(): void;
}

export interface WriteObserver {
  /** Awaited before each command and terminal session starts, and again if a command is rerun outside the sandbox. */
  starting(command: CommandStart): WriteListener | Promise<WriteListener>;
}

/** What a watched command tried, each once, in order. */
export interface Attempts {
  /** Writes that the sandbox refuses, wherever they are. */
  refused: string[];
  /** Those of them that would have made a folder. */
  refusedFolders: string[];
  /** Hidden files that it opened for reading. Only the seccomp sandbox sees these. */
  hidden: string[];
  /** Writes that it allows outside the roots and the temp folders: to caches, granted folders and private layers. */
  outside: string[];
  /** `address:port`, `[address]:port`, a Unix socket's path, or `@name` for an abstract one. They may have succeeded. */
  connects: string[];
  /** A list was cut at its limit. */
  truncated: boolean;
}

/** What a sandbox lets one command do, by real path. */
export interface WriteLimits {
  /** `write` is absent for a change that the journal does not hear of, such as of a device or of times. */
  refuses(path: string, write?: Write): boolean;
  /** Present when the monitor is the sandbox: it then fails the calls that these two name. */
  hides?(path: string): boolean;
}
