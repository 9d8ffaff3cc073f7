// Changed files as numbered, highlighted lines.
import { type DiffRow, diffName, diffRows, KIND_WORDS, languageOfPath } from "#conversation/transcript/diffs.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import { shown } from "#text/printable.ts";
import type { Look } from "../look.ts";
import type { Highlighter } from "./highlighter.ts";
import { cut, cutBefore, hang, moreLines } from "./lines.ts";

/** A folded card shows this many files, which share this many lines. */
const FOLDED_FILES = 6;
const FOLDED_LINES = 14;
const FEWEST_LINES = 4;

interface DiffView {
  look: Look;
  highlighter: Highlighter;
  width: number;
  open: boolean;
}

export function drawCounts({ paint }: Look, { added, removed }: Pick<FileDiff, "added" | "removed">): string {
  return `${paint.good(`+${added}`)} ${paint.bad(`-${removed}`)}`;
}

/** `unlisted` more files changed than `diffs` holds. */
export function drawDiffs(diffs: readonly FileDiff[], unlisted: number, view: DiffView): string[] {
  const { paint, glyph, say } = view.look;
  // Where there is no room for lines of every file, the largest changes come first.
  const crowded = !view.open && diffs.length * FEWEST_LINES > FOLDED_LINES;
  const listed = crowded ? diffs.toSorted((a, b) => sizeOf(b) - sizeOf(a)).slice(0, FOLDED_FILES) : diffs;
  let room = view.open ? Number.POSITIVE_INFINITY : FOLDED_LINES;
  const lines = listed.flatMap((diff, index) => {
    const share = room < FEWEST_LINES ? 0 : Math.max(FEWEST_LINES, Math.floor(room / (listed.length - index)));
    const body = drawPatch(diff, diff.kind === "delete" && !view.open ? 0 : share, view);
    room -= body.length;
    return [heading(diff, view), ...body];
  });
  const more = diffs.length - listed.length + unlisted;
  const rest = say({ en: `${more} more ${more === 1 ? "file" : "files"}`, zh: `还有 ${more} 个文件` });
  return more > 0 ? [...lines, paint.muted(`${glyph.ellipsis} ${rest}`)] : lines;
}

function sizeOf({ kind, added, removed }: FileDiff): number {
  return kind === "delete" ? 0 : added + removed;
}

function heading(diff: FileDiff, { look, width }: DiffView): string {
  const { paint, glyph, say } = look;
  const title = `${paint.muted(say(KIND_WORDS[diff.kind]))} ${paint.bold(shown(diffName(diff, glyph.arrow)))}`;
  return cutBefore(look, title, diff.added + diff.removed > 0 ? `  ${drawCounts(look, diff)}` : "", width);
}

function drawPatch({ path, patch }: FileDiff, most: number, view: DiffView): string[] {
  if (most === 0) return [];
  const { look, highlighter, width, open } = view;
  const all = diffRows(patch).filter((row, index) => index > 0 || !isHunkHeader(row));
  const wanted = open ? all : nearChanges(all, all.filter(isChanged).length + 2 <= most ? 1 : 0);
  const rows = wanted.length <= most + 1 ? wanted : wanted.slice(0, most);
  const digits = String(rows.reduce((last, row) => Math.max(last, row.after ?? row.before ?? 0), 0)).length;
  const texts = rows.map(({ kind, text }) => (kind === "remark" ? "" : shown(text)));
  const painted = paintedLines(texts, languageOfPath(path), highlighter);
  // A folded line is cut, unless there is room to wrap them all: its end may be all that changed.
  const height = texts.reduce((sum, { length }) => sum + Math.max(1, Math.ceil(length / (width - digits - 3))), 0);
  const wraps = open || height <= most + 1;
  const lines = rows.flatMap((row, index) => {
    const place = String(row.after ?? row.before ?? "").padStart(digits);
    if (row.kind === "remark")
      return hang(`${place} `, isHunkHeader(row) ? look.glyph.ellipsis : shown(row.text), width, look.paint.muted);
    const gutter = gutterOf(row, place, look);
    const text = painted[index] ?? "";
    const drawn = wraps ? hang(gutter, text, width) : [cut(look, gutter + text, width)];
    return row.kind === "same" ? drawn : drawn.map(look.paint[row.kind]);
  });
  return rows === wanted ? lines : [...lines, moreLines(look, wanted.length - rows.length)];
}

const LINES_AT_ONCE = 100;

/** In chunks, since the highlighter leaves a long text plain. */
function paintedLines(texts: readonly string[], language: string, highlighter: Highlighter): string[] {
  const painted: string[] = [];
  for (let at = 0; at < texts.length; at += LINES_AT_ONCE)
    painted.push(...highlighter.lines(texts.slice(at, at + LINES_AT_ONCE).join("\n"), language));
  return painted;
}

function gutterOf({ kind }: DiffRow, place: string, { paint }: Look): string {
  if (kind === "same") return paint.muted(`${place}   `);
  return kind === "added" ? paint.good(`${place} + `) : paint.bad(`${place} - `);
}

/** Without the unchanged lines that are more than `reach` lines from a change. */
function nearChanges(rows: readonly DiffRow[], reach: number): DiffRow[] {
  return rows.filter(({ kind, text }, at) =>
    kind === "same"
      ? rows.slice(Math.max(0, at - reach), at + reach + 1).some(isChanged)
      : !text.startsWith("\\ No newline"),
  );
}

function isChanged({ kind }: DiffRow): boolean {
  return kind === "added" || kind === "removed";
}

function isHunkHeader({ kind, text }: DiffRow): boolean {
  return kind === "remark" && text.startsWith("@@");
}
