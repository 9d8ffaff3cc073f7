// What the two kinds of private copy, an overlay and a clone, have in common.
import { type Dirent, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { IgnoreRules } from "#guards/ignore-rules.ts";
import { MAX_BYTES, MEGABYTE } from "#system/files/limits.ts";
import { SKIPPED_NAMES } from "#system/files/searcher.ts";
import type { Namespaces } from "#system/process/namespaces.ts";
import { statOf, textOf } from "#system/process/os-sandbox/paths.ts";

/** A file or a link. The mode is git's: 100644, 100755 or 120000. A link's bytes are its target. */
export interface FileState {
  mode: string;
  bytes: Buffer;
}

/** `state` is absent where there is no file. `problem` says why it cannot be relied on, as a phrase. */
export interface Reading {
  state?: FileState;
  problem?: string;
}

export const [PLAIN, EXECUTABLE, LINK] = ["100644", "100755", "120000"];

/** Paths are absolute, as the copy's own commands spell them. */
export interface Tree {
  /** The copied folder: the repository's top, or else the workspace. */
  top: string;
  /** Where this process finds a path that has no link before its last name. */
  place(path: string): string;
  /** Set when commands must enter namespaces to see the copy. */
  namespaces?: Namespaces;
  /** The files and links that may have changed, less those that are ignored. */
  touched(): string[];
  /** The same question about one file, ignored or not. */
  isTouched(path: string): boolean;
  /** What a file was before a command changed it. */
  original(path: string): Reading;
  /** A file of the copy as it would be in the workspace, where that differs. */
  outward?(state: FileState): FileState;
  /** Called before and after each command. */
  refresh?(): Promise<void>;
  close?(): void;
}

export function readState(place: string): Reading {
  const stats = statOf(place);
  if (stats?.isSymbolicLink()) return { state: { mode: LINK, bytes: readlinkSync(place, "buffer") } };
  if (!stats?.isFile()) return {};
  const mode = stats.mode & 0o100 ? EXECUTABLE : PLAIN;
  const unread = (problem: string): Reading => ({
    state: { mode, bytes: Buffer.from(`\0${stats.size} ${stats.mtimeMs}`) },
    problem,
  });
  if (stats.size > MAX_BYTES) return unread(`is over ${MAX_BYTES / MEGABYTE} MB`);
  try {
    return { state: { mode, bytes: readFileSync(place) } };
  } catch {
    return unread("cannot be read");
  }
}

export function sameState(a: FileState | undefined, b: FileState | undefined): boolean {
  return a && b ? a.mode === b.mode && a.bytes.equals(b.bytes) : a === b;
}

/** Differs whenever the file at this place has changed. A link is not followed. */
export function entryStamp(place: string): string {
  const stats = statOf(place);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}

const NEVER_MERGED = [...SKIPPED_NAMES, "__pycache__"];

/** Every path under `top` that `list` gives, that is no folder and that the copy's ignore files leave in. */
export function unignored({ top, place }: Pick<Tree, "top" | "place">, list: (folder: string) => Dirent[]): string[] {
  const found = new Set<string>();
  function visit(folder: string, above: IgnoreRules): void {
    const rules = [".git/info/exclude", ".gitignore"].reduce(
      (outer, name) => outer.with(folder, textOf(place(join(folder, name)))),
      above,
    );
    for (const entry of list(folder)) {
      const path = join(folder, entry.name);
      if (NEVER_MERGED.includes(entry.name) || rules.ignores(path, entry.isDirectory())) continue;
      if (entry.isDirectory()) visit(path, rules);
      else found.add(path);
    }
  }
  visit(top, new IgnoreRules());
  return [...found];
}
