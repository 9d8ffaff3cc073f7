// How a program's values are shown to the model: in the shapes that it knows, and with a clear end to each.

import { notebookView } from "#system/files/notebook-view.ts";
import type { Match } from "#system/files/search.ts";
import { COLOUR_CODES } from "#text/printable.ts";
import { type Line, LONG_LINE, shortenLine } from "./output-cap.ts";

/** Deeper than this, text and results stay inside JSON. */
const DEEPEST = 3;
/** A longer list gets a line for each item, so that it can be cut between items. */
const LONGEST_JSON_LINE = 2000;

type Fields = Record<string, unknown>;

/** `matches` is what searches matched in long lines. With a name, a value of many lines is put between tags. */
export function valueLines(value: unknown, name: string, matches?: readonly string[], depth = 0): Line[] {
  const own = shapedLines(value, matches);
  if (own) return name ? enclosed(name, own) : own;
  if (!holdsShape(value, DEEPEST - depth)) return [[(name && `${name}: `) + jsonText(value)]];
  return Object.entries(value).flatMap(([key, part]) => {
    const path = Array.isArray(value) ? `${name}[${key}]` : name ? `${name}.${key}` : key || '""';
    return valueLines(part, path, matches, depth + 1);
  });
}

/** Text of many lines is shown as it is: inside JSON it would cost more, and be copied wrongly into edits. */
export function isLongText(value: unknown): value is string {
  return typeof value === "string" && value.trimEnd().includes("\n");
}

/** Puts lines between an opening and a closing tag, which is one that they do not hold. */
export function enclosed(name: string, lines: readonly Line[]): Line[] {
  const plain = name.replaceAll("\n", " ");
  let tag = plain;
  for (let n = 2; lines.some((line) => line.some((text) => text.includes(`</${tag}>`))); n++) tag = `${plain}-${n}`;
  return [[`<${tag}>`], ...lines, [`</${tag}>`]];
}

function shapedLines(value: unknown, matches?: readonly string[]): Line[] | undefined {
  const notebook = typeof value === "string" && notebookView(value);
  if (notebook) return [[notebook]];
  if (isLongText(value)) return [[value.replace(/\n$/, "")]];
  if (isCommandResult(value)) return commandLines(value);
  return isMatchList(value) ? [[grepText(value, matches)]] : undefined;
}

function holdsShape(value: unknown, depth: number): value is object {
  if (depth <= 0 || typeof value !== "object" || value === null) return false;
  return Object.values(value).some(
    (part) => isLongText(part) || isCommandResult(part) || isMatchList(part) || holdsShape(part, depth - 1),
  );
}

function jsonText(value: unknown): string {
  const json = JSON.stringify(value);
  if (!Array.isArray(value) || json.length <= LONGEST_JSON_LINE) return json;
  return `[\n${value.map((item) => JSON.stringify(item)).join(",\n")}\n]`;
}

/** A value with a field of the program's own is not taken for a tool's result, so no field is ever hidden. */
function hasOnly(value: unknown, names: readonly string[]): value is Fields {
  return typeof value === "object" && value !== null && Object.keys(value).every((key) => names.includes(key));
}

function isCommandResult(value: unknown): value is Fields {
  if (!hasOnly(value, ["exitCode", "stdout", "stderr", "timedOut", "truncated", "job"])) return false;
  const { exitCode, stdout, stderr = "" } = value;
  return typeof exitCode === "number" && typeof stdout === "string" && typeof stderr === "string";
}

function commandLines(result: Fields): Line[] {
  const streams = ["stdout", "stderr"].flatMap((name) =>
    result[name] ? enclosed(name, [[String(result[name]).replace(COLOUR_CODES, "").replace(/\n$/, "")]]) : [],
  );
  const remarks = [
    result.job ? `running as job ${result.job}` : `exit code ${result.exitCode}`,
    result.timedOut && "timed out",
    result.truncated && "output truncated",
    streams.length === 0 && "no output",
  ];
  return [[remarks.filter(Boolean).join(", ")], ...streams];
}

function isMatchList(value: unknown): value is Match[] {
  const isLine = (text: unknown): boolean => typeof text === "string" && !text.includes("\n");
  const isContext = (lines: unknown = []): boolean => Array.isArray(lines) && lines.every(isLine);
  const isMatch = (item: unknown): boolean =>
    hasOnly(item, ["path", "line", "text", "before", "after"]) &&
    Number.isInteger(item.line) &&
    [item.path, item.text].every(isLine) &&
    [item.before, item.after].every(isContext);
  return Array.isArray(value) && value.length > 0 && value.every(isMatch);
}

/** As grep prints: `path:line:text`, `path-line-text` for context, and `--` between groups. */
function grepText(found: readonly Match[], matches?: readonly string[]): string {
  const rows: string[] = [];
  let last = { path: "", line: 0 };
  for (const [at, { path, line, text, before = [], after = [] }] of found.entries()) {
    const row = (number: number, sign: string, content: string): void => {
      const apart = path !== last.path || number !== last.line + 1;
      if (apart && rows.length > 0 && found[at]?.before) rows.push("--");
      rows.push(`${path}${sign}${number}${sign}${shortenLine(content, LONG_LINE, matches)}`);
      last = { path, line: number };
    };
    const shownUpTo = last.path === path && last.line < line ? last.line : 0;
    for (const [i, content] of before.entries()) {
      if (line - before.length + i > shownUpTo) row(line - before.length + i, "-", content);
    }
    row(line, ":", text);
    const next = found[at + 1];
    const room = next?.path === path && next.line > line ? next.line - line - 1 : after.length;
    for (const [i, content] of after.slice(0, room).entries()) row(line + 1 + i, "-", content);
  }
  return rows.join("\n");
}
