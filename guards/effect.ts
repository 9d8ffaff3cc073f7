interface Launch {
  cwd?: string;
  /** The caller asks for the network. */
  network?: boolean;
}

/** What a call would do, as its tool declares it from the arguments alone. Paths are relative to the call's folder. */
export type Effect =
  | { kind: "read" | "write" | "delete"; path: string }
  /** A line for a shell. */
  | ({ kind: "command"; line: string } & Launch)
  /** A program and its arguments, with no shell in between. */
  | ({ kind: "program"; argv: readonly string[] } & Launch)
  /** `address` is what the URL's host resolved to, once that is known. */
  | { kind: "fetch"; url: string; address?: string }
  /** Use of the network at an address that the user chose, such as their search service. */
  | { kind: "network"; what: string }
  /** Starts a subagent that can change things. It counts as a change, and each of its own calls is judged later. */
  | { kind: "delegate"; what: string }
  /** Something that cannot be looked into, such as a tool that declares nothing. `what` names it for a person. */
  | { kind: "unknown"; what: string };

export type Access = "read" | "create" | "modify" | "delete";

export interface PathEffect {
  kind: "path";
  access: Access;
  /** Absolute, as it was spelled. */
  path: string;
  /** Absolute, with every link followed. */
  real: string;
  folder: boolean;
  /** How a command comes to touch it. Absent for a tool's own path. */
  via?: "argument" | "redirection";
  /** A folder whose files' contents are read: all of them, those not ignored, or those that are not dot-files either. */
  deep?: "all" | "unignored" | "visible";
  /** A command shows only its name, size and times, or those of what is in it. */
  listed?: true;
  /** A command deletes it with all that is in it, and it is not a folder that a build or an install makes again. */
  recursive?: true;
}

/** A word whose value is known only once the command runs. */
export interface UnknownWord {
  /** As it was written. */
  source: string;
  /** What its value surely starts with. */
  prefix: string;
  /** It may become any number of words, as an unquoted expansion does. */
  many: boolean;
}

export type Word = string | UnknownWord;

/** One simple command of a line. A wrapper such as `sudo` is one, and the command that it runs is another. */
export interface CommandEffect {
  kind: "command";
  /** The program and its arguments, expanded and unquoted. Never empty. */
  words: readonly Word[];
  /**
   * The same, as an `allow` would name them: a program in a system folder by its name, and without harmless options
   * before a subcommand (`git -C src --no-pager log` is `git log`).
   */
  gist: readonly Word[];
  /** The words of the wrappers before it, as in `sudo -u me`. Empty for a command inside `sh -c`. */
  lead: readonly Word[];
  /** The command as it is shown to the user. */
  text: string;
  /** Absolute and without links. Undefined when it cannot be known. */
  cwd: string | undefined;
  /** Why it is not read-only, in a few words. Undefined when it is, as is a wrapper that adds nothing. */
  changes?: string;
  /** Why it needs the sandbox or approval even when it is read-only: it reads what no path rule can judge. */
  reaches?: string;
  /** Why no `allow` can fit it: an unknown word, a variable that changes what runs, a parse error. */
  obscure?: string;
  /** It is a known install, fetch or push. */
  network: boolean;
  /** The real path of the existing script or executable that it runs by path: `./build.sh`, `sh build.sh`. */
  script?: string;
  /** It reads the standard input of the whole line, perhaps through a filter, so whoever can write there can talk to it. */
  openInput?: boolean;
  /** If the whole line exits 0, then this command ran and exited 0. */
  decisive: boolean;
  /** The git branches that it acts on: a push's destinations, else HEAD. Present only when `CallLocation.branches` is set. */
  branches?: readonly string[] | "all" | "unknown";
  /** The variables that the line has set for it. Null stands for a value that is known only once it runs. */
  variables?: Readonly<Record<string, string | null>> | "unknown";
  /** The words that say what it is to do, as `s3` and `rm` in `aws --profile x s3 rm`. */
  verbs?: readonly string[];
  /** Long flags that it does not spell out: `git push origin +main` implies `--force`. */
  implied?: readonly string[];
  /** Its HTTP requests, each as "METHOD address". */
  requests?: readonly string[];
  /** What it sends to a database: each statement on one line, without comments, and with its strings emptied. */
  statements?: readonly string[];
  /** It runs on another machine or in a container. Only rules judge it: the mode judges the command that sends it. */
  remote?: true;
  /** The commands that have surely exited 0 when it starts, each by how many effects earlier it stands. */
  follows?: readonly number[];
}

export interface HostEffect {
  kind: "host";
  /** In lower case, without port, brackets or a last dot. */
  host: string;
  /** Absent when it is not known. */
  port?: number;
  /** Judged by the host's name or literal address and, once that is known, by what it resolved to. */
  reach: "public" | "private" | "loopback";
  /** Present when a command names it. */
  via?: "argument";
  /** The command is not one that fetches any URL: it names the host of its own database or service. */
  mentioned?: true;
}

export interface NetworkEffect {
  kind: "network";
  what: string;
  /** Set when it is a command that needs the network. */
  command?: CommandEffect;
}

/** An effect once the machine has been consulted. Judging one needs nothing else. */
export type ResolvedEffect =
  PathEffect | CommandEffect | HostEffect | NetworkEffect | Extract<Effect, { kind: "unknown" | "delegate" }>;

export function isChange(effect: ResolvedEffect): boolean {
  switch (effect.kind) {
    case "path":
      return effect.access !== "read";
    case "command":
      return effect.changes !== undefined;
    case "host":
    case "network":
      return false;
    case "unknown":
    case "delegate":
      return true;
  }
}
