import { ABSENT, type Change, netChanges, onlyFolder, type State, sameState, UNREACHABLE } from "./change.ts";
import { DiskView, namesIn } from "./disk-state.ts";
import { childOf, folderOf } from "./names.ts";
import type { Objects } from "./objects.ts";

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
