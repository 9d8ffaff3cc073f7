// The masks under one folder, kept up to date. After the first walk, the work is in proportion to what has changed.
import type { Dirent, Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { PathRules } from "../confinement.ts";
import type { FolderEvents } from "./folder-events.ts";
import { entriesOf, statOf } from "./paths.ts";

/** "open" undoes "read-only" for something inside such a folder. */
export type Level = "hidden" | "read-only" | "open";

export interface Mask {
  path: string;
  folder: boolean;
  level: Level;
}

/** Judged by their own names only: they are large, and tools fill them. */
const NOT_ENTERED = new Set(["node_modules", ".venv", "venv", "site-packages", "__pycache__"]);
/** A folder changed this lately could change again without getting a new time stamp. */
const SETTLED_MS = 2000;

interface Folder {
  path: string;
  level: Level;
  /** Its subfolders and masked entries. */
  children: Set<string>;
  /** For one that is not watched: its inode and time when it was last listed. */
  stamp?: string;
}

export class Survey {
  readonly #top: Mask;
  readonly #rules: PathRules;
  readonly #events: FolderEvents | undefined;
  readonly #masks = new Map<string, Mask>();
  readonly #folders = new Map<string, Folder>();
  /** Those whose changes cause no event, which must be looked at every time. */
  readonly #unwatched = new Set<Folder>();
  #topInode: number | undefined;
  #mark = 0;

  constructor(top: Mask, rules: PathRules, events: FolderEvents | undefined) {
    this.#top = top;
    this.#rules = rules;
    this.#events = events;
  }

  /** A folder's mask comes before those inside it. */
  masks(): Mask[] {
    const last = this.#mark;
    this.#mark = this.#events?.mark() ?? 0;
    const changed = this.#events ? this.#events.since(last) : [];
    const inode = statOf(this.#top.path)?.ino;
    // A folder that is deleted and made again may get the same inode.
    const stale = !changed || changed.includes(this.#top.path) || inode !== this.#topInode || this.#folders.size === 0;
    if (stale) this.#forget(this.#top.path);
    for (const folder of [...this.#unwatched]) if (this.#unwatched.has(folder)) this.#listIfChanged(folder);
    if (stale) this.#enter(this.#top, true);
    else for (const path of new Set(changed)) this.#renew(path);
    this.#topInode = inode;
    return [...this.#masks.values()].sort((a, b) => a.path.length - b.path.length);
  }

  #renew(path: string): void {
    const parent = this.#folders.get(dirname(path));
    if (!parent) return;
    this.#forget(path);
    parent.children.delete(path);
    const stats = statOf(path);
    if (stats) this.#judge(parent, basename(path), stats);
  }

  #forget(path: string): void {
    this.#masks.delete(path);
    const folder = this.#folders.get(path);
    if (!folder) return;
    this.#folders.delete(path);
    this.#unwatched.delete(folder);
    for (const child of folder.children) this.#forget(child);
  }

  /** A folder is watched only under one that is, or its replacement would go unheard. */
  #enter({ path, level }: Mask, mayWatch: boolean): void {
    const stats = statOf(path);
    if (!stats?.isDirectory()) return;
    const folder: Folder = { path, level, children: new Set() };
    this.#folders.set(path, folder);
    if (!mayWatch || !this.#events?.watch(path, stats.dev)) this.#unwatched.add(folder);
    this.#list(folder, stats);
  }

  #listIfChanged(folder: Folder): void {
    const stats = statOf(folder.path);
    if (!stats?.isDirectory()) this.#forget(folder.path);
    else if (folder.stamp !== stampOf(stats)) this.#list(folder, stats);
  }

  #list(folder: Folder, stats: Stats): void {
    folder.stamp = Date.now() - stats.ctimeMs > SETTLED_MS ? stampOf(stats) : undefined;
    const earlier = folder.children;
    folder.children = new Set();
    for (const child of earlier) this.#masks.delete(child);
    let usual: Level | undefined;
    for (const entry of entriesOf(folder.path)) {
      const isUsual = entry.isFile() && this.#rules.isSignificant?.(entry.name) === false;
      if (isUsual) usual ??= levelOf(join(folder.path, entry.name), false, this.#rules);
      if (!isUsual || usual !== folder.level) this.#judge(folder, entry.name, entry);
    }
    for (const child of earlier) if (!folder.children.has(child)) this.#forget(child);
  }

  #judge(parent: Folder, name: string, entry: Dirent | Stats): void {
    // What a link leads to is judged under its own name.
    if (entry.isSymbolicLink() || (name === ".git" && this.#rules.may("read", parent.path, true))) return;
    const [path, folder] = [`${parent.path === "/" ? "" : parent.path}/${name}`, entry.isDirectory()];
    const found = { path, folder, level: levelOf(path, folder, this.#rules) };
    const entered = folder && found.level !== "hidden" && !NOT_ENTERED.has(name);
    if (found.level !== parent.level) this.#masks.set(path, found);
    if (found.level !== parent.level || entered) parent.children.add(path);
    if (entered && !this.#folders.has(path)) this.#enter(found, !this.#unwatched.has(parent));
  }
}

function stampOf({ ino, ctimeMs }: Stats): string {
  return `${ino} ${ctimeMs}`;
}

export function levelOf(path: string, folder: boolean, rules: PathRules): Level {
  if (!rules.may("read", path, folder)) {
    // A folder with an exception inside stays in view, and what is denied in it is hidden piece by piece.
    return folder && !NOT_ENTERED.has(basename(path)) && rules.hasExceptionIn?.(path) ? "read-only" : "hidden";
  }
  const changeable = rules.may("modify", path, folder) || (folder && rules.may("create", path, folder));
  return changeable ? "open" : "read-only";
}
