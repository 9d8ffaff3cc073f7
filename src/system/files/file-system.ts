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
}

export function byPath(a: { path: string }, b: { path: string }): number {
  if (a.path === b.path) return 0;
  return a.path < b.path ? -1 : 1;
}
