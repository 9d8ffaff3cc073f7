// Which of an import's files go where. All of it is decided from names and sizes, before a byte is read.
import { MAX_BYTES, MEGABYTE } from "#system/files/limits.ts";

export const MOST_FILES = 10_000;
export const MOST_IMPORT_BYTES = 256 * MEGABYTE;
const LONGEST_PATH = 1024;
const LONGEST_NAME = 255;

/** What file managers add by themselves. */
const SYSTEM_FILES = /^(__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini)$/i;
/** Large, and of no use without commands. */
const LEFT_OUT = [".git", "node_modules"];

export interface Incoming {
  path: string;
  size: number;
  isLink?: boolean;
  executable?: boolean;
  read(): Promise<Uint8Array>;
}

export interface ImportPlan {
  files: Incoming[];
  /** The one folder that holds everything, if there is one. The paths of `files` are relative to it. */
  top?: string;
  leftOut: string[];
}

/** A path as the workspace holds it. Throws for one that is not inside the workspace. */
export function workspacePath(given: string): string {
  const names = given.normalize("NFC").split(/[\\/]/);
  const refuse = (why: string) => new Error(`The path ${JSON.stringify(given.slice(0, 200))} ${why}.`);
  if (/^([\\/]|[a-z]:)/i.test(given) || names.includes("..")) throw refuse("leads outside the workspace");
  if (/\p{Cc}/u.test(given)) throw refuse("holds a control character");
  if (given.length > LONGEST_PATH) throw refuse(`is over ${LONGEST_PATH} characters long`);
  if (names.some((name) => name.length > LONGEST_NAME)) throw refuse(`has a name over ${LONGEST_NAME} characters long`);
  const path = names.filter((name) => name !== "" && name !== ".").join("/");
  if (!path) throw refuse("names no file");
  return path;
}

export function planImport(offered: readonly Incoming[]): ImportPlan {
  const leftOut = new Set<string>();
  const named = offered
    .map((file) => ({ ...file, path: workspacePath(file.path) }))
    .filter(({ path }) => !path.split("/").some((name) => SYSTEM_FILES.test(name)));
  const top = soleFolder(named);
  const files = named
    .map((file) => (top ? { ...file, path: file.path.slice(top.length + 1) } : file))
    .filter(({ path, isLink }) => {
      const reason = isLink ? "symbolic links" : path.split("/").find((name) => LEFT_OUT.includes(name));
      if (reason) leftOut.add(reason);
      return !reason;
    });
  requireWithinLimits(files);
  const paths = files.map(({ path }) => path);
  const twice = paths.toSorted().find((path, at, all) => path === all[at + 1]);
  if (twice) throw new Error(`It holds ${twice} twice.`);
  requireNoClash(paths);
  return { files, top, leftOut: [...leftOut].sort() };
}

/**
 * Whether the import's top folder is a part of the workspace, such as `src`, or a wrapper around a whole project.
 * Undefined when the names do not tell.
 */
export function keepsTop(top: string, paths: readonly string[], present: readonly string[]): boolean | undefined {
  if (present.length === 0) return false;
  const hasFolder = (all: readonly string[]): boolean => all.some((path) => path.startsWith(`${top}/`));
  if (hasFolder(present) && !hasFolder(paths)) return true;
  const known = new Set(present);
  return paths.filter((path) => known.has(path)).length * 2 >= paths.length ? false : undefined;
}

/** Throws when one of these files has the name of another's folder. */
export function requireNoClash(paths: readonly string[]): void {
  const files = new Set(paths);
  const clash = paths.flatMap(foldersAbove).find((folder) => files.has(folder));
  if (clash) throw new Error(`${clash} would be both a file and a folder.`);
}

export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

function soleFolder(files: readonly Incoming[]): string | undefined {
  const [top] = foldersAbove(files[0]?.path ?? "");
  return top && files.every(({ path }) => path.startsWith(`${top}/`)) ? top : undefined;
}

function requireWithinLimits(files: readonly Incoming[]): void {
  if (files.length === 0) throw new Error("It holds no files to import.");
  if (files.length > MOST_FILES) throw new Error(`It holds ${files.length} files, and the limit is ${MOST_FILES}.`);
  const large = files.find(({ size }) => size > MAX_BYTES);
  if (large) throw new Error(`${large.path} is over the limit of ${MAX_BYTES / MEGABYTE} MB for a file.`);
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_IMPORT_BYTES) {
    throw new Error(`Its files come to over ${MOST_IMPORT_BYTES / MEGABYTE} MB, which is the limit.`);
  }
}
