import fs from "node:fs";
import { codeOf } from "#guards/errors.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";
import { ABSENT, type Change, netChanges, onlyFolder, type State, sameState, UNREACHABLE } from "./change.ts";
import { childOf, DiskView, folderOf, namesIn, onDisk, statsOf } from "./disk-state.ts";
import { blobId, type Objects } from "./objects.ts";

export interface Reversal {
  /** From what is there now, of which a copy has been kept, to what was there before. */
  steps: Change[];
  /** Left as they are, since someone else's work would be lost. Empty with `force`. */
  edited: string[];
  /** Left as they are, since no copy could be kept. */
  skipped: string[];
}

const NEW_FOLDER: State = { kind: "folder", mode: 0o777 & ~process.umask() };

/** Works out how to take changes back, and touches nothing in the workspace. */
export function planReversal(changes: readonly Change[], objects: Objects, force: boolean): Reversal {
  const disk = new DiskView(objects.keep);
  const steps = new Map<string, Change>();
  const edited = new Set<string>();
  const skipped = new Set<string>();

  /** Gives whether the step may be taken. */
  function add(step: Change, foreign: boolean): boolean {
    if (step.before.kind === "unkept" || step.after.kind === "unkept") skipped.add(step.path);
    else if (foreign && !force) edited.add(step.path);
    else steps.set(step.path, step);
    return steps.has(step.path);
  }

  /** A link or a file in a folder's place is never written through. */
  function provideFolder(path: string): boolean {
    const planned = steps.get(path);
    if (planned) return planned.after.kind === "folder";
    if (disk.isFolder(path)) return true;
    const before = disk.state(path);
    return provideFolder(folderOf(path)) && add({ path, before, after: NEW_FOLDER }, before.kind !== "absent");
  }

  function clearFolder(folder: string): boolean {
    const cleared = namesIn(folder).map((name) => {
      const path = childOf(folder, name);
      const before = steps.get(path)?.before ?? disk.state(path);
      const goes = steps.has(path) || add({ path, before, after: ABSENT }, true);
      return goes && (before.kind !== "folder" || clearFolder(path));
    });
    return cleared.every(Boolean);
  }

  const net = netChanges(changes);
  for (const step of movesBack(net, disk)) steps.set(step.path, step);
  for (const { path, before, after, twin, shared } of net) {
    if (steps.has(path)) continue;
    const step = { path, before: disk.state(path), after: before, twin };
    if (sameState(step.before, before)) continue;
    add(step, !onlyFolder(step) && (shared === true || !sameState(step.before, after)));
  }
  for (const { path, before, after } of [...steps.values()].sort((a, b) => a.path.length - b.path.length)) {
    if (after.kind === "absent") continue;
    const inTheWay = before.kind === "folder" && after.kind !== "folder";
    if (provideFolder(folderOf(path)) && (!inTheWay || clearFolder(path))) continue;
    steps.delete(path);
    skipped.add(path);
  }
  return { steps: [...steps.values()], edited: [...edited].sort(), skipped: [...skipped].sort() };
}

/** A file of which no copy could be kept needs none if it was only moved. */
function movesBack(changes: readonly Change[], disk: DiskView): Change[] {
  const arrived = new Map<string, Change>();
  for (const change of changes) {
    const { before, after } = change;
    if (before.kind === "absent" && after.kind === "unkept" && !sameState(after, UNREACHABLE))
      arrived.set(after.stamp, change);
  }
  return changes.flatMap(({ path, before: file }) => {
    if (file.kind !== "unkept") return [];
    const movedTo = arrived.get(file.stamp)?.path;
    if (!movedTo || !sameState(disk.state(movedTo), file) || !isFree(path, disk)) return [];
    arrived.delete(file.stamp);
    return [
      { path: movedTo, before: file, after: ABSENT },
      { path, before: ABSENT, after: file, movedTo },
    ];
  });
}

/** Nothing is there, and nothing but folders on the way. */
function isFree(path: string, disk: DiskView): boolean {
  return disk.state(path).kind === "absent" && (disk.isFolder(folderOf(path)) || isFree(folderOf(path), disk));
}

type FileState = State & { kind: "file" };

/** Takes each path to its `after`. Every content is fetched before anything is touched. */
export async function restore(steps: readonly Change[], objects: Objects): Promise<void> {
  const contents = await objects.read(steps.flatMap(({ after }) => (after.kind === "file" ? [after.id] : [])));
  const downwards = steps.toSorted((a, b) => a.path.length - b.path.length);
  const upwards = downwards.toReversed();
  for (const { path, before } of downwards) {
    // A folder that the turn made read-only must take changes again.
    if (before.kind === "folder" && (before.mode & 0o700) !== 0o700) {
      fs.chmodSync(onDisk(path), before.mode | 0o700);
    }
  }
  for (const { path, movedTo } of downwards) {
    if (!movedTo) continue;
    fs.mkdirSync(onDisk(folderOf(path)), { recursive: true });
    fs.renameSync(onDisk(movedTo), onDisk(path));
  }
  for (const step of upwards) clear(step);
  const restored = new Map<number | undefined, string>();
  for (const { path, before, after, twin } of downwards) {
    if (after.kind === "folder" && before.kind !== "folder")
      fs.mkdirSync(onDisk(path), { recursive: true, mode: 0o700 });
    if (after.kind === "link") replace(path, (draft) => fs.symlinkSync(onDisk(after.target), draft));
    if (after.kind !== "file") continue;
    const bytes = contents.get(after.id);
    if (!bytes) throw new Error(`The saved copy of ${path} is missing.`);
    putFile(path, after, bytes, restored.get(after.inode) ?? twin);
    if (after.inode) restored.set(after.inode, path);
  }
  for (const { path, after } of upwards) if (after.kind === "folder") fs.chmodSync(onDisk(path), after.mode);
}

function clear({ path, before, after }: Change): void {
  if (before.kind === "absent" || before.kind === "unkept" || before.kind === after.kind) return;
  if (before.kind !== "folder") {
    if (after.kind === "absent" || after.kind === "folder") fs.unlinkSync(onDisk(path));
    return;
  }
  try {
    fs.rmdirSync(onDisk(path));
  } catch (error) {
    // It holds files that are not the turn's, so it stays.
    if (after.kind !== "absent" || !["ENOTEMPTY", "EEXIST"].includes(codeOf(error))) throw error;
  }
}

function putFile(path: string, state: FileState, bytes: Buffer, twin: string | undefined): void {
  const old = statsOf(path);
  if (old?.isFile() && old.nlink > 1 && old.ino === state.inode && path.isWellFormed()) {
    // Written in place, so that its other names follow.
    if (!(old.mode & 0o200)) fs.chmodSync(path, old.mode | 0o200);
    writeAtomically(path, bytes, { mode: state.mode });
  } else if (twin && twin !== path && sameState(new DiskView(blobId).state(twin), state)) {
    replace(path, (draft) => fs.linkSync(onDisk(twin), draft));
  } else {
    replace(path, (draft) => {
      fs.writeFileSync(draft, bytes, { flag: "wx", mode: 0o600 });
      // Root must not take over another user's files.
      const owner = process.getuid?.() === 0 && (old ?? statsOf(folderOf(path)));
      if (owner && owner.uid !== 0) fs.chownSync(draft, owner.uid, owner.gid);
      fs.chmodSync(draft, state.mode);
    });
  }
}

function replace(path: string, make: (draft: string | Buffer) => void): void {
  const draft = onDisk(childOf(folderOf(path), `.cst-${crypto.randomUUID()}.tmp`));
  try {
    make(draft);
    // Windows renames nothing over a read-only file.
    if (process.platform === "win32" && statsOf(path)?.isFile()) fs.chmodSync(path, 0o666);
    fs.renameSync(draft, onDisk(path));
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
