// A private copy's changes as diffs.
import type { FileDiff } from "#system/files/file-diff.ts";
import { compareContents, inWords, modeWords } from "#system/files/net-diff.ts";
import { statePatch } from "#system/undo/patch.ts";
import { decodeLoosely } from "#text/decode.ts";
import type { CopyChange } from "./copy.ts";

/** For all files together. */
const COMPARING_MS = 500;
const EMPTY = new Uint8Array();

export function patchOf(changes: readonly CopyChange[]): string {
  return changes.map(({ path, before, after }) => decodeLoosely(statePatch(path, before, after, false))).join("");
}

export function diffsOf(changes: readonly CopyChange[]): FileDiff[] {
  const deadline = performance.now() + COMPARING_MS;
  return changes.map(({ path, before, after, problem }) => {
    const kind = before && !after ? "delete" : after && !before ? "create" : "modify";
    if (problem) return { path, kind, ...inWords(`It cannot be merged, as it ${problem}.\n`) };
    const content = compareContents(before?.bytes ?? EMPTY, after?.bytes ?? EMPTY, deadline);
    const modes = before && after ? modeWords(Number.parseInt(before.mode, 8), Number.parseInt(after.mode, 8)) : "";
    return { path, kind, ...content, patch: modes + content.patch };
  });
}
