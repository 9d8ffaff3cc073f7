import fs from "node:fs";
import { codeOf } from "#guards/errors.ts";
import { keepOwner, realPath, writeAtomically } from "./atomic-write.ts";
import { draftBeside } from "./drafts.ts";
import type { EntryKind, FileSystem } from "./file-system.ts";
import type { Journal } from "./journal.ts";
import { ripgrep } from "./ripgrep.ts";
import { trackedIgnoredFiles } from "./tracked-files.ts";
import { Workspace } from "./workspace.ts";

export function openWorkspace({ root, home, journal }: { root: string; home: string; journal: Journal }): Workspace {
  return new Workspace({
    root: fs.realpathSync.native(root),
    home,
    journal,
    files: disk,
    searcher: { ...ripgrep, trackedIgnored: trackedIgnoredFiles() },
    pdfText,
  });
}

export const pdfText: Workspace["pdfText"] = async (...args) => (await import("./pdf.ts")).pdfText(...args);

// Synchronous inside: most of these calls cost less than a trip to the thread pool would.
export const disk: FileSystem = {
  async entry(path) {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const hardLinked = stats.isFile() && stats.nlink > 1;
    return { kind: kindOf(stats), size: stats.size, mode: stats.mode & 0o7777, hardLinked, stamp: settledStamp(stats) };
  },
  async list(folder) {
    const entries = await fs.promises.readdir(folder, { withFileTypes: true });
    return entries.map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
  },
  realPath: async (path) => realPath(path),
  read: async (path) => fs.readFileSync(path),
  write: async (path, bytes, mode) => writeAtomically(path, bytes, { mode }),
  async rename(from, to) {
    try {
      fs.renameSync(from, to);
    } catch (error) {
      if (codeOf(error) !== "EXDEV") throw error;
      moveAcrossDevices(from, to);
    }
  },
  remove: async (path) => fs.unlinkSync(path),
  makeFolder: async (path) => fs.mkdirSync(path),
  removeFolder: async (path) => fs.rmdirSync(path),
  makeLink: async (path, target) => fs.symlinkSync(target, path),
  readLink: async (path) => fs.readlinkSync(path),
};

function kindOf(entry: fs.Stats | fs.Dirent): EntryKind {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "dir";
  return entry.isSymbolicLink() ? "link" : "special";
}

/** File times move in ticks, so a file changed during the present one could change again and keep its times. */
function settledStamp({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string | undefined {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Date.now() - ctimeMs > tickMs ? `${ino} ${size} ${mtimeMs} ${ctimeMs}` : undefined;
}

function moveAcrossDevices(from: string, to: string): void {
  let copy = draftBeside(to);
  try {
    fs.cpSync(from, copy, { preserveTimestamps: true, verbatimSymlinks: true });
    settleCopy(copy, fs.lstatSync(from));
    fs.renameSync(copy, to);
    copy = to;
    fs.unlinkSync(from);
  } catch (error) {
    fs.rmSync(copy, { force: true });
    throw error;
  }
}

/** The original is about to go, so the copy must have its owner and be safely stored. */
function settleCopy(copy: string, original: fs.Stats): void {
  if (!original.isFile()) return;
  const file = fs.openSync(copy, process.platform === "win32" && original.mode & 0o200 ? "r+" : "r");
  try {
    keepOwner(file, original);
    // Windows flushes only what is open for writing.
    if (process.platform !== "win32" || original.mode & 0o200) fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
}
