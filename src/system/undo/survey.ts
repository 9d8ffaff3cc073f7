import type { Stats } from "node:fs";
import { realPath } from "#system/files/atomic-write.ts";
import { MAX_FILE_BYTES, namesIn, statsOf } from "./disk-state.ts";
import { Exclusions } from "./exclusions.ts";
import { childOf, folderOf } from "./names.ts";
import type { Objects } from "./objects.ts";
import type { HistoryPlace } from "./place.ts";
import type { Sighting, Sightings } from "./snapshot-file.ts";

const IN_REPOSITORY = { paths: 300_000, megabytes: 2048 };
const ELSEWHERE = { paths: 60_000, megabytes: 512 };
const PATHS_BETWEEN_PAUSES = 4000;

export class TooLarge extends Error {}

/** A path as of the last survey. Folders keep their listing, so that an unchanged one is not read again. */
export interface Node {
  path: string;
  sighting?: Sighting;
  children?: Map<string, Node>;
  listing?: { names: string[]; rules: string };
}

export interface Findings {
  /** New or touched. `unseen` is one that may well have been there before, ignored or unreadable. */
  touched: { node: Node; stats: Stats; unseen: boolean; closed?: boolean }[];
  gone: Node[];
  /** Paths that are now ignored or unreadable. */
  hidden: Sightings;
}

/** One walk over the workspace that finds what was touched since the last. It opens no file but those of ignore rules. */
export class Survey {
  readonly #findings: Findings = { touched: [], gone: [], hidden: [] };
  /** Paths that were ignored, and no longer are. */
  readonly #revealed = new Set<Node>();
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #signal: AbortSignal;
  readonly #data: string;
  #limits = ELSEWHERE;
  #paths = 0;
  #bytes = 0;
  #nextPause = PATHS_BETWEEN_PAUSES;

  constructor(place: HistoryPlace, objects: Objects, signal: AbortSignal) {
    this.#place = place;
    this.#objects = objects;
    this.#signal = signal;
    this.#data = realPath(place.data);
  }

  async of(root: Node): Promise<Findings> {
    const { env } = this.#place;
    const rules = Exclusions.above(root.path, this.#objects);
    if (rules.repository || statsOf(childOf(root.path, ".git"))) this.#limits = IN_REPOSITORY;
    else if (folderOf(root.path) === root.path || root.path === realPath(env.HOME || env.USERPROFILE || "/")) {
      throw new TooLarge("the workspace is a whole home folder or disk");
    }
    root.listing = undefined;
    await this.#visit(root, rules, !root.children);
    await this.#pause();
    return this.#findings;
  }

  async #visit(folder: Node, inherited: Exclusions, unseen: boolean): Promise<void> {
    const names = folder.listing?.names ?? namesIn(folder.path);
    const rules = inherited.enter(folder.path, names, this.#objects);
    if (folder.listing?.rules !== rules.text) await this.#list(folder, names, rules);
    for (const node of folder.children?.values() ?? []) {
      if (node.sighting && !node.sighting.state && !this.#revealed.has(node)) continue;
      const stats = statsOf(node.path);
      if (!stats) {
        this.#drop(node);
        folder.children?.delete(node.path);
        continue;
      }
      this.#paths++;
      if (stats.size <= MAX_FILE_BYTES) this.#bytes += stats.size;
      const touched = !unchanged(node.sighting, stats);
      if (!touched && !node.children) continue;
      const found = { node, stats, unseen: unseen || this.#revealed.has(node), closed: false };
      if (touched) node.listing = undefined;
      if (stats.isDirectory()) found.closed = !(await this.#enter(node, rules, found.unseen));
      else this.#dropChildren(node);
      if (touched) this.#findings.touched.push(found);
    }
    if (this.#paths > this.#nextPause) await this.#pause();
  }

  /** False when the folder cannot be read. What is in it then counts as neither removed nor, later, new. */
  async #enter(folder: Node, rules: Exclusions, unseen: boolean): Promise<boolean> {
    try {
      await this.#visit(folder, rules, unseen || folder.sighting?.closed === true);
      return true;
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      for (const { path } of descendants(folder)) this.#findings.hidden.push([path, null]);
      folder.children = undefined;
      folder.listing = undefined;
      return false;
    }
  }

  /** A path that is already in the snapshot stays there, whatever the rules now say. */
  async #list(folder: Node, names: string[], rules: Exclusions): Promise<void> {
    const old = folder.children ?? new Map<string, Node>();
    const children = new Map<string, Node>();
    for (const name of names) {
      const path = childOf(folder.path, name);
      if (name === ".git" || name === ".agent" || path === this.#data) continue;
      const node = old.get(path) ?? { path };
      children.set(path, node);
      if (node.sighting?.state) continue;
      const stats = rules.text === "" ? undefined : statsOf(path);
      const excluded = stats && (await rules.excludes(path, stats.isDirectory()));
      if (!excluded && node.sighting) this.#revealed.add(node);
      if (excluded && (node.sighting?.inode !== stats.ino || node.sighting.born !== stats.birthtimeMs)) {
        node.sighting = { inode: stats.ino, born: stats.birthtimeMs, size: 0, changed: -1 };
        this.#findings.hidden.push([path, node.sighting]);
      }
    }
    for (const [path, node] of old) if (!children.has(path)) this.#drop(node);
    folder.children = children;
    folder.listing = { names, rules: rules.text };
  }

  #drop(node: Node): void {
    this.#findings.gone.push(node);
    this.#dropChildren(node);
  }

  #dropChildren(node: Node): void {
    for (const child of descendants(node)) this.#findings.gone.push(child);
    node.children = undefined;
  }

  async #pause(): Promise<void> {
    const { paths, megabytes } = this.#limits;
    if (this.#paths > paths) throw new TooLarge(`the workspace has over ${paths} files that are not ignored`);
    if (this.#bytes > megabytes * 1024 * 1024) {
      throw new TooLarge(`the workspace has over ${megabytes} MB that is not ignored`);
    }
    this.#nextPause = this.#paths + PATHS_BETWEEN_PAUSES;
    await new Promise(setImmediate);
    this.#signal.throwIfAborted();
  }
}

export function unchanged(sighting: Sighting | undefined, stats: Stats): sighting is Sighting {
  return sighting?.changed === stats.ctimeMs && sighting.size === stats.size && sighting.inode === stats.ino;
}

export function* descendants(folder: Node): Generator<Node> {
  for (const child of folder.children?.values() ?? []) {
    yield child;
    yield* descendants(child);
  }
}
