import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { EntryKind, Machine } from "./machine.ts";

const LONGEST_TEXT = 2 ** 20;

function kindOf(entry: Stats | Dirent): EntryKind {
  if (entry.isSymbolicLink()) return "link";
  return entry.isDirectory() ? "folder" : "file";
}

function storedPath(path: string): string | undefined {
  try {
    const stats = lstatSync(path, { bigint: true });
    if (stats.isDirectory() || (stats.isFile() && stats.nlink === 1n)) return realpathSync.native(path);
    // Asked about a link, the system would name its target, and about a file with hard links, any one of them.
    const folder = realpathSync.native(dirname(path));
    const names = readdirSync(folder);
    const isIt = (name: string): boolean => lstatSync(join(folder, name), { bigint: true }).ino === stats.ino;
    const written = basename(path);
    return join(folder, names.includes(written) ? written : (names.find(isIt) ?? written));
  } catch {
    return undefined;
  }
}

/** The machine this process runs on. What cannot be looked at counts as absent: a tool could not open it either. */
export function localMachine({ home, temp, shell }: Pick<Machine, "home" | "temp" | "shell">): Machine {
  const caseless = process.platform === "darwin" || process.platform === "win32";
  return {
    home,
    temp,
    shell,
    caseless,
    storedPath: caseless ? storedPath : undefined,
    variable: (name) => process.env[name],
    kind(path) {
      try {
        const stats = lstatSync(path, { throwIfNoEntry: false });
        return stats && kindOf(stats);
      } catch {
        return undefined;
      }
    },
    readText(path) {
      try {
        const stats = lstatSync(path);
        return stats.isFile() && stats.size <= LONGEST_TEXT ? readFileSync(path, "utf8") : undefined;
      } catch {
        return undefined;
      }
    },
    readLink: (path) => readlinkSync(path),
    list(folder) {
      try {
        return readdirSync(folder, { withFileTypes: true }).map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
      } catch {
        return [];
      }
    },
  };
}
