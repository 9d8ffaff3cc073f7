// Entries to lines of the log, and back.

import type { Entry } from "./entry.ts";
import { LOG_VERSION } from "./entry.ts";
import { LogError } from "./log.ts";

type Fields = Record<string, unknown>;

/** The entries of a whole log. */
export function parseLog(bytes: Buffer, id: string): Entry[] {
  return ofKnownVersion(parseLines(bytes), id);
}

/** The same, for a log that is held as text. */
export function parseLogText(text: string, id: string): Entry[] {
  return ofKnownVersion(
    text.split("\n").flatMap((line) => parseEntry(line) ?? []),
    id,
  );
}

function ofKnownVersion(entries: Entry[], id: string): Entry[] {
  const [header] = entries;
  if ((header?.type === "session" || header?.type === "subagent") && header.version > LOG_VERSION) {
    throw new LogError(`The session ${id} was written by a newer cst-ptc. Update cst-ptc to open it.`);
  }
  return entries;
}

/** A line that is torn, or is no entry, is passed over. */
export function parseLines(bytes: Buffer): Entry[] {
  const entries: Entry[] = [];
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(0x0a, start);
    const end = newline < 0 ? bytes.length : newline;
    const line = bytes.toString("utf8", start, end);
    // After a power cut, a file system may leave NULs in place of what was written last.
    for (const piece of line.includes("\0") ? line.split(/\0+/) : [line]) {
      const entry = parseEntry(piece);
      if (entry) entries.push(entry);
    }
    start = end + 1;
  }
  return entries;
}

function parseEntry(line: string): Entry | undefined {
  try {
    const entry: unknown = JSON.parse(line.trim());
    return isSound(entry) ? (entry as Entry) : undefined;
  } catch {
    return undefined;
  }
}

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const isText = (value: unknown): boolean => typeof value === "string";
const isCount = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0;
const isList = (value: unknown, isItem: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(isItem);
const isTable = (value: unknown, width: number): boolean =>
  isList(value, (row) => isList(row, isText) && (row as string[]).length === width);
const hasTexts = (value: unknown, ...names: string[]): boolean =>
  isFields(value) && names.every((name) => isText(value[name]));
const isMessage = (value: unknown): boolean =>
  isFields(value) && ["user", "assistant", "report"].includes(String(value.type)) && isSound(value);

/** Checks by hand the fields that opening relies on: a schema library would be loaded at every start. */
function isSound(entry: unknown): boolean {
  if (!isFields(entry)) return false;
  if (entry.images && !isList(entry.images, (image) => hasTexts(image, "name", "mediaType", "data"))) return false;
  switch (entry.type) {
    case "session":
      return Number(entry.version) > LOG_VERSION || (isText(entry.workspace) && isList(entry.presets, isText));
    case "resumed":
      return isText(entry.workspace);
    case "system":
    case "user":
    case "title":
      return isText(entry.text);
    case "assistant":
      return isText(entry.text) && isList(entry.calls, (call) => hasTexts(call, "id", "name", "arguments"));
    case "report":
      return hasTexts(entry, "id", "text");
    case "program":
      return hasTexts(entry, "id", "code", "description");
    case "compaction":
      return isCount(entry.dropped) && isList(entry.messages, isMessage);
    case "repair":
      return isCount(entry.kept) && isList(entry.messages, isMessage);
    case "rewind":
      return isCount(entry.kept);
    case "goal":
      return hasTexts(entry.goal, "objective", "phase");
    case "todos":
      return isList(entry.todos, isFields);
    case "evidence":
      return [entry.passed, entry.read, entry.made, entry.called ?? []].every((paths) => isList(paths, isText));
    case "seen":
      return isTable(entry.files, 2) && isTable(entry.reads ?? [], 3);
    case "subagent":
      return hasTexts(entry, "agent", "description", "created");
    case "event":
      return hasTexts(entry.event, "type");
    case "subagent_cost":
      return isFields(entry.entry);
    case "state":
      return isText(entry.json);
    case "state_delta":
      return isText(entry.delta);
    case "mode":
      return isText(entry.approval) && typeof entry.planning === "boolean";
    case "undo":
    case "redo":
      return (
        isText(entry.label) && [entry.restored, entry.removed, entry.skipped].every((paths) => isList(paths, isText))
      );
    case "queued":
      return hasTexts(entry, "kind", "text") && isCount(entry.id) && isText(entry.check ?? "");
    case "tally":
      return hasTexts(entry, "title", "used") && isCount(entry.messages);
    default:
      return isText(entry.type);
  }
}

/** A program's source is in the log whole, so the arguments of its calls need not be. */
const LONGEST_ARGUMENT = 4096;

export function lineOf(entry: Entry): string {
  const line = JSON.stringify(entry);
  if (line.length <= LONGEST_ARGUMENT || (entry.type !== "call" && entry.type !== "start")) return line;
  return JSON.stringify({ ...entry, args: JSON.parse(JSON.stringify(entry.args ?? null, clip)) });
}

function clip(_key: string, value: unknown): unknown {
  if (typeof value !== "string" || value.length <= LONGEST_ARGUMENT) return value;
  return `${value.slice(0, LONGEST_ARGUMENT).toWellFormed()}[… ${value.length - LONGEST_ARGUMENT} more characters]`;
}
