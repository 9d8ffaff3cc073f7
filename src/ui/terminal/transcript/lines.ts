// Fitting text to a width. Text from a user, a file or a model passes `safe` or `oneLine` before it is painted.
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { printable } from "#text/printable.ts";
import type { Look, Paint } from "../look.ts";

/** No screen is wider, so measuring more of one line is wasted. */
const LONGEST_LINE = 1000;

export function safe(text: string): string {
  return printable(text).replaceAll("\t", "    ").toWellFormed();
}

export function oneLine(text: string): string {
  return safe(text.slice(0, LONGEST_LINE).replace(/\s+/g, " ").trim());
}

export function cut(look: Look, line: string, width: number): string {
  return visibleWidth(line) <= width ? line : truncateToWidth(line, Math.max(0, width), look.glyph.ellipsis);
}

/** `line`, cut so that `ending` stays whole. */
export function cutBefore(look: Look, line: string, ending: string, width: number): string {
  return cut(look, line, width - visibleWidth(ending)) + ending;
}

export function wrap(text: string, width: number, paint?: Paint): string[] {
  const lines = wrapTextWithAnsi(text, Math.max(1, width));
  return paint ? lines.map(paint) : lines;
}

/** Wraps `text` beside `mark`, which starts the first line only. */
export function hang(mark: string, text: string, width: number, paint?: Paint): string[] {
  const indent = " ".repeat(visibleWidth(mark));
  return wrap(text, width - indent.length, paint).map((line, index) => (index === 0 ? mark : indent) + line);
}

/** The parts that are there, with a dot between them. */
export function dotted(look: Look, parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(look.paint.muted(` ${look.glyph.dot} `));
}

export function moreLines(look: Look, count: number): string {
  const words = { en: `${count} more ${count === 1 ? "line" : "lines"}`, zh: `还有 ${count} 行` };
  return look.paint.muted(`${look.glyph.ellipsis} ${look.say(words)}`);
}

/** At most `most` lines, of which the last says how many are left out. */
export function firstLines(look: Look, lines: readonly string[], most: number): string[] {
  if (lines.length <= most) return [...lines];
  return [...lines.slice(0, most - 1), moreLines(look, lines.length - most + 1)];
}

/** The start of an unchecked text of any size: a row for each line while folded, and wrapped once it is open. */
export function excerpt(look: Look, text: string, width: number, most: number, open: boolean): string[] {
  const all = text.trimEnd().split("\n");
  const shown = all.length <= most ? all : all.slice(0, most - 1);
  const rows = shown.flatMap((line) => {
    const longest = open ? LONGEST_LINE * 10 : LONGEST_LINE;
    const start = safe(line.slice(0, longest).trimEnd()) + (line.length > longest ? look.glyph.ellipsis : "");
    return open ? wrap(start, width) : cut(look, start, width);
  });
  return shown === all ? rows : [...rows, moreLines(look, all.length - shown.length)];
}

export function changedFiles(look: Look, paths: readonly string[], width: number, most = 12): string[] {
  if (paths.length === 0) return [];
  const { paint, say } = look;
  const label = say({
    en: `Changed ${paths.length} ${paths.length === 1 ? "file" : "files"}: `,
    zh: `改动了 ${paths.length} 个文件：`,
  });
  const more = paths.length - most;
  const rest = more > 0 ? paint.muted(say({ en: ` and ${more} more`, zh: " 等" })) : "";
  return hang(paint.muted(label), paths.slice(0, most).map(oneLine).join(", ") + rest, width);
}

export const SPINNER_MS = 120;

export function spinner({ glyph, paint }: Look): string {
  return paint.accent(glyph.spinner.charAt(Math.floor(Date.now() / SPINNER_MS) % glyph.spinner.length));
}
