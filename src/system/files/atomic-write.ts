import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { draftBeside } from "./drafts.ts";

/** The folder takes no new file, or the file is a mount point; the file itself may still be writable. */
const CANNOT_REPLACE = ["EACCES", "EPERM", "EBUSY", "EXDEV"];

/**
 * Writes a file wholly or not at all, through any links, keeping its owner and (unless one is given) its mode.
 * Its folder must exist.
 */
export function writeAtomically(path: string, bytes: Uint8Array | string, { mode }: { mode?: number } = {}): void {
  const content = typeof bytes === "string" ? Buffer.from(bytes) : bytes;
  const target = realPath(resolve(path));
  const old = fs.statSync(target, { throwIfNoEntry: false });
  if (!old) {
    replace(target, content, mode);
    return;
  }
  if (!old.isFile()) throw new Error(`${path} is not a regular file, so it cannot be written.`);
  // A rename would get past a read-only mode.
  fs.accessSync(target, fs.constants.W_OK);
  if (old.nlink > 1) {
    overwrite(target, content, mode);
    return;
  }
  try {
    replace(target, content, mode ?? old.mode & 0o7777, old);
  } catch (error) {
    if (!CANNOT_REPLACE.includes(codeOf(error))) throw error;
    overwrite(target, content, mode);
  }
}

/** An absolute path with every link followed, also when it or a link's target does not exist. */
export function realPath(path: string): string {
  try {
    return fs.realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" || dirname(path) === path) throw error;
  }
  const folder = realPath(dirname(path));
  const place = join(folder, basename(path));
  if (!fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) return place;
  const target = fs.readlinkSync(place);
  // After a folder that may be a link, ".." cannot be worked out from the spelling.
  if (/(^|\/)(?!\.\.?\/)[^/]+\/+(\.\/+)*\.\.(\/|$)/.test(target)) {
    throw new Error(`${place} is a broken link to ${target}. Name the file itself.`);
  }
  return realPath(resolve(folder, target));
}

function replace(target: string, content: Uint8Array, mode: number | undefined, old?: fs.Stats): void {
  const draft = draftBeside(target);
  const file = fs.openSync(draft, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    try {
      writeAt(file, content, 0);
      if (old) keepOwner(file, old);
      if (mode !== undefined) setMode(file, mode);
      // Otherwise a power cut could leave neither the old content nor the new.
      if (old) fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(draft, target);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

/**
 * The only way to keep hard links. The file grows first, so that a full disk is met before any old byte is lost.
 * A kill can tear it, so only the bytes that differ are written, with nothing else done in between.
 */
function overwrite(target: string, content: Uint8Array, mode: number | undefined): void {
  const old = fs.readFileSync(target);
  const { start, end } = differingSpan(old, content);
  const file = fs.openSync(target, "r+");
  try {
    writeAt(file, content.subarray(old.length), old.length);
    writeAt(file, content.subarray(start, end), start);
    if (content.length < old.length) fs.ftruncateSync(file, content.length);
    if (mode !== undefined) setMode(file, mode);
    fs.fsyncSync(file);
  } catch (error) {
    fs.ftruncateSync(file, old.length);
    writeAt(file, old, 0);
    throw error;
  } finally {
    fs.closeSync(file);
  }
}

function writeAt(file: number, content: Uint8Array, position: number): void {
  let done = 0;
  while (done < content.length) done += fs.writeSync(file, content, done, content.length - done, position + done);
}

export function keepOwner(file: number, { uid, gid }: fs.Stats): void {
  // Only root may give a file away, but anyone may keep a group that they are in.
  for (const owner of [uid, -1]) {
    try {
      fs.fchownSync(file, owner, gid);
      return;
    } catch (error) {
      if (!["EPERM", "EINVAL", "ENOTSUP", "ENOSYS"].includes(codeOf(error))) throw error;
    }
  }
}

function setMode(file: number, mode: number): void {
  // Skipped when already right, since some file systems refuse every chmod.
  if ((fs.fstatSync(file).mode & 0o7777) !== mode) fs.fchmodSync(file, mode);
}

/** Within the length that both have. */
function differingSpan(old: Uint8Array, content: Uint8Array): { start: number; end: number } {
  let start = 0;
  let end = Math.min(old.length, content.length);
  while (start < end && old[start] === content[start]) start++;
  while (start < end && old[end - 1] === content[end - 1]) end--;
  return { start, end };
}
