// Where a workspace's undo history is stored, and the file operations that its parts share.
import fs from "node:fs";
import { basename, join } from "node:path";
import { isAlive, ownClaim, whileLocked } from "#system/process/lock.ts";

export interface HistoryPlace {
  /** Absolute, with every link followed. */
  workspace: string;
  data: string;
  env: Readonly<Record<string, string | undefined>>;
  /** The cap on the history of all workspaces together. */
  megabytes?: number;
  /** The name of its folder, for a history that was found by listing them. */
  key?: string;
}

export interface JournalPlace extends HistoryPlace {
  session: string;
}

/** The version of the folders below it. Each turn's file has a version of its own. */
const FORMAT = "v1";
const DEFAULT_HISTORY_MEGABYTES = 4096;

export function capOf({ megabytes = DEFAULT_HISTORY_MEGABYTES }: HistoryPlace): number {
  return megabytes * 1024 * 1024;
}

/** A path in the folder that holds every workspace's history. */
export function sharedPath({ data }: HistoryPlace, ...parts: string[]): string {
  return join(data, "history", FORMAT, ...parts);
}

export function historyPath(place: HistoryPlace, ...parts: string[]): string {
  const key = place.key ?? new Bun.CryptoHasher("sha256").update(place.workspace).digest("hex").slice(0, 24);
  return sharedPath(place, key, ...parts);
}

/** The lines of this file add up to about the bytes that are stored. */
export const USAGE_FILE = "usage";

export function countStored(place: HistoryPlace, bytes: number): void {
  appendLine(sharedPath(place, USAGE_FILE), bytes);
}

/** Waits until a file, or a folder's list of names, is on the device. */
export function flushFile(path: string): void {
  try {
    const file = fs.openSync(path, process.platform === "win32" ? "r+" : "r");
    try {
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
  } catch {
    // Some file systems cannot flush, and Windows cannot flush a folder. The record is written all the same.
  }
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
  return `${Date.now()}-${crypto.randomUUID().slice(0, 8)}.${ownClaim()}`;
}

/** Takes a path that ends in an `ownedName`. */
export function ownerIsAlive(path: string): boolean {
  const [, pid, start] = basename(path).split(".");
  return start !== undefined && isAlive(`${pid}.${start}`);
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
