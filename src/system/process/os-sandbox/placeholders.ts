// Stand-ins for hidden, tracked files. They are unreadable and empty, but have the size, time and executable bit that git
// remembers, so git sees no change.

import {
  chmodSync,
  closeSync,
  ftruncateSync,
  futimesSync,
  lutimesSync,
  mkdirSync,
  openSync,
  type Stats,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { ancestorsOf, statOf } from "./paths.ts";

/** What is in such a folder can be looked at by name, but not listed. */
const UNLISTABLE = 0o111;

const secondsOf = ({ mtimeMs }: Stats): number => Math.floor(mtimeMs / 1000);
const stampOf = (stats: Stats): string => `${stats.size}-${secondsOf(stats)}-${stats.mode & 0o170100}`;

/** Gives its name in `store`. */
export function filePlaceholder(store: string, stats: Stats): string {
  const name = `file-${stampOf(stats)}`;
  if (!statOf(join(store, name))) make(join(store, name), stats);
  return name;
}

/** For a folder that holds these tracked `files`, which are relative to it. Gives its name in `store`. */
export function folderPlaceholder(store: string, folder: string, files: readonly string[]): string {
  const present = files.flatMap((file) => {
    const stats = statOf(join(folder, file));
    return stats ? { file, stats } : [];
  });
  const name = `folder-${Bun.hash(present.map(({ file, stats }) => `${file}\0${stampOf(stats)}`).join("\0")).toString(36)}`;
  const top = join(store, name);
  if (statOf(top)) return name;
  mkdirSync(top);
  for (const { file, stats } of present) {
    mkdirSync(dirname(join(top, file)), { recursive: true });
    make(join(top, file), stats);
  }
  for (const inner of new Set([".", ...present.flatMap(({ file }) => ancestorsOf(file))]))
    chmodSync(join(top, inner), UNLISTABLE);
  return name;
}

function make(path: string, stats: Stats): void {
  const seconds = secondsOf(stats);
  if (stats.isDirectory()) mkdirSync(path, { recursive: true });
  else if (stats.isSymbolicLink()) {
    symlinkSync("/".repeat(stats.size), path);
    lutimesSync(path, seconds, seconds);
  } else {
    const fd = openSync(path, "wx", stats.mode & 0o100);
    ftruncateSync(fd, stats.size);
    futimesSync(fd, seconds, seconds);
    closeSync(fd);
  }
}
