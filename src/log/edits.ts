// Renaming, deleting and forking. Each takes an id or its unique start, and throws a `LogError` that names the cure.
import { copyFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CacheStatistics } from "./cache-statistics.ts";
import { type Entry, LOG_VERSION } from "./entry.ts";
import { FileStore } from "./file-store.ts";
import { findSession, hasFolder, logPath, makeFolder, newSessionId, SESSIONS, type SessionPlace } from "./folder.ts";
import { LogError } from "./log.ts";
import { Marks } from "./marks.ts";
import { readSession } from "./stored-sessions.ts";
import { Tally, titleEntry } from "./tally.ts";
import { turnsOf } from "./turns.ts";

const METRICS = ".agent/metrics";

/** Gives the full id. */
export function renameSession({ workspace }: SessionPlace, prefix: string, title: string): string {
  const id = findSession(workspace, prefix);
  const entry = titleEntry(title);
  const store = new FileStore(workspace, id, { existing: true });
  try {
    store.append(entry);
    store.flush();
  } finally {
    store.close();
  }
  return id;
}

/** With its kept outputs, metrics and marks. Its cache counts stay. Gives the full id. */
export function deleteSession({ workspace, data }: SessionPlace, prefix: string): string {
  const id = findSession(workspace, prefix);
  const held = new FileStore(workspace, id, { existing: true });
  try {
    new CacheStatistics({ workspace, data }).replace(id, held.past);
    rmSync(join(workspace, SESSIONS, id), { recursive: true, force: true });
    if (hasFolder(workspace, METRICS)) rmSync(join(workspace, METRICS, `${id}.jsonl`), { force: true });
    new Marks(data, id).delete();
    rmSync(logPath(workspace, id));
  } finally {
    held.close();
  }
  return id;
}

/** A new session that holds the first `turn` turns, or all of them. The original may be in use. Gives the new id. */
export function forkSession(place: SessionPlace, prefix: string, turn?: number): string {
  const { workspace, data } = place;
  const original = findSession(workspace, prefix);
  const entries = readSession(workspace, original);
  const end = endOfTurn(entries, turn);
  const id = newSessionId();
  const store = new FileStore(workspace, id);
  try {
    const header = entries.find((entry) => entry.type === "session") ?? { workspace, presets: [] };
    const created = new Date().toISOString();
    store.append({ ...header, type: "session", version: LOG_VERSION, id, kind: "chat", created, forkOf: original });
    for (const entry of entries.slice(0, end)) {
      if (!NOT_COPIED.includes(entry.type)) store.append(withOutputsMoved(entry, original, id));
    }
    store.append({ type: "title", text: `${new Tally(entries).title} (fork)`.trim() });
    store.flush();
    copyOutputs(workspace, original, id);
    new Marks(data, original).copyTo(new Marks(data, id));
  } catch (error) {
    rmSync(logPath(workspace, id), { force: true });
    throw error;
  } finally {
    store.close();
  }
  return id;
}

const NOT_COPIED = ["session", "tally", "title", "queued", "dequeued"];

function endOfTurn(entries: readonly Entry[], turn: number | undefined): number {
  const turns = turnsOf(entries);
  if (turns.length === 0) throw new LogError("That session has no turn to copy. Start a new one instead.");
  const end = turn === undefined ? entries.length : turns[turn - 1]?.end;
  if (end === undefined) throw new LogError(`That session has no such turn. Give a number from 1 to ${turns.length}.`);
  return end;
}

/** The fork has its own kept outputs, so that it outlives the original. */
function withOutputsMoved<Kind extends Entry>(entry: Kind, from: string, to: string): Kind {
  if (entry.type === "compaction" || entry.type === "repair") {
    return { ...entry, messages: entry.messages.map((message) => withOutputsMoved(message, from, to)) };
  }
  if (entry.type !== "report" && entry.type !== "user") return entry;
  return { ...entry, text: entry.text.replaceAll(`${SESSIONS}/${from}/output-`, `${SESSIONS}/${to}/output-`) };
}

function copyOutputs(workspace: string, from: string, to: string): void {
  if (!hasFolder(workspace, `${SESSIONS}/${from}`)) return;
  const source = join(workspace, SESSIONS, from);
  const target = makeFolder(workspace, `${SESSIONS}/${to}`);
  for (const file of readdirSync(source, { withFileTypes: true })) {
    if (file.isFile()) copyFileSync(join(source, file.name), join(target, file.name));
  }
}
