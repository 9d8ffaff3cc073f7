import { dirname } from "node:path";
import { applyChanges, type FileChange, pathsOf } from "./changes.ts";
import type { FileDiff } from "./file-diff.ts";
import type { FileSystem } from "./file-system.ts";
import { MEGABYTE } from "./limits.ts";
import { Overlay } from "./overlay.ts";
import { type Version, versionAt } from "./version.ts";

const MAX_STAGED_BYTES = 256 * MEGABYTE;
const MAX_STAGED_CHANGES = 10_000;

/** One call of `apply`. */
interface Step {
  changes: FileChange[];
  /** What the disk held at each of its paths. */
  found: Map<string, Version>;
  movesLink: boolean;
  /** The overlay's mark before it. */
  mark: number;
  /** With all the steps before it. */
  total: { bytes: number; changes: number };
  onWritten?(): void;
}

interface Parts {
  disk: FileSystem;
  nameOf(path: string): string;
  /** Throws if the changes may not be made. */
  check(changes: readonly FileChange[]): Promise<unknown>;
  /** Makes the changes on disk, calling `check` at the last moment. */
  write(changes: readonly FileChange[], check: () => Promise<void>): Promise<void>;
}

/** Changes that wait in memory for a review. */
export class Staging {
  readonly #parts: Parts;
  #overlay: Overlay | undefined;
  #steps: Step[] = [];

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get isOpen(): boolean {
    return this.#overlay !== undefined;
  }

  get size(): number {
    return this.#steps.length;
  }

  /**
   * Whether a symbolic link is moved or deleted, or a hard-linked file changed. Other names then no longer mean what
   * the disk says, so nothing more should be done before a commit.
   */
  get movesLink(): boolean {
    return this.#steps.some((step) => step.movesLink);
  }

  /** The files as they would be after a commit. */
  get files(): FileSystem {
    return this.#overlay ?? this.#parts.disk;
  }

  holds(realPath: string): boolean {
    return this.#overlay?.held.has(realPath) ?? false;
  }

  open(): void {
    this.#overlay ??= new Overlay(this.#parts.disk);
  }

  /** Stages all of the changes or none. Paths are absolute. */
  async add(wanted: readonly FileChange[]): Promise<void> {
    const overlay = this.#overlay;
    if (!overlay) throw new Error("Nothing can be staged: the staging is closed.");
    const mark = overlay.mark();
    try {
      const changes = await applyChanges(overlay, wanted, this.#parts.nameOf);
      const total = this.#totalWith(changes);
      await this.#parts.check(changes);
      this.#steps.push({ changes, mark, total, ...(await this.#lookAtDisk(changes)) });
    } catch (error) {
      overlay.rewind(mark);
      throw error;
    }
  }

  /** Calls back when the last step has been written, and at once if nothing waits. */
  whenWritten(callback: () => void): void {
    const last = this.#steps.at(-1);
    if (last) last.onWritten = callback;
    else callback();
  }

  /** Forgets all but the first `size` steps. */
  truncate(size: number): void {
    const [firstDropped] = this.#steps.splice(size);
    if (firstDropped) this.#overlay?.rewind(firstDropped.mark);
  }

  async diff(): Promise<FileDiff[]> {
    const { netDiffs } = await import("./net-diff.ts");
    return this.#overlay ? netDiffs(this.#overlay, this.#parts.disk, this.#parts.nameOf) : [];
  }

  /** Writes the first `count` steps wholly or not at all. After a failure, everything is still staged. */
  async commit(count = this.size): Promise<void> {
    const [steps, rest] = [this.#steps.slice(0, count), this.#steps.slice(count)];
    const changes = steps.flatMap((step) => step.changes);
    await this.#parts.write(changes, () => this.#requireUnchanged(steps));
    this.discard();
    for (const step of steps) step.onWritten?.();
    if (rest.length > 0) await this.#stageAgain(rest, new Set(pathsOf(changes)));
  }

  discard(): void {
    this.#overlay = undefined;
    this.#steps = [];
  }

  /** The overlay refers to files on disk, which the commit has changed. */
  async #stageAgain(steps: Step[], written: Set<string>): Promise<void> {
    const { disk, nameOf } = this.#parts;
    const overlay = new Overlay(disk);
    this.#overlay = overlay;
    for (const step of steps) {
      const mark = overlay.mark();
      await applyChanges(overlay, step.changes, nameOf);
      for (const path of step.found.keys()) if (written.has(path)) step.found.set(path, await versionAt(disk, path));
      this.#steps.push({ ...step, mark, total: this.#totalWith(step.changes) });
    }
  }

  async #lookAtDisk(changes: FileChange[]): Promise<Pick<Step, "found" | "movesLink">> {
    const { disk } = this.#parts;
    const found = new Map<string, Version>();
    let movesLink = changes.some(({ kind }) => kind === "link");
    for (const path of pathsOf(changes)) {
      found.set(path, await versionAt(disk, path));
      const entry = await disk.entry(path).catch(() => undefined);
      if (entry?.kind === "link" || entry?.hardLinked) movesLink = true;
    }
    return { found, movesLink };
  }

  async #requireUnchanged(steps: Step[]): Promise<void> {
    const { disk, nameOf } = this.#parts;
    const emptied = new Set(pathsOf(steps.flatMap((step) => step.changes).filter(({ kind }) => kind !== "write")));
    for (const [path, found] of steps.flatMap((step) => [...step.found])) {
      const sameContent = (await versionAt(disk, path, found)).digest === found.digest;
      if (sameContent && (await staysInPlace(disk, path, emptied))) continue;
      throw new Error(
        `${nameOf(path)} was changed by someone else while the changes waited for review, so none was written. ` +
          "Read it again with read_file, then redo your changes and keep theirs.",
      );
    }
  }

  #totalWith(changes: FileChange[]): Step["total"] {
    const total = { bytes: 0, changes: 0, ...this.#steps.at(-1)?.total };
    total.changes += changes.length;
    for (const change of changes) if (change.kind === "write") total.bytes += change.bytes.length;
    if (total.bytes <= MAX_STAGED_BYTES && total.changes <= MAX_STAGED_CHANGES) return total;
    throw new Error(
      `Too much is waiting for review: the limit is ${MAX_STAGED_CHANGES} changes and ` +
        `${MAX_STAGED_BYTES / MEGABYTE} MB written. Make the rest of the changes in another program.`,
    );
  }
}

/** False when a folder on the way has become a link, which would lead the change to a place nobody reviewed. */
async function staysInPlace(disk: FileSystem, path: string, emptied: Set<string>): Promise<boolean> {
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    if (emptied.has(folder)) return staysInPlace(disk, folder, emptied);
  }
  return (await disk.realPath(dirname(path)).catch(() => undefined)) === dirname(path);
}
