import { lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync, type Stats } from "node:fs";
import { delimiter, dirname } from "node:path";
import type { Environment } from "../environment.ts";

const SYSTEM_FOLDER = /^\/(usr|bin|sbin|opt|nix|gnu|run)(\/|$)/;

/** What cannot be looked at counts as absent: a command could not open it either. */
function orAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const statOf = (path: string): Stats | undefined => orAbsent(() => lstatSync(path, { throwIfNoEntry: false }));
export const realPathOf = (path: string): string | undefined => orAbsent(() => realpathSync(path));
export const entriesOf = (folder: string) => orAbsent(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Empty for anything but a plain file, since a named pipe would never end. */
export function textOf(path: string): string {
  return (statOf(path)?.isFile() && orAbsent(() => readFileSync(path, "utf8"))) || "";
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

/** Nearest first, ending with the root. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

/** Looks in the system's part of PATH only: a command could plant its own `bwrap` in a project's `bin` folder. */
export function systemProgram(name: string, env: Environment): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => SYSTEM_FOLDER.test(folder));
  const PATH = folders.filter((folder) => !folder.includes("node_modules")).join(delimiter);
  return (PATH && Bun.which(name, { PATH })) || undefined;
}

/** Its real path, or undefined when it cannot be made. The command will report that, should it need the folder. */
export function madeFolder(folder: string): string | undefined {
  orAbsent(() => mkdirSync(folder, { recursive: true }));
  return realPathOf(folder);
}
