import { type StructuredPatchHunk, structuredPatch } from "diff";
import type { FileDiff } from "./file-diff.ts";
import { splitLines } from "./lines.ts";

const CONTEXT = 3;

/** How two texts differ. Without the time to find the smallest hunks, it gives one that spans them all. */
export function unifiedHunks(
  old: string,
  fresh: string,
  timeout: number,
): Pick<FileDiff, "patch" | "added" | "removed"> {
  const worthComparing = old !== "" && fresh !== "" && timeout > 0;
  const compared = worthComparing
    ? structuredPatch("", "", old, fresh, "", "", { context: CONTEXT, timeout })
    : undefined;
  const hunks = compared?.hunks ?? [spanningHunk(splitLines(old), splitLines(fresh))];
  const lines = hunks.flatMap((hunk) => [headerOf(hunk), ...hunk.lines]);
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  return { patch: `${lines.join("\n")}\n`, added: count("+"), removed: count("-") };
}

function spanningHunk(old: string[], fresh: string[]): StructuredPatchHunk {
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  while (head < shorter && old[head] === fresh[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const removed = old.slice(head, old.length - tail);
  const added = fresh.slice(head, fresh.length - tail);
  const above = old.slice(Math.max(head - CONTEXT, 0), head);
  const below = old.slice(old.length - tail, old.length - tail + CONTEXT);
  const lines = [...signed(" ", above), ...signed("-", removed), ...signed("+", added), ...signed(" ", below)];
  const [start, context] = [head - above.length + 1, above.length + below.length];
  return {
    oldStart: start,
    oldLines: removed.length + context,
    newStart: start,
    newLines: added.length + context,
    lines,
  };
}

function signed(sign: string, lines: string[]): string[] {
  return lines.flatMap((line) => {
    return line.endsWith("\n") ? sign + line.slice(0, -1) : [sign + line, "\\ No newline at end of file"];
  });
}

function headerOf({ oldStart, oldLines, newStart, newLines }: StructuredPatchHunk): string {
  // An empty range is numbered by the line before it.
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
}
