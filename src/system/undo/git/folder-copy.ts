import fs from "node:fs";
import { join } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import { statsOf } from "../disk-state.ts";
import { makePrivateFolder } from "../store.ts";

/** Where objects cannot be linked, as on another file system, this much of them is copied. */
const MOST_COPIED_BYTES = 128 * MEGABYTE;
/** File times come from a coarse clock, so a file this new could change again and keep its time. */
const SETTLED_MS = 25;
/** Files in these folders are added and removed, but never changed. */
const OBJECT_FOLDER = /(?:^|\/)objects\/(?:[0-9a-f]{2}|pack)$/;
/** A file in a copy that lacks some objects. */
const INCOMPLETE = "cst-incomplete";

export function isComplete(copy: string): boolean {
  return fs.existsSync(copy) && !fs.existsSync(join(copy, INCOMPLETE));
}

/** A copy of a git folder that is cheap to keep up to date: objects and large files are hard links. */
export class FolderCopy {
  readonly source: string;
  readonly path: string;
  readonly #stamps = new Map<string, string>();
  readonly #listings = new Map<string, Set<string>>();
  #copiedBytes = 0;

  constructor(source: string, path: string) {
    this.source = source;
    this.path = path;
  }

  update(name = "", isObject = false): void {
    const stats = statsOf(join(this.source, name));
    try {
      if (stats?.isDirectory()) this.#updateFolder(name, stats);
      else if (!stats || !this.#isUnchanged(name, stats)) this.#updateFile(name, stats, isObject);
    } catch (error) {
      // Git removed it meanwhile.
      if (codeOf(error) !== "ENOENT") throw error;
    }
  }

  /** Whether nothing but objects has changed since the last update. */
  isCurrent(name = ""): boolean {
    const stats = statsOf(join(this.source, name));
    if (!stats) return name === "" && !this.#listings.has(name);
    if (!this.#isUnchanged(name, stats)) return false;
    const holdsObjects = (child: string): boolean => child === "objects" && !/(?:^|\/)refs\b/.test(name);
    return [...(this.#listings.get(name) ?? [])].every(
      (child) => holdsObjects(child) || this.isCurrent(name ? `${name}/${child}` : child),
    );
  }

  #updateFolder(name: string, stats: fs.Stats): void {
    const [unchanged, holdsObjects] = [this.#isUnchanged(name, stats), OBJECT_FOLDER.test(name)];
    if (unchanged && holdsObjects) return;
    const old = this.#listings.get(name);
    if (!old) {
      this.#remove(name);
      makePrivateFolder(join(this.path, name));
    }
    const children = unchanged && old ? old : new Set(fs.readdirSync(join(this.source, name)));
    this.#listings.set(name, children);
    for (const child of old === children ? children : new Set([...(old ?? []), ...children])) {
      if (!child.endsWith(".lock")) this.update(name ? `${name}/${child}` : child, holdsObjects);
    }
    this.#stamp(name, stats);
  }

  #updateFile(name: string, stats: fs.Stats | undefined, isObject: boolean): void {
    this.#remove(name);
    if (!stats) return;
    const [from, to] = [join(this.source, name), join(this.path, name)];
    if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
    else if (stats.isFile() && (isObject || stats.size > MEGABYTE)) this.#link(from, to, stats.size, name);
    else if (stats.isFile()) fs.copyFileSync(from, to);
    this.#stamp(name, stats);
  }

  #link(from: string, to: string, size: number, name: string): void {
    try {
      fs.linkSync(from, to);
    } catch {
      if (name.includes("objects/")) this.#copiedBytes += size;
      if (name.includes("objects/") && this.#copiedBytes > MOST_COPIED_BYTES) {
        fs.writeFileSync(join(this.path, INCOMPLETE), "");
      } else fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    }
  }

  #remove(name: string): void {
    if (!this.#stamps.has(name) && !this.#listings.has(name)) return;
    for (const child of this.#listings.get(name) ?? []) this.#remove(name ? `${name}/${child}` : child);
    fs.rmSync(join(this.path, name), { recursive: true, force: true });
    this.#stamps.delete(name);
    this.#listings.delete(name);
  }

  #isUnchanged(name: string, stats: fs.Stats): boolean {
    return this.#stamps.get(name) === stampOf(stats);
  }

  #stamp(name: string, stats: fs.Stats): void {
    this.#stamps.set(name, Math.abs(Date.now() - stats.mtimeMs) > SETTLED_MS ? stampOf(stats) : "");
  }
}

/** Without the time of the inode's last change, which making a link moves. */
function stampOf({ ino, size, mtimeMs }: fs.Stats): string {
  return `${ino} ${size} ${mtimeMs}`;
}

/** For a file that git replaces whole and never changes in place. */
export function linkOrCopy(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch {
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  }
}
