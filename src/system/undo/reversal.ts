// Works out how to take changes back. It keeps a copy of all that would be displaced, and touches nothing in the workspace.
import {
  ABSENT,
  type Change,
  ELSEWHERE,
  isWhole,
  type Left,
  netChanges,
  onlyFolder,
  type State,
  sameState,
  UNREACHABLE,
  type Unkept,
} from "./change.ts";
import { childOf, DiskView, folderOf, identityStamp, namesIn, statsIfReachable, stillHolds } from "./disk-state.ts";
import type { Objects } from "./objects.ts";

export interface Reversal {
  /** From what is there now, of which a copy has been kept, to what was there before. */
  steps: Change[];
  /** Someone else's work would be lost at these paths, so they have no step. Empty with `force`. */
  edited: string[];
  /** The other paths that have no step. */
  left: Left[];
}

export const WHY = {
  rebuildable: "tools rebuild it, so no copy is kept",
  repository: "it is a git repository's own folder",
  large: "it is an ignored folder too large to copy",
  noCopy: "no copy could be kept: too large, unreadable, no regular file, or no room",
  elsewhere: "a command moved it in from a place that is not recorded",
  edited: "it was changed since by someone else",
  unsure: "it may have been deleted after the turn was killed",
  blocked: "something that stays is in its way",
  notEmpty: "it holds files that stay",
} as const;

const NEW_FOLDER: State = { kind: "folder", mode: 0o777 & ~process.umask() };

export function planReversal(changes: readonly Change[], objects: Objects, force: boolean): Reversal {
  return new Planner(objects, force).plan(changes);
}

class Planner {
  readonly #objects: Objects;
  readonly #force: boolean;
  readonly #disk: DiskView;
  readonly #steps = new Map<string, Change>();
  readonly #edited = new Set<string>();
  readonly #left = new Map<string, string>();

  constructor(objects: Objects, force: boolean) {
    this.#objects = objects;
    this.#force = force;
    this.#disk = new DiskView(objects.keep);
  }

  plan(changes: readonly Change[]): Reversal {
    // A file that was moved in from an unknown place counts as having been there all along, as it arrived.
    const arrivals = new Set(changes.filter(({ before }) => sameState(before, ELSEWHERE)));
    for (const { path } of arrivals) this.#left.set(path, WHY.elsewhere);
    const net = netChanges(changes.filter((change) => !arrivals.has(change)));
    for (const step of movesBack(net, this.#disk)) this.#steps.set(step.path, step);
    const rest = net.filter(({ path }) => !this.#steps.has(path));
    // First, since the copy of a large file that goes may be all that another path needs.
    for (const { path, after } of rest) {
      if (after.kind === "unkept" && isAt(path, after)) this.#objects.keepUnread(path, after);
    }
    for (const change of rest) this.#reverse(change);
    for (const { path, before, after, movedTo } of [...this.#steps.values()].sort(
      (a, b) => a.path.length - b.path.length,
    )) {
      if (after.kind === "absent") continue;
      const inTheWay = before.kind === "folder" && after.kind !== "folder";
      if (this.#provideFolder(folderOf(path)) && (!inTheWay || this.#clearFolder(path))) continue;
      this.#steps.delete(path);
      if (movedTo) this.#steps.delete(movedTo);
      this.#left.set(movedTo ?? path, WHY.blocked);
    }
    const left = [...this.#left].map(([path, why]) => ({ path, why }));
    return { steps: [...this.#steps.values()], edited: [...this.#edited].sort(), left };
  }

  #reverse({ path, before, after, twin, shared, ignored, unsure }: Change): void {
    const whole = [before, after].find(isWhole)?.whole;
    if (whole) {
      this.#left.set(path, WHY[whole]);
      return;
    }
    const step = { path, before: this.#disk.state(path), after: before, twin, ignored };
    if (sameState(step.before, before)) return;
    const untouched =
      after.kind === "unkept" && after.stamp !== "unreadable" ? stillHolds(path, after) : sameState(step.before, after);
    const foreign = !onlyFolder(step) && (shared === true || !untouched);
    if (!this.#force && unsure) this.#left.set(path, WHY.unsure);
    else if (!this.#force && foreign && ignored) this.#left.set(path, WHY.edited);
    else this.#add(step, foreign);
  }

  /** Gives whether the step may be taken. */
  #add(step: Change, foreign: boolean): boolean {
    const { path, before, after } = step;
    const restorable = after.kind !== "unkept" || (after.copy !== undefined && this.#objects.has(after.copy));
    if (!restorable || !this.#objects.keepUnread(path, before)) this.#left.set(path, WHY.noCopy);
    else if (foreign && !this.#force) this.#edited.add(path);
    else this.#steps.set(path, step);
    return this.#steps.has(path);
  }

  /** A link or a file in a folder's place is never written through. */
  #provideFolder(path: string): boolean {
    const planned = this.#steps.get(path);
    if (planned?.before.kind === "folder" && planned.after.kind === "absent") this.#steps.delete(path);
    else if (planned) return planned.after.kind === "folder";
    const before = folderOf(path) === path ? NEW_FOLDER : this.#disk.state(path);
    if (before.kind === "folder") return true;
    return (
      this.#provideFolder(folderOf(path)) && this.#add({ path, before, after: NEW_FOLDER }, before.kind !== "absent")
    );
  }

  #clearFolder(folder: string): boolean {
    const cleared = namesIn(folder).map((name) => {
      const path = childOf(folder, name);
      if (this.#left.has(path) && !this.#steps.has(path)) return false;
      const before = this.#steps.get(path)?.before ?? this.#disk.state(path);
      const goes = this.#steps.has(path) || this.#add({ path, before, after: ABSENT }, true);
      return goes && (before.kind !== "folder" || this.#clearFolder(path));
    });
    return cleared.every(Boolean);
  }
}

function isAt(path: string, { stamp }: Unkept): boolean {
  const stats = statsIfReachable(path);
  return stats !== undefined && identityStamp(stats) === stamp;
}

/** A file or a folder of which there is no copy needs none if it was only moved. */
function movesBack(changes: readonly Change[], disk: DiskView): Change[] {
  const arrived = new Map<string, Change>();
  for (const change of changes) {
    const { before, after } = change;
    if (before.kind === "absent" && after.kind === "unkept" && !sameState(after, UNREACHABLE))
      arrived.set(after.stamp, change);
  }
  return changes.flatMap(({ path, before: file, ignored }) => {
    if (file.kind !== "unkept") return [];
    const movedTo = arrived.get(file.stamp)?.path;
    if (!movedTo || !disk.isFolder(folderOf(movedTo)) || !isAt(movedTo, file) || disk.state(path).kind !== "absent")
      return [];
    arrived.delete(file.stamp);
    return [
      { path: movedTo, before: file, after: ABSENT, ignored },
      { path, before: ABSENT, after: file, movedTo, ignored },
    ];
  });
}

/** Everything that stays as it is, sorted. A folder that stays for the sake of a path that is listed is not. */
export function allLeft({ left }: Reversal, stayed: readonly string[], rebuilt: readonly string[] = []): Left[] {
  const reasons = new Map<string, string>(rebuilt.map((path) => [path, WHY.rebuildable]));
  for (const { path, why } of left) reasons.set(path, why);
  const explained = new Set<string>();
  const explain = (path: string): void => {
    for (let folder = folderOf(path); !explained.has(folder); folder = folderOf(folder)) explained.add(folder);
  };
  for (const path of reasons.keys()) explain(path);
  for (const folder of stayed) {
    if (!explained.has(folder)) reasons.set(folder, WHY.notEmpty);
    explain(folder);
  }
  const all = [...reasons.keys()].sort().map((path) => ({ path, why: reasons.get(path) ?? "" }));
  // What becomes of a repository is told with git's state.
  return all.filter(({ why }) => why !== WHY.repository);
}
