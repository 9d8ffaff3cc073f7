import { invisibleDifference } from "./invisible.ts";
import { splitLines, withoutEnd } from "./lines.ts";

const MAX_LINES = 12;
const MAX_LINE_LENGTH = 200;
const LEAST_LIKENESS = 0.4;

/** Tells a model whose `wanted` text is not in `text` what the file has instead. */
export function nearestMatch(text: string, wanted: string): string {
  const invisible = invisibleDifference(text, wanted);
  if (invisible) return invisible;
  const lines = splitLines(text).map(withoutEnd);
  const sought = splitLines(wanted.trim()).map(withoutEnd);
  const start = likeliestStart(lines, sought.slice(0, MAX_LINES));
  if (start === undefined) return "Nothing in the file is like it: read the file again.";

  const found = lines.slice(start, start + sought.length);
  const differing = found.findIndex((line, at) => line.trim() !== sought[at]?.trim());
  const onlySpacing = differing === -1 && found.length === sought.length;
  const skipped = found.length > MAX_LINES ? Math.max(differing - 2, 0) : 0;
  const shown = found.slice(skipped, skipped + MAX_LINES).map((line, at) => {
    const cut = line.length > MAX_LINE_LENGTH ? "… (cut)" : "";
    return `${start + skipped + at + 1}\t${line.slice(0, MAX_LINE_LENGTH)}${cut}`;
  });
  if (skipped + MAX_LINES < found.length) shown.push("… (cut)");
  return `The nearest match${onlySpacing ? " differs only in white space" : ""}:\n${shown.join("\n")}`;
}

function likeliestStart(lines: string[], sought: string[]): number | undefined {
  const soughtPairs = sought.map(letterPairs);
  const scores = new Float64Array(lines.length);
  for (const [at, line] of lines.entries()) {
    const pairs = letterPairs(line);
    for (const [offset, other] of soughtPairs.slice(0, at + 1).entries()) {
      scores[at - offset] = (scores[at - offset] ?? 0) + likeness(other, pairs);
    }
  }
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  return best > 0 && best >= LEAST_LIKENESS * sought.length ? scores.indexOf(best) : undefined;
}

function letterPairs(line: string): Set<number> {
  const letters = ` ${line.trim().slice(0, MAX_LINE_LENGTH)} `;
  const pairs = new Set<number>();
  for (let at = 1; at < letters.length; at++) pairs.add((letters.charCodeAt(at - 1) << 16) | letters.charCodeAt(at));
  return pairs;
}

/** From 0 to 1. What the line has beyond the sought text counts little, since that may be only part of a line. */
function likeness(sought: Set<number>, line: Set<number>): number {
  let shared = 0;
  for (const pair of sought) if (line.has(pair)) shared++;
  return shared / (sought.size + (line.size - shared) / 5);
}
