// The changes that a rewrite or a rename has worked out, to be guarded and then made as one.
import type { Effect } from "#guards/effect.ts";
import { type FileChange, pathsOf, sameBytes } from "#system/files/changes.ts";
import type { Workspace } from "#system/files/workspace.ts";

export interface CodeEdits {
  /** Paths are absolute. */
  writes: { path: string; before: Uint8Array; bytes: Uint8Array }[];
  /** Made after the writes. */
  moves: { path: string; to: string }[];
}

export function effectsOf({ writes, moves }: CodeEdits): Effect[] {
  return [
    ...writes.flatMap(({ path }): Effect[] => [
      { kind: "read", path },
      { kind: "write", path },
    ]),
    ...moves.flatMap(({ path, to }): Effect[] => [
      { kind: "read", path },
      { kind: "delete", path },
      { kind: "write", path: to },
    ]),
  ];
}

/** All or nothing. Gives the names of the files. */
export async function applyEdits({ writes, moves }: CodeEdits, workspace: Workspace): Promise<string[]> {
  for (const { path, before } of writes) {
    const now = await workspace.readBytes(path);
    if (!now || !sameBytes(now, before)) throw changedMeanwhile(workspace.name(path));
  }
  for (const { to } of moves) {
    if (await workspace.has(to)) throw new Error(`${workspace.name(to)} already exists. Choose another name.`);
  }
  const changes: FileChange[] = [
    ...writes.map(({ path, bytes }) => ({ kind: "write", path, bytes }) as const),
    ...moves.map((move) => ({ kind: "move", ...move }) as const),
  ];
  await workspace.apply(changes);
  return pathsOf(changes)
    .map((path) => workspace.name(path))
    .sort();
}

export function changedMeanwhile(name: string): Error {
  return new Error(`${name} changed while the edits were worked out, so nothing was written. Make the call again.`);
}
