import { shownFrom } from "#guards/paths.ts";
import type { UndoEntry } from "#log/entry.ts";
import type { UndoResult } from "#system/undo/undo.ts";

/** `result` is what an undo or a redo did in `workspace`. */
export function undoEntry(
  type: UndoEntry["type"],
  result: UndoResult & { status: "done" },
  workspace: string,
): UndoEntry {
  const named = (paths: string[]): string[] => paths.map((path) => shownFrom(workspace, path));
  const { turn, restored, removed, skipped, left, git, uncovered } = result;
  return {
    type,
    label: turn.label,
    restored: named(restored),
    removed: named(removed),
    skipped: named(skipped),
    left: left?.map(({ path, why }) => ({ path: shownFrom(workspace, path), why })),
    git,
    uncovered,
  };
}
