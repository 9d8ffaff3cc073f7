// Stand-ins for hidden, tracked files. They are unreadable and empty, but have the size, time and executable bit that git
// remembers, so git sees no change.

import {
  chmodSync,
  closeSync,
  constants,
  ftruncateSync,
  futimesSync,
  lutimesSync,
  mkdirSync,
  openSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { ancestorsOf, statOf } from "./paths.ts";

/** What is in such a folder can be looked at by name, but not listed. */
const UNLISTABLE = 0o111;

/** What git knows a file by. */
export interface Stamp {
  size: number;
  seconds: number;
  /** Its type and its executable bit. */
  mode: number;
}

export const KEPT_MODE = 0o170100;

export function stampOf(path: string): Stamp | undefined {
  const stats = statOf(path);
  return stats && { size: stats.size, seconds: Math.floor(stats.mtimeMs / 1000), mode: stats.mode & KEPT_MODE };
}

export const stampText = ({ size, seconds, mode }: Stamp): string => `${size}-${seconds}-${mode}`;

/** Gives its name in `store`. */
export function filePlaceholder(store: string, stamp: Stamp): string {
  const name = `file-${stampText(stamp)}`;
  if (!statOf(join(store, name))) make(join(store, name), stamp);
  return name;
}

/** For a folder that holds these tracked `files`. Gives its name in `store`. */
export function folderPlaceholder(
  store: string,
  files: readonly string[],
  stampFor: (file: string) => Stamp | undefined,
): string {
  const present = files.flatMap((file) => {
    const stamp = stampFor(file);
    return stamp ? { file, stamp } : [];
  });
  const name = `folder-${Bun.hash(present.map(({ file, stamp }) => `${file}\0${stampText(stamp)}`).join("\0")).toString(36)}`;
  const top = join(store, name);
  if (statOf(top)) return name;
  mkdirSync(top);
  for (const { file, stamp } of present) {
    mkdirSync(dirname(join(top, file)), { recursive: true });
    make(join(top, file), stamp);
  }
  for (const inner of new Set([".", ...present.flatMap(({ file }) => ancestorsOf(file))]))
    chmodSync(join(top, inner), UNLISTABLE);
  return name;
}

function make(path: string, { size, seconds, mode }: Stamp): void {
  const type = mode & constants.S_IFMT;
  if (type === constants.S_IFDIR) mkdirSync(path, { recursive: true });
  else if (type === constants.S_IFLNK) {
    symlinkSync("/".repeat(size), path);
    lutimesSync(path, seconds, seconds);
  } else {
    const fd = openSync(path, "wx", mode & 0o100);
    ftruncateSync(fd, size);
    futimesSync(fd, seconds, seconds);
    closeSync(fd);
  }
}
