/** What is at a path. `inode` is noted only for a file with several names. */
export type State =
  | { kind: "absent" }
  | { kind: "file"; id: string; mode: number; inode?: number }
  | { kind: "link"; target: string }
  | { kind: "folder"; mode: number }
  /** Too large, unreadable or no regular file: a change is seen, but only a move can be taken back. */
  | { kind: "unkept"; stamp: string };

export const ABSENT: State = { kind: "absent" };

/** Behind a folder that cannot be entered. */
export const UNREACHABLE: State = { kind: "unkept", stamp: "unreadable" };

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
}

export function sameState(a: State, b: State): boolean {
  switch (a.kind) {
    case "absent":
      return b.kind === "absent";
    case "file":
      return b.kind === "file" && a.id === b.id && a.mode === b.mode;
    case "link":
      return b.kind === "link" && a.target === b.target;
    case "folder":
      return b.kind === "folder" && a.mode === b.mode;
    case "unkept":
      return b.kind === "unkept" && a.stamp === b.stamp;
  }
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
    byPath.set(change.path, { ...earlier, after: change.after, shared });
  }
  return [...byPath.values()].filter(({ before, after }) => !sameState(before, after));
}

export function onlyFolder({ before, after }: Change): boolean {
  return [before, after].every(({ kind }) => kind === "folder" || kind === "absent");
}
