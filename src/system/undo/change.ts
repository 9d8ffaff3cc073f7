/** A user's and a group's id. It is noted only by root, since nobody else can give a file away. */
export type Owner = [uid: number, gid: number];

/** What is at a path. `inode` is noted only for a file with several names. */
export type State =
  | { kind: "absent" }
  | { kind: "file"; id: string; mode: number; inode?: number; owner?: Owner }
  | { kind: "link"; target: string; owner?: Owner }
  | { kind: "folder"; mode: number; owner?: Owner }
  | Unkept;

/** Something whose content was not read. It is known by its stamp, so a change is seen and a move can be taken back. */
export interface Unkept {
  kind: "unkept";
  stamp: string;
  /** Set for a folder that is treated as one thing, with no record of what is in it. */
  whole?: "rebuildable" | "repository" | "large";
  /** For a regular file: the id under which a copy is stored, if one was made before it was displaced. */
  copy?: string;
  mode?: number;
  owner?: Owner;
}

export const ABSENT: State = { kind: "absent" };

/** Behind a folder that cannot be entered. */
export const UNREACHABLE: State = { kind: "unkept", stamp: "unreadable" };

/** What a file was before a command moved it in from a place that is not recorded. */
export const ELSEWHERE: State = { kind: "unkept", stamp: "elsewhere" };

/** A path that undo did not take back. `why` is a short phrase. */
export interface Left {
  path: string;
  why: string;
}

export interface Change {
  /** Absolute, with no link among its folders. */
  path: string;
  before: State;
  after: State;
  /** Another name of the file that was there before. */
  twin?: string;
  /** When no copy of the file was kept: where that file is now. */
  movedTo?: string;
  /** Someone else may have changed it too, so taking it back could lose their work. */
  shared?: boolean;
  /** Ignored by git, or outside the workspace. It is not listed as changed, and a later edit to it does not stop an undo. */
  ignored?: boolean;
  /** A deletion that was found after a kill, and may be the user's. */
  unsure?: boolean;
}

export function sameState(a: State, b: State): boolean {
  switch (a.kind) {
    case "absent":
      return b.kind === "absent";
    case "file":
      return b.kind === "file" && a.id === b.id && a.mode === b.mode && sameOwner(a.owner, b.owner);
    case "link":
      return b.kind === "link" && a.target === b.target && sameOwner(a.owner, b.owner);
    case "folder":
      return b.kind === "folder" && a.mode === b.mode && sameOwner(a.owner, b.owner);
    case "unkept":
      return b.kind === "unkept" && a.stamp === b.stamp && (a.mode ?? b.mode) === (b.mode ?? a.mode);
  }
}

function sameOwner(a: Owner | undefined, b: Owner | undefined): boolean {
  return !a || !b || (a[0] === b[0] && a[1] === b[1]);
}

/** The id under which a file's content is stored, if it is. */
export function contentId(state: State): string | undefined {
  if (state.kind === "file") return state.id;
  return state.kind === "unkept" ? state.copy : undefined;
}

export function isWhole(state: State): state is Unkept {
  return state.kind === "unkept" && state.whole !== undefined;
}

/** One change for each path, from its first state to its last. A path that is back to what it was has none. */
export function netChanges(changes: readonly Change[]): Change[] {
  const byPath = new Map<string, Change>();
  for (const change of changes) {
    const earlier = byPath.get(change.path);
    if (!earlier || (sameState(earlier.before, earlier.after) && !earlier.shared)) {
      byPath.set(change.path, change);
      continue;
    }
    const shared = earlier.shared || change.shared || !sameState(earlier.after, change.before);
    byPath.set(change.path, { ...earlier, after: change.after, shared, unsure: change.unsure });
  }
  return [...byPath.values()].filter(({ before, after }) => !sameState(before, after));
}

/** One change for each file, less the ignored files that only commands wrote. */
export function changedFiles(changes: readonly Change[]): Change[] {
  const listed = new Set(changes.filter(({ ignored }) => !ignored).map(({ path }) => path));
  return netChanges(changes).filter((change) => listed.has(change.path) && !onlyFolder(change));
}

export function onlyFolder({ before, after }: Change): boolean {
  return [before, after].every((state) => state.kind === "folder" || state.kind === "absent" || isWhole(state));
}
