// What has changed in a private copy, kept in memory. It serves `atomic` there, and gives the changes to merge.
import fs from "node:fs";
import { dirname } from "node:path";
import { within, withSlashes } from "#guards/paths.ts";
import { byPath } from "#system/files/file-system.ts";
import type { Journal, RolledBack } from "#system/files/journal.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import { decode } from "#text/decode.ts";
import type { CopyChange, View } from "./copy.ts";
import { EXECUTABLE, entryStamp, type FileState, LINK, type Reading, readState, sameState, type Tree } from "./tree.ts";

interface Step {
  path: string;
  before: Reading;
  after: Reading;
}

interface Parts {
  tree: Tree;
  view: View;
  root: string;
  /** The files that git tracks although they are ignored. */
  tracked: Promise<readonly string[]>;
}

export class CopyJournal implements Journal {
  readonly #parts: Parts;
  readonly #steps: Step[] = [];
  readonly #latest = new Map<string, { stamp: string; reading: Reading }>();
  #hasRunCommand = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Since the copy was made, in the order of their paths. Ignored files count only if a file tool wrote them. */
  async changes(): Promise<CopyChange[]> {
    await this.#scan();
    return this.recorded();
  }

  /** The same, as of the last call. */
  recorded(): CopyChange[] {
    const { root, tree } = this.#parts;
    const outward = ({ state }: Reading): FileState | undefined => state && (tree.outward?.(state) ?? state);
    const changes = this.#netSince(0).flatMap(({ path, before, after }): CopyChange[] => {
      const name = within(root, path);
      const problem = before.problem ?? after.problem;
      return name ? [{ path: withSlashes(name), before: outward(before), after: outward(after), problem }] : [];
    });
    return changes.sort(byPath);
  }

  async aroundFiles<T>(paths: readonly string[], work: () => Promise<T>): Promise<T> {
    const found = paths.map((path) => ({ path, before: this.#read(path) }));
    const unrecorded = (path: string): boolean =>
      this.#hasRunCommand && !this.#latest.has(path) && this.#parts.tree.isTouched(path);
    // A job that is still running may have changed one of them.
    if (paths.some(unrecorded)) await this.#scan();
    try {
      return await work();
    } finally {
      for (const { path, before } of found) {
        if (!sameState(before.state, this.#read(path).state)) this.#record(path, () => before);
      }
    }
  }

  async aroundCommand<T>(work: () => Promise<T>): Promise<T> {
    await this.#scan();
    this.#hasRunCommand = true;
    try {
      return await work();
    } finally {
      await this.#scan();
    }
  }

  get hasRunCommand(): boolean {
    return this.#hasRunCommand;
  }

  mark(): number {
    return this.#steps.length;
  }

  changedSince(mark: number): string[] {
    return this.#netSince(mark).map(({ path }) => path);
  }

  editsSince(mark: number): FileEdit[] {
    return this.#netSince(mark).map(({ path, before, after }) => {
      const [old, fresh] = [textOf(before), textOf(after)];
      return old === undefined || fresh === undefined ? { path } : { path, texts: { before: old, after: fresh } };
    });
  }

  async rollBack(mark: number): Promise<RolledBack> {
    const { reach } = this.#parts.view;
    const net = this.#netSince(mark);
    const steps = net.filter(({ before }) => !before.problem);
    for (const { path, after } of steps) if (after.state) fs.rmSync(reach(path), { force: true });
    for (const { path, before } of steps) if (before.state) restore(reach(path), before.state);
    for (const { path } of steps) this.#record(path, () => ({}));
    const left = net.flatMap(({ path, before }) => (before.problem ? { path, why: `it ${before.problem}` } : []));
    return { left, notes: [] };
  }

  unwatchedCommands(): number {
    return 0;
  }

  // A copy has no turns to undo, and nothing to prepare or to flush.
  beginTurn(): void {}
  async endTurn(): Promise<void> {}
  warm(): void {}
  close(): void {}

  async #scan(): Promise<void> {
    const { tree, view, tracked } = this.#parts;
    await tree.refresh?.();
    if (!this.#hasRunCommand) return;
    const ignored = (await tracked).filter((path) => tree.isTouched(path));
    for (const path of new Set([...tree.touched(), ...ignored, ...this.#latest.keys()])) {
      if (this.#latest.get(path)?.stamp !== entryStamp(view.reach(path))) this.#record(path, () => tree.original(path));
    }
  }

  /** `original` is asked only about a file that has not changed before. */
  #record(path: string, original: () => Reading): void {
    const before = this.#latest.get(path)?.reading ?? original();
    const after = this.#read(path);
    this.#latest.set(path, { stamp: entryStamp(this.#parts.view.reach(path)), reading: after });
    if (!sameState(before.state, after.state)) this.#steps.push({ path, before, after });
  }

  /** A name under a folder that has become a link is gone. */
  #read(path: string): Reading {
    const { view, tree } = this.#parts;
    const place = view.reach(path);
    return place === tree.place(path) ? readState(place) : {};
  }

  #netSince(mark: number): Step[] {
    const net = new Map<string, Step>();
    for (const step of this.#steps.slice(mark))
      net.set(step.path, { ...step, before: net.get(step.path)?.before ?? step.before });
    return [...net.values()].filter(({ before, after }) => !sameState(before.state, after.state));
  }
}

/** Null where there is no file, and undefined for one that is not text. */
function textOf({ state, problem }: Reading): string | null | undefined {
  if (!state) return null;
  return problem || state.mode === LINK ? undefined : decode(state.bytes)?.text;
}

function restore(place: string, { mode, bytes }: FileState): void {
  fs.mkdirSync(dirname(place), { recursive: true });
  fs.rmSync(place, { recursive: true, force: true });
  if (mode === LINK) fs.symlinkSync(bytes, place);
  else fs.writeFileSync(place, bytes, { mode: mode === EXECUTABLE ? 0o777 : 0o666 });
}
