import type { Hunk } from "#guards/patch/file-patch.ts";
import { endOf, splitLines, usualEnd, withoutEnd } from "../lines.ts";
import { nearestMatch } from "../nearest-match.ts";

/** Where the search for a hunk starts, and where the patch says that it is. */
interface SearchPosition {
  cursor: number;
  expected: number | undefined;
}

/** Applies hunks to text whose line ends are as stored. They are found by their lines; numbers only settle ties. */
export function applyHunks(stored: string, hunks: Hunk[], name: string): string {
  const usual = usualEnd(stored);
  let lines = splitLines(stored);
  let unended = stored !== "" && !stored.endsWith("\n");
  if (unended) lines.push(`${lines.pop()}${usual}`);
  let cursor = 0;
  let drift = 0;

  for (const [index, hunk] of hunks.entries()) {
    const subject = `${name}, hunk ${index + 1} of ${hunks.length} (nothing was changed)`;
    const expected = hunk.position === undefined ? undefined : hunk.position + drift;
    const start = locate(lines, hunk, { cursor, expected }, subject);
    const end = start + oldLines(hunk).length;
    const fresh = newLines(hunk, lines.slice(start, end), endOf(lines[start - 1] ?? "") || usual);
    if (end === lines.length && hunk.lines.some((line) => line.unended)) {
      unended = hunk.lines.some((line) => line.unended && line.sign !== "-");
    }
    lines = lines.slice(0, start).concat(fresh, lines.slice(end));
    // The next hunk may repeat this one's closing context.
    const closing = hunk.lines.length - 1 - hunk.lines.findLastIndex(({ sign }) => sign !== " ");
    cursor = start + fresh.length - (closing === hunk.lines.length ? 0 : closing);
    if (hunk.position !== undefined) drift = start + fresh.length - (hunk.position + end - start);
  }
  return unended ? withoutEnd(lines.join("")) : lines.join("");
}

function oldLines(hunk: Hunk): string[] {
  return hunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text.replace(/^\ufeff|\r$/g, ""));
}

/** Context stays as the file has it. An added line ends like the old line before it, unless the hunk spells out ends. */
function newLines(hunk: Hunk, old: string[], endBefore: string): string[] {
  const spellsOutEnds = hunk.lines.some(({ text }) => text.endsWith("\r"));
  const lines: string[] = [];
  let end = endBefore;
  let at = 0;
  for (const { sign, text } of hunk.lines) {
    if (sign === "+") {
      lines.push(text + (spellsOutEnds ? "\n" : end));
      continue;
    }
    const line = old[at++] ?? "";
    end = endOf(line);
    if (sign === " ") lines.push(line);
  }
  return lines;
}

function locate(lines: string[], hunk: Hunk, { cursor, expected }: SearchPosition, subject: string): number {
  const anchor = findAnchors(lines, hunk.anchors, cursor, subject);
  const sought = oldLines(hunk);
  if (sought.length === 0) {
    if (anchor !== undefined && !hunk.atEnd) return anchor + 1;
    return Math.min(expected ?? lines.length, lines.length);
  }

  const all = placesOf(sought, lines).filter((start) => start >= (anchor ?? 0));
  const last = all.at(-1);
  if (last === undefined) {
    throw new Error(`${subject}: its lines are not in the file. ${nearestMatch(lines.join(""), sought.join("\n"))}`);
  }
  const endsFile = last + sought.length === lines.length && hunk.lines.some((line) => line.unended);
  if (hunk.atEnd || endsFile) return last;
  if (expected !== undefined && all.includes(expected)) return expected;
  const ahead = all.filter((start) => start >= cursor);
  const places = ahead.length > 0 ? ahead : all;
  if (expected !== undefined) return places.reduce((a, b) => (Math.abs(b - expected) < Math.abs(a - expected) ? b : a));
  if (places.length > 1 && anchor === undefined && (cursor === 0 || ahead.length === 0)) {
    const numbers = places.slice(0, 10).map((start) => start + 1);
    throw new Error(`${subject}: it fits ${places.length} places (lines ${numbers.join(", ")}). Add more context.`);
  }
  return places[0] ?? last;
}

/** Exact places, or failing that, those that differ only in trailing white space. */
function placesOf(sought: string[], lines: string[]): number[] {
  const trimmed = sought.map((text) => text.trimEnd());
  const loose: number[] = [];
  for (let start = 0; start + sought.length <= lines.length; start++) {
    if (trimmed.every((text, at) => lines[start + at]?.trimEnd() === text)) loose.push(start);
  }
  const exact = loose.filter((start) => sought.every((text, at) => withoutEnd(lines[start + at] ?? "") === text));
  return exact.length > 0 ? exact : loose;
}

/** The index of the last anchor's line. */
function findAnchors(lines: string[], anchors: string[], cursor: number, subject: string): number | undefined {
  let found: number | undefined;
  for (const anchor of anchors) {
    const first = found === undefined ? 0 : found + 1;
    const containing = [...lines.keys()].filter((at) => at >= first && lines[at]?.includes(anchor));
    const whole = containing.filter((at) => lines[at]?.trim() === anchor);
    const places = whole.length > 0 ? whole : containing;
    // Several hunks may name the same function, so the cursor can already be past it.
    found = places.find((at) => found !== undefined || at >= cursor) ?? places.at(-1);
    if (found === undefined) {
      throw new Error(`${subject}: the line after "@@" is not in the file. ${nearestMatch(lines.join(""), anchor)}`);
    }
  }
  return found;
}
