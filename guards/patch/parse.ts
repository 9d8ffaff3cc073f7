import type { Effect } from "../effect.ts";
import { parseEnvelope } from "./envelope.ts";
import type { FilePatch } from "./file-patch.ts";
import { parseUnified } from "./unified.ts";

/** Reads a unified diff, git's output or the `*** Begin Patch` form. */
export function parsePatch(patch: string): FilePatch[] {
  const savedWithCrlf = !/(?<!\r)\n/.test(patch);
  const lines = patch.replace(/^\ufeff/, "").split(savedWithCrlf ? "\r\n" : "\n");
  const isEnvelope = lines.some((line) => /^\*\*\* (Add|Update|Delete) File:/.test(line));
  const files = isEnvelope ? parseEnvelope(lines) : parseUnified(lines);
  if (files.length === 0) {
    throw new Error('The patch names no file. Start each file with "--- a/PATH" and "+++ b/PATH", then "@@" hunks.');
  }
  for (const { from, to, executable, hunks } of files) {
    const paths = [from, to].filter((path) => path !== undefined);
    if (paths.length === 0 || paths.some((path) => path === "" || path.includes("\0"))) {
      throw new Error("A file header in the patch has no usable path.");
    }
    if (from === to && executable === undefined && hunks.length === 0) {
      throw new Error(`The patch has no hunk for ${from}. Add one after an "@@" line.`);
    }
  }
  return files;
}

/** By the parser that also applies the patch, so that no file is changed that was not judged. Throws on a malformed one. */
export function patchEffects(patch: string): Effect[] {
  return parsePatch(patch).flatMap(effectsOf);
}

function effectsOf({ from, to, copy, hunks }: FilePatch): Effect[] {
  const effects: Effect[] = [];
  if (from !== undefined) {
    // A hunk that does not fit quotes the file.
    if (to !== undefined || hunks.length > 0) effects.push({ kind: "read", path: from });
    if (from !== to && !copy) effects.push({ kind: "delete", path: from });
  }
  if (to !== undefined) effects.push({ kind: "write", path: to });
  return effects;
}
