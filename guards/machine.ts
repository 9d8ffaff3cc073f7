// The types that say where a call is judged, and through which the guards see the file system.

export type EntryKind = "file" | "folder" | "link";

/** All that the guards ask of the outside world. Paths are absolute, and a link at the end of one is not followed. */
export interface Machine {
  home: string;
  /** The folder that `$TMPDIR` names for commands. */
  temp: string;
  /** The absolute folders of PATH, as they are spelled there. */
  programFolders?: readonly string[];
  /** Whether two names that differ only in letter case are one file. */
  caseless: boolean;
  /** What reads command lines, when it is not a shell like bash. */
  shell?: "cmd";
  /** Where a file has several names (other cases, short 8.3 ones): the path as stored. Undefined when nothing is there. */
  storedPath?(path: string): string | undefined;
  /** A variable of the environment that commands inherit. */
  variable?(name: string): string | undefined;
  /** Undefined when nothing is there. Pipes and devices count as files. */
  kind(path: string): EntryKind | undefined;
  /** Undefined for anything but a small, regular file. */
  readText(path: string): string | undefined;
  readLink(path: string): string;
  /** Empty for what cannot be listed. */
  list(folder: string): { name: string; kind: EntryKind }[];
}

/** Where the guarded agent works. Every folder is absolute, with no link in its path. */
export interface GuardEnvironment {
  machine: Machine;
  workspace: string;
  /** Folders that path patterns can start with, such as `$CONFIG`. */
  places: Readonly<Record<string, string>>;
}

/** Where a call is made. */
export interface CallLocation {
  machine: Machine;
  /** The call's folder, with no link in its path. */
  cwd: string;
  /** Whether to look up git branches, which is needed only when a rule has `branches`. */
  branches?: boolean;
  /** Whether to follow which commands have passed within a line, which is needed only when a rule has `unless`. */
  passes?: boolean;
}

/** The same machine with no files and no variables. */
export function emptied(machine: Machine): Machine {
  const nothing = (): undefined => undefined;
  return { ...machine, kind: nothing, list: () => [], readText: nothing, variable: nothing };
}
