// Reads what is at a path, and stores its content.
import fs from "node:fs";
import { win32 } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { isWindowsPath } from "#guards/windows/paths.ts";
import { pathForSystem, pathFromBytes } from "#system/files/path-bytes.ts";
import { ABSENT, type Owner, type State, UNREACHABLE, type Unkept } from "./change.ts";

/** A larger file is not read to see whether it has changed. It is copied only when it is about to be displaced. */
export const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** Stores a file's content, and gives its id. */
export type StoreContent = (bytes: Buffer) => string;

export function onDisk(path: string): string | Buffer {
  // Names on Windows are UTF-16, and may hold lone surrogates of their own.
  return process.platform === "win32" ? path : pathForSystem(path);
}

export function exists(path: string): boolean {
  return fs.existsSync(onDisk(path));
}

export function namesIn(folder: string): string[] {
  const names = fs.readdirSync(onDisk(folder));
  if (!names.some((name) => name.includes("\ufffd"))) return names;
  return fs.readdirSync(onDisk(folder), "buffer").map((name) => pathFromBytes(Buffer.from(name)));
}

const QUIETLY = { throwIfNoEntry: false } as const;

export function statsOf(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(onDisk(path), QUIETLY);
  } catch (error) {
    if (["ENOTDIR", "ELOOP"].includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** Undefined also behind a folder that cannot be entered. */
export function statsIfReachable(path: string): fs.Stats | undefined {
  try {
    return statsOf(path);
  } catch {
    return undefined;
  }
}

export function stateFrom(path: string, stats: fs.Stats, keep: StoreContent): State {
  const mode = stats.mode & 0o7777;
  const owner = ownerOf(stats);
  if (stats.isDirectory()) return { kind: "folder", mode, owner };
  const bytes = contentOf(path, stats);
  if (!bytes) return unread(stats);
  if (stats.isSymbolicLink()) return { kind: "link", target: pathFromBytes(bytes), owner };
  return { kind: "file", id: keep(bytes), mode, inode: stats.nlink > 1 ? stats.ino : undefined, owner };
}

function ownerOf({ uid, gid }: fs.Stats): Owner | undefined {
  return process.getuid?.() === 0 ? [uid, gid] : undefined;
}

/** It stays the same when the file or folder is renamed. */
export function identityStamp(stats: fs.Stats): string {
  return stats.isDirectory()
    ? `folder ${stats.ino} ${stats.birthtimeMs}`
    : `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}

export function unread(stats: fs.Stats): Unkept {
  const stamp = identityStamp(stats);
  if (!stats.isFile()) return { kind: "unkept", stamp };
  const copy = new Bun.CryptoHasher("sha1").update(stamp).digest("hex");
  return { kind: "unkept", stamp, copy, mode: stats.mode & 0o7777, owner: ownerOf(stats) };
}

export function sizeAndTime({ stamp }: Unkept): { size: number; modified: number } {
  const [, size, modified] = stamp.split(" ");
  return { size: Number(size), modified: Number(modified) };
}

/** Whether `path` holds what `state` describes, or a restored copy of it, which has its size and time but a new inode. */
export function stillHolds(path: string, state: Unkept): boolean {
  const stats = statsIfReachable(path);
  if (!stats) return false;
  if (identityStamp(stats) === state.stamp) return true;
  const { size, modified } = sizeAndTime(state);
  return stats.isFile() && stats.size === size && Math.abs(stats.mtimeMs - modified) < 1;
}

function contentOf(path: string, stats: fs.Stats): Buffer | undefined {
  try {
    if (stats.isSymbolicLink()) return Buffer.from(fs.readlinkSync(onDisk(path), "buffer"));
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    // A link or a pipe may have taken the file's place by now.
    const file = fs.openSync(onDisk(path), fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    try {
      return fs.readFileSync(file);
    } finally {
      fs.closeSync(file);
    }
  } catch {
    return undefined;
  }
}

/** Looks at paths without following any link: what lies behind one is absent. For one moment only, as it caches. */
export class DiskView {
  readonly #keep: StoreContent;
  readonly #folders = new Map<string, boolean>();

  constructor(keep: StoreContent) {
    this.#keep = keep;
  }

  state(path: string): State {
    try {
      const stats = this.isFolder(folderOf(path)) ? statsOf(path) : undefined;
      return stats ? stateFrom(path, stats, this.#keep) : ABSENT;
    } catch (error) {
      if (!["EACCES", "ENAMETOOLONG"].includes(codeOf(error))) throw error;
      return UNREACHABLE;
    }
  }

  /** For a change that goes ahead even when the store takes no copy. */
  stateOrStamp(path: string): State {
    try {
      return this.state(path);
    } catch {
      const stats = statsIfReachable(path);
      return stats ? unread(stats) : UNREACHABLE;
    }
  }

  isFolder(path: string): boolean {
    if (folderOf(path) === path) return true;
    const known = this.#folders.get(path) ?? (this.isFolder(folderOf(path)) && statsOf(path)?.isDirectory() === true);
    this.#folders.set(path, known);
    return known;
  }
}

// Bun's own `join` turns the lone surrogates that stand for bytes in a name that is not UTF-8 into U+FFFD.

export { child as childOf } from "#guards/links.ts";

/** Takes an absolute path. */
export function folderOf(path: string): string {
  return isWindowsPath(path) ? win32.dirname(path) : path.slice(0, path.lastIndexOf("/")) || "/";
}

/** The last name in an absolute path. */
export function nameOf(path: string): string {
  return isWindowsPath(path) ? win32.basename(path) : path.slice(path.lastIndexOf("/") + 1);
}
