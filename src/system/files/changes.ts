import { basename, dirname, join } from "node:path";
import { draftBeside } from "./drafts.ts";
import type { FileSystem } from "./file-system.ts";
import { explained } from "./file-system.ts";

/** A write goes through links; a delete or a move acts on the link itself. A new link's path, and a move's `to`, must be free. */
export type FileChange =
  | { kind: "write"; path: string; bytes: Uint8Array; executable?: boolean }
  | { kind: "delete"; path: string }
  | { kind: "link"; path: string; target: string }
  | { kind: "move"; path: string; to: string };

/** Makes all of the changes, in order, or none. Paths are absolute. Gives those that changed something, with real paths. */
export async function applyChanges(
  files: FileSystem,
  changes: readonly FileChange[],
  nameOf: (path: string) => string,
): Promise<FileChange[]> {
  const transaction = new Transaction(files);
  for (const [at, change] of changes.entries()) {
    try {
      await transaction.make(change, at === changes.length - 1);
    } catch (error) {
      const failure = explained(error, `${change.kind} ${nameOf(change.path)}`);
      const stuck = await transaction.rollBack();
      if (stuck.length > 0) failure.message += ` Could not put back: ${stuck.map(nameOf).join(", ")}.`;
      throw failure;
    }
  }
  return transaction.commit();
}

/** Each path that the changes name, once. */
export function pathsOf(changes: readonly FileChange[]): string[] {
  return [...new Set(changes.flatMap((change) => (change.kind === "move" ? [change.path, change.to] : change.path)))];
}

class Transaction {
  readonly #files: FileSystem;
  readonly #changed: FileChange[] = [];
  readonly #setAside: string[] = [];
  readonly #made: { path: string; undo(): Promise<void> }[] = [];

  constructor(files: FileSystem) {
    this.#files = files;
  }

  async make(change: FileChange, isLast: boolean): Promise<void> {
    switch (change.kind) {
      case "write":
        return this.#write(await this.#files.realPath(change.path), change, isLast);
      case "delete":
        return this.#delete(await this.#place(change.path));
      case "link":
        return this.#link(await this.#place(change.path), change.target);
      case "move":
        return this.#move(await this.#place(change.path), await this.#place(change.to));
    }
  }

  async commit(): Promise<FileChange[]> {
    for (const path of this.#setAside) await this.#files.remove(path);
    return this.#changed;
  }

  /** Gives the paths that could not be put back. */
  async rollBack(): Promise<string[]> {
    const stuck: string[] = [];
    for (const { path, undo } of this.#made.toReversed()) await undo().catch(() => stuck.push(path));
    return stuck;
  }

  async #write(path: string, { bytes, executable }: FileChange & { kind: "write" }, isLast: boolean): Promise<void> {
    const files = this.#files;
    const old = await files.entry(path);
    if (old) {
      // The last write is never rolled back, so it needs the old bytes only to tell whether they differ.
      const before = isLast && old.kind === "file" && old.size !== bytes.length ? undefined : await files.read(path);
      const mode = executable === undefined ? old.mode : withExecutable(old.mode, executable);
      if (mode === old.mode && before && sameBytes(before, bytes)) return;
      await files.write(path, bytes, mode);
      if (before) this.#made.push({ path, undo: () => files.write(path, before, old.mode) });
    } else {
      await this.#makeFolder(dirname(path));
      await files.write(path, bytes, executable ? 0o755 : undefined);
      this.#made.push({ path, undo: () => files.remove(path) });
    }
    this.#changed.push({ kind: "write", path, bytes, executable });
  }

  /** Set aside until the commit, so that a roll-back needs no space and brings back the very same file. */
  async #delete(path: string): Promise<void> {
    const aside = draftBeside(path);
    await this.#rename(path, aside);
    this.#setAside.push(aside);
    this.#changed.push({ kind: "delete", path });
  }

  async #link(path: string, target: string): Promise<void> {
    const files = this.#files;
    if (!files.makeLink) throw new Error("There are no symbolic links here. Write a file instead.");
    await this.#makeFolder(dirname(path));
    await files.makeLink(path, target);
    this.#made.push({ path, undo: () => files.remove(path) });
    this.#changed.push({ kind: "link", path, target });
  }

  async #move(from: string, to: string): Promise<void> {
    await this.#makeFolder(dirname(to));
    await this.#rename(from, to);
    this.#changed.push({ kind: "move", path: from, to });
  }

  async #rename(from: string, to: string): Promise<void> {
    await this.#files.rename(from, to);
    this.#made.push({ path: from, undo: () => this.#files.rename(to, from) });
  }

  async #makeFolder(path: string): Promise<void> {
    if (await this.#files.entry(path)) return;
    await this.#makeFolder(dirname(path));
    await this.#files.makeFolder(path);
    this.#made.push({ path, undo: () => this.#files.removeFolder(path) });
  }

  /** Where a name really is, without following a link of that name. */
  async #place(path: string): Promise<string> {
    return join(await this.#files.realPath(dirname(path)), basename(path));
  }
}

/** Whoever may read an executable may run it. */
function withExecutable(mode: number, executable: boolean): number {
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false;
  return typeof Buffer === "undefined" ? a.every((byte, at) => byte === b[at]) : Buffer.compare(a, b) === 0;
}
