import { codeOf } from "#guards/errors.ts";

export type EntryKind = "file" | "dir" | "link" | "special";

export interface Entry {
  kind: EntryKind;
  size: number;
  mode: number;
  /** A file that has other names too. */
  hardLinked?: boolean;
  /** While it stays the same, so does the content. Absent when that cannot be promised. */
  stamp?: string;
}

/** What a workspace needs of a store of files. Paths are absolute; errors carry a POSIX `code` where there is one. */
export interface FileSystem {
  /** What is at this very path: a link is not followed. */
  entry(path: string): Promise<Entry | undefined>;
  /** With every link followed, also when the path or a link's target does not exist. */
  realPath(path: string): Promise<string>;
  list(folder: string): Promise<{ name: string; kind: EntryKind }[]>;
  read(path: string): Promise<Uint8Array>;
  /** Wholly or not at all. An existing file keeps its mode unless one is given. */
  write(path: string, bytes: Uint8Array, mode?: number): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  /** A file or a link. */
  remove(path: string): Promise<void>;
  makeFolder(path: string): Promise<void>;
  /** Fails unless the folder is empty. */
  removeFolder(path: string): Promise<void>;
  /** Absent where there are no symbolic links. */
  makeLink?(path: string, target: string): Promise<void>;
  readLink?(path: string): Promise<string>;
}

export function byPath(a: { path: string }, b: { path: string }): number {
  if (a.path === b.path) return 0;
  return a.path < b.path ? -1 : 1;
}

const DENIED = "permission denied by the system. Check the mode and owner of the file and its folder";

const CAUSES: Record<string, string> = {
  EACCES: DENIED,
  EPERM: DENIED,
  ENOSPC: "the disk is full. Free some space and try again",
  EDQUOT: "the disk quota is used up. Free some space and try again",
  EFBIG: "the file would be larger than the system allows",
  EROFS: "the file system is read-only",
  ENOENT: "it does not exist",
  ENOTDIR: "part of the path is a file, not a folder. Choose another path",
  ELOOP: "its links go round in a circle. Delete one of them",
  ENAMETOOLONG: "the name is too long. Choose a shorter one",
};

/** A system error in plain words, such as "Cannot write a.txt: the disk is full". Other errors already are. */
export function explained(error: unknown, attempt: string): Error {
  if (!(error instanceof Error)) return new Error(`Cannot ${attempt}: ${String(error)}`);
  const code = codeOf(error);
  if (!code) return error;
  return new Error(`Cannot ${attempt}: ${CAUSES[code] ?? error.message}.`, { cause: error });
}
