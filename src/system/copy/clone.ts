// Copies a project to another folder, so that nothing in the copy leads back to the original. Where the file system
// has clones, they share their blocks. There are no hard links, since a write through one would reach the original.
import fs from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { within, withSlashes } from "#guards/paths.ts";
import { escapeRegExp } from "#guards/policy/wildcards.ts";
import { entriesOf } from "#system/process/os-sandbox/paths.ts";

/** Launchers and editable installs, in which package managers write the project's absolute path. */
const NAMES_ITS_FOLDER = /\/(node_modules\/\.bin\/[^/]+|site-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]+\.py))$/;
const LONGEST_LAUNCHER = 2 ** 20;
/** Other work gets its turn this often. */
const BUSY_MS = 15;

export interface Cloning {
  from: string;
  to: string;
  /** Whether a path under `from` is left out. */
  skips(path: string): boolean;
  /** Where this process finds a path under `from`. */
  place?(path: string): string;
  signal?: AbortSignal;
}

/** Nothing under `to` may have the name of a file that is copied. */
export async function clone({ from, to, skips, place = (path) => path, signal }: Cloning): Promise<void> {
  let pause = performance.now() + BUSY_MS;
  const moved = (path: string): string => join(to, relative(from, path));

  function copyLink(path: string): void {
    const written = fs.readlinkSync(place(path));
    const target = resolve(dirname(path), written);
    const isInside = within(from, target) !== undefined;
    fs.symlinkSync(isInside ? (isAbsolute(written) ? moved(target) : written) : target, moved(path));
  }

  async function copyFolder(folder: string, isVenvBin: boolean): Promise<void> {
    fs.mkdirSync(moved(folder), { recursive: true });
    const entries = entriesOf(place(folder));
    const isVenv = entries.some(({ name }) => name === "pyvenv.cfg");
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (skips(path)) continue;
      try {
        if (entry.isDirectory()) await copyFolder(path, isVenv && ["bin", "Scripts"].includes(basename(path)));
        else if (entry.isSymbolicLink()) copyLink(path);
        else if (entry.isFile()) {
          const namesFolder = isVenvBin || NAMES_ITS_FOLDER.test(withSlashes(path));
          cloneFile(place(path), moved(path), namesFolder ? (text) => repointed(text, from, to) : undefined);
        }
      } catch (error) {
        // It has just been deleted, or the user's own commands could not read it either.
        if (!["ENOENT", "EACCES"].includes(codeOf(error))) throw error;
      }
      if (performance.now() < pause) continue;
      await new Promise(setImmediate);
      signal?.throwIfAborted();
      pause = performance.now() + BUSY_MS;
    }
  }
  await copyFolder(from, false);
}

/** Keeps the mode, and the time that build tools go by. */
export function cloneFile(from: string, to: string, rewrite?: (text: string) => string): void {
  const { atime, mtimeMs, mode, size } = fs.statSync(from);
  const text = rewrite && size <= LONGEST_LAUNCHER ? fs.readFileSync(from, "utf8") : "\0";
  if (rewrite && !/[\0\ufffd]/.test(text)) fs.writeFileSync(to, rewrite(text), { mode });
  else fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(to, atime, mtimeMs / 1000);
}

/** `text`, with the folder `to` wherever it named `from`. */
export function repointed(text: string, from: string, to: string): string {
  return text.replace(new RegExp(`(?<![\\w./-])${escapeRegExp(from)}(?![\\w.-])`, "g"), () => to);
}
