import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { win32 } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { isWindowsPath } from "#guards/windows/paths.ts";
import { ABSENT, type State, UNREACHABLE } from "./change.ts";

export const MAX_FILE_MEGABYTES = 64;
export const MAX_FILE_BYTES = MAX_FILE_MEGABYTES * 1024 * 1024;

/** Stores a file's content, and gives its id. */
export type StoreContent = (bytes: Buffer) => string;

const ESCAPE = 0xdc00;

/** In a name that is not UTF-8, each high byte becomes a lone surrogate, which no real name holds. */
function nameFrom(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}

export function onDisk(path: string): string | Buffer {
  // Names on Windows are UTF-16, and may hold lone surrogates of their own.
  if (path.isWellFormed() || process.platform === "win32") return path;
  const parts = Array.from(path, (character) =>
    character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) - ESCAPE),
  );
  return Buffer.concat(parts);
}

export function namesIn(folder: string): string[] {
  const names = fs.readdirSync(onDisk(folder));
  if (!names.some((name) => name.includes("\ufffd"))) return names;
  return fs.readdirSync(onDisk(folder), "buffer").map((name) => nameFrom(Buffer.from(name)));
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

export function stateFrom(path: string, stats: fs.Stats, keep: StoreContent): State {
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: "folder", mode };
  const bytes = contentOf(path, stats);
  if (!bytes) return { kind: "unkept", stamp: `${stats.ino} ${stats.size} ${stats.mtimeMs}` };
  if (stats.isSymbolicLink()) return { kind: "link", target: nameFrom(bytes) };
  return { kind: "file", id: keep(bytes), mode, inode: stats.nlink > 1 ? stats.ino : undefined };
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
