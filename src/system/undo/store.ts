// Where a workspace's undo history is stored, and the file operations that its parts share.
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { whileLocked } from "#system/process/lock.ts";

export interface HistoryPlace {
  /** Absolute, with every link followed. */
  workspace: string;
  data: string;
  env: Readonly<Record<string, string | undefined>>;
}

/** The version of everything stored below it. */
const FORMAT = "v1";

export function historyPath({ data, workspace }: HistoryPlace, ...parts: string[]): string {
  const key = createHash("sha256").update(workspace).digest("hex").slice(0, 24);
  return join(data, "history", FORMAT, key, ...parts);
}

export function makePrivateFolder(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** The paths in a folder, sorted. None when there is no such folder. */
export function pathsIn(folder: string): string[] {
  if (!fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
}

export function modifiedAt(path: string): number {
  return fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Sorts by age, and tells which process made it. */
export function ownedName(): string {
  return `${Date.now()}-${randomUUID().slice(0, 8)}.${process.pid}`;
}

export function ownerIsAlive(name: string): boolean {
  const pid = Number(name.slice(name.lastIndexOf(".") + 1));
  if (!(pid > 0)) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** A line begins with its line break, so that one cut short by a kill spoils no other. */
export function appendLine(path: string, value: unknown): void {
  fs.appendFileSync(path, `\n${JSON.stringify(value)}`, { mode: 0o600 });
}

export function readLines<Line>(path: string): Line[] {
  return fs.existsSync(path) ? parseLines(fs.readFileSync(path, "utf8")) : [];
}

export function parseLines<Line>(text: string): Line[] {
  return text.split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line) as Line];
    } catch {
      return [];
    }
  });
}

/** Keeps undo, redo and pruning apart, across processes. */
export function exclusively<T>(place: HistoryPlace, work: () => Promise<T>): Promise<T> {
  return whileLocked(historyPath(place, "locks"), "this workspace's history", work);
}
