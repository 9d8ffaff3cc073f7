import fs from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import { statsOf } from "../disk-state.ts";
import { makePrivateFolder } from "../store.ts";

/** Where objects cannot be linked, as on another file system, this much of them is copied. */
export const MOST_COPIED_BYTES = 128 * MEGABYTE;
/** File times come from a coarse clock, so a file this new could change again and keep its time. */
const SETTLED_MS = 25;
/** Files in these folders are added and removed, but never changed. */
const OBJECT_FOLDER = /(?:^|\/)objects\/(?:[0-9a-f]{2}|pack)$/;
/** There may be thousands of these refs. Git writes one by a rename, which changes the time of its folder. */
const MANY_REFS = /(?:^|\/)refs\/(?:remotes|tags)(?:$|\/)/;
/** A file in a copy that waits for the next session. */
const STAMPS = "cst-stamps-1.json";
/** A file in a copy that lacks some objects. */
const INCOMPLETE = "cst-incomplete";

export function isComplete(copy: string): boolean {
  return fs.existsSync(copy) && !fs.existsSync(join(copy, INCOMPLETE));
}

interface Saved {
  stamps: [name: string, stamp: string][];
  listings: [name: string, children: string[]][];
  copiedBytes: number;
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

  /** Takes over the copy that an earlier session left at `spare`, if there is one and no other session is faster. */
  adopt(spare: string): void {
    try {
      makePrivateFolder(dirname(this.path));
      fs.renameSync(spare, this.path);
      const saved: Saved = JSON.parse(fs.readFileSync(join(this.path, STAMPS), "utf8"));
      fs.rmSync(join(this.path, STAMPS));
      for (const [name, stamp] of saved.stamps) this.#stamps.set(name, stamp);
      for (const [name, children] of saved.listings) this.#listings.set(name, new Set(children));
      this.#copiedBytes = saved.copiedBytes;
    } catch {
      fs.rmSync(this.path, { recursive: true, force: true });
    }
  }

  /** Leaves the copy at `spare` for the next session, or else removes it. */
  release(spare: string): void {
    try {
      if (!isComplete(this.path) || !fs.existsSync(this.source)) return;
      const listings = [...this.#listings].map(([name, children]): [string, string[]] => [name, [...children]]);
      const saved: Saved = { stamps: [...this.#stamps], listings, copiedBytes: this.#copiedBytes };
      fs.writeFileSync(join(this.path, STAMPS), JSON.stringify(saved));
      fs.renameSync(this.path, spare);
    } catch {
      // Another session has left one, or the disk is full.
    } finally {
      fs.rmSync(this.path, { recursive: true, force: true });
    }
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
    const holdsObjects = (path: string): boolean => /(?:^|\/)objects$/.test(path) && !/(?:^|\/)refs\//.test(path);
    return this.#mayHaveChanged(name).every((path) => holdsObjects(path) || this.isCurrent(path));
  }

  /** What to look at in a folder that is itself unchanged. */
  #mayHaveChanged(folder: string): string[] {
    if (OBJECT_FOLDER.test(folder)) return [];
    const paths = [...(this.#listings.get(folder) ?? [])].map((child) => pathIn(folder, child));
    return MANY_REFS.test(folder) ? paths.filter((path) => this.#listings.has(path)) : paths;
  }

  #updateFolder(name: string, stats: fs.Stats): void {
    if (this.#isUnchanged(name, stats)) {
      for (const path of this.#mayHaveChanged(name)) this.update(path);
      return;
    }
    const old = this.#listings.get(name);
    if (!old) {
      this.#remove(name);
      this.#listings.set(name, new Set());
      makePrivateFolder(join(this.path, name));
    }
    const children = fs.readdirSync(join(this.source, name)).filter((child) => !child.endsWith(".lock"));
    const holdsObjects = OBJECT_FOLDER.test(name);
    for (const child of new Set([...(old ?? []), ...children])) this.update(pathIn(name, child), holdsObjects);
    this.#listings.set(name, new Set(children));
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
    for (const child of this.#listings.get(name) ?? []) this.#remove(pathIn(name, child));
    fs.rmSync(join(this.path, name), { recursive: true, force: true });
    this.#stamps.delete(name);
    this.#listings.delete(name);
  }

  #isUnchanged(name: string, stats: fs.Stats): boolean {
    return this.#stamps.get(name) === writeStamp(stats);
  }

  #stamp(name: string, stats: fs.Stats): void {
    this.#stamps.set(name, Math.abs(Date.now() - stats.mtimeMs) > SETTLED_MS ? writeStamp(stats) : "");
  }
}

function pathIn(folder: string, child: string): string {
  return folder ? `${folder}/${child}` : child;
}

/** Without the time of the inode's last change, which making a link moves. */
function writeStamp({ ino, size, mtimeMs }: fs.Stats): string {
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
