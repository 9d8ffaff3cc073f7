// Reading stored sessions. None of this needs the lock.
import { closeSync, fstatSync, readFileSync, readSync } from "node:fs";
import type { Entry } from "./entry.ts";
import { findSession, openLog, type SessionPlace, storedIds } from "./folder.ts";
import { LogError } from "./log.ts";
import { Marks } from "./marks.ts";
import { parseLines, parseLog } from "./parse.ts";
import { Tally } from "./tally.ts";

export interface SessionSummary {
  id: string;
  /** When it was last used, in ISO form. */
  time: string;
  /** The name it was given, or else its first words. */
  title: string;
  messages: number;
}

export type Resume = "last" | { id: string };

const WINDOW = 8 * 1024;

/** The entries of the one session whose id starts with `prefix`. A torn line is passed over. */
export function readSession(workspace: string, prefix: string): Entry[] {
  return readLog(workspace, findSession(workspace, prefix));
}

/** `name` is the log's path in the sessions folder, without its extension. */
export function readLog(workspace: string, name: string): Entry[] {
  return reading(workspace, name, (file) => parseLog(readFileSync(file), name));
}

/** The chat sessions, newest first. Only the two ends of each file are read. */
export function listSessions(workspace: string): SessionSummary[] {
  const summaries = storedIds(workspace).flatMap((id) => {
    try {
      return reading(workspace, id, (file) => (headerOf(file)?.kind === "run" ? [] : summaryOf(file, id)));
    } catch (error) {
      // One that is another user's, or was deleted meanwhile, must not hide the rest.
      if (error instanceof LogError) return [];
      throw error;
    }
  });
  return summaries.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

/** The id to go on with. Undefined when the last is wanted, and nothing was ever said in this workspace. */
export function chooseSession(workspace: string, resume: Resume): string | undefined {
  if (resume === "last") return listSessions(workspace).find(({ messages }) => messages > 0)?.id;
  const id = findSession(workspace, resume.id);
  if (reading(workspace, id, headerOf)?.kind !== "run") return id;
  throw new LogError(`${id} is the log of a cst-ptc run, which has no conversation. Choose one from cst-ptc -L.`);
}

/** The presets named when the session began, and whether it was this user who named them. */
export function storedPresets(place: SessionPlace, id: string): { presets: readonly string[]; trusted: boolean } {
  // The mark comes first, so that no change to the log can remove a strict preset.
  const marked = new Marks(place.data, id).find("presets");
  if (Array.isArray(marked)) return { presets: marked, trusted: true };
  return { presets: reading(place.workspace, id, headerOf)?.presets ?? [], trusted: false };
}

function reading<Value>(workspace: string, id: string, read: (file: number) => Value): Value {
  const file = openLog(workspace, id, "read");
  try {
    return read(file);
  } finally {
    closeSync(file);
  }
}

function headerOf(file: number): Extract<Entry, { type: "session" }> | undefined {
  const bytes = readPart(file, 0, WINDOW);
  const [first] = parseLines(bytes.subarray(0, bytes.indexOf(0x0a) + 1));
  return first?.type === "session" ? first : undefined;
}

function summaryOf(file: number, id: string): SessionSummary {
  const { size, mtimeMs } = fstatSync(file);
  const { title, messages, used = "" } = new Tally(sinceLastTally(file, size));
  // A rename touches the file without using the session.
  const time = Math.min(Date.parse(used) || mtimeMs, mtimeMs);
  return { id, time: new Date(time).toISOString(), title, messages };
}

function sinceLastTally(file: number, size: number): Entry[] {
  for (let length = WINDOW; ; length *= 4) {
    const start = Math.max(0, size - length);
    const bytes = readPart(file, start, size - start);
    const at = bytes.lastIndexOf('\n{"type":"tally"');
    if (at < 0 && start > 0) continue;
    const latest = parseLines(bytes.subarray(Math.max(at, 0)));
    if (latest[0]?.type === "tally") return latest;
    // The last tally is torn, so an earlier one is needed.
    const all = at < 0 ? latest : parseLines(bytes);
    if (start === 0 || all.some(({ type }) => type === "tally")) return all;
  }
}

function readPart(file: number, start: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, start));
}
