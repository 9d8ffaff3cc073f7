import type { ResultEvent } from "#agent/events.ts";
import type { ProgramError } from "#runner/program.ts";
import type { Look } from "../look.ts";
import { changedFiles, excerpt, firstLines, oneLine, safe, wrap } from "./lines.ts";

const FOLDED_LINES = 4;
const OPEN_LINES = 500;
const LONGEST_ERROR = 10_000;

/** What a program printed, returned and changed. */
export function drawResult(result: ResultEvent, look: Look, width: number, open: boolean): string[] {
  const { paint, glyph } = look;
  const most = open ? OPEN_LINES : FOLDED_LINES;
  const printed = result.output.trim() ? excerpt(look, result.output, width, most, open) : [];
  const value = textOf(result.value, open);
  const arrow = `${glyph.arrow} `;
  const returned = value.trim() ? excerpt(look, value, width - arrow.length, most, open) : [];
  return [
    ...printed,
    ...returned.map((line, index) => (index === 0 ? paint.muted(arrow) : " ".repeat(arrow.length)) + line),
    ...changedFiles(look, result.changed, width, open ? OPEN_LINES : 4),
  ];
}

/** The error's message, and the line of `code` that it names. */
export function drawError(error: ProgramError, code: string, look: Look, width: number, open: boolean): string[] {
  const { paint, glyph } = look;
  const { message, line } = error;
  const text = safe(message.slice(0, LONGEST_ERROR).trim()) + (message.length > LONGEST_ERROR ? glyph.ellipsis : "");
  const lines = text ? wrap(text, width, paint.bad) : [];
  const source = line ? code.split("\n")[line - 1] : undefined;
  const quoted = source
    ? [paint.muted(`${look.say({ en: `line ${line}:`, zh: `第 ${line} 行:` })} ${oneLine(source)}`)]
    : [];
  return [...firstLines(look, lines, open ? OPEN_LINES : 2 * FOLDED_LINES), ...quoted];
}

function textOf(value: unknown, open: boolean): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value, undefined, open ? 2 : undefined);
}
