import fs from "node:fs";
import { codeOf } from "#guards/errors.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";
import { type Change, type State, sameState } from "./change.ts";
import { DiskView, onDisk, statsOf } from "./disk-state.ts";
import { childOf, folderOf } from "./names.ts";
import { blobId, type Objects } from "./objects.ts";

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
