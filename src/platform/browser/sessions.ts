// A workspace's sessions in its blob store, each a log in the executable's format.
import { join } from "node:path";
import type { SessionStore, StoredLog } from "#conversation/platform.ts";
import { messageOf } from "#guards/errors.ts";
import type { Entry } from "#log/entry.ts";
import { conceal, LogError, type LogStore } from "#log/log.ts";
import { lineOf, parseLogText } from "#log/parse.ts";
import type { Resume, SessionSummary } from "#log/stored-sessions.ts";
import { isQuestion, Tally } from "#log/tally.ts";
import type { BlobStore } from "./blob-store.ts";
import { ChunkedLog } from "./chunked-log.ts";
import { serial } from "./serial.ts";
import { nameOf } from "./tree.ts";
import { OUTPUTS, removeAll, userFiles } from "./user-files.ts";
import type { Volume } from "./volume.ts";

const SESSIONS = "sessions";
const SAVE_MS = 20;

export class BrowserSessions implements SessionStore {
  readonly #blobs: BlobStore;
  readonly #volume: Volume;
  readonly #keys: readonly string[];
  readonly #logs = new Map<string, BrowserLog>();

  /** `keys` are kept out of long outputs. The list may grow. */
  constructor(blobs: BlobStore, volume: Volume, keys: readonly string[]) {
    this.#blobs = blobs;
    this.#volume = volume;
    this.#keys = keys;
  }

  newId(): string {
    return crypto.getRandomValues(new Uint8Array(6)).toHex();
  }

  async list(): Promise<SessionSummary[]> {
    const ids = new Set([...(await this.#blobs.list(SESSIONS)), ...this.#openLogs().map(({ id }) => id)]);
    const summaries = await Promise.all([...ids].map((id) => this.#summaryOf(id)));
    return summaries.filter((summary) => summary !== undefined).sort((a, b) => b.time.localeCompare(a.time));
  }

  /** A page names a session by its full id. */
  async find(resume: Resume): Promise<string | undefined> {
    return resume === "last" ? (await this.list()).find(({ messages }) => messages > 0)?.id : resume.id;
  }

  create(id: string): StoredLog {
    return this.#keep(id, this.#chunksOf(id), []);
  }

  async open(id: string): Promise<StoredLog> {
    const chunks = this.#chunksOf(id);
    const past = parseLogText(await chunks.read(), id);
    if (past.length === 0) throw noSuchSession();
    return this.#keep(id, chunks, past);
  }

  /** The log is deleted first, since that works even when storage is full. */
  async delete(id: string): Promise<void> {
    const folder = folderOf(id);
    // A write that is under way would bring it back.
    await this.#logs
      .get(id)
      ?.save()
      .catch(() => {});
    this.#logs.delete(id);
    await this.#blobs.remove(folder);
    await this.#volume.forget(id);
    await removeAll(this.#volume, join(OUTPUTS, id));
  }

  /** Rejects when an open log cannot be stored. */
  async save(): Promise<void> {
    await Promise.all(this.#openLogs().map((log) => log.save()));
  }

  #openLogs(): BrowserLog[] {
    return [...this.#logs.values()].filter(({ closed }) => !closed);
  }

  #chunksOf(id: string): ChunkedLog {
    return new ChunkedLog(this.#blobs, folderOf(id));
  }

  #keep(id: string, chunks: ChunkedLog, past: Entry[]): BrowserLog {
    const log = new BrowserLog(id, chunks, past, this.#volume, this.#keys);
    this.#logs.set(id, log);
    return log;
  }

  async #summaryOf(id: string): Promise<SessionSummary | undefined> {
    const open = this.#logs.get(id);
    if (open && !open.closed) return open.summary;
    for await (const part of new ChunkedLog(this.#blobs, `${SESSIONS}/${id}`).partsFromLast()) {
      const summary = summaryIn(parseLogText(part.slice(part.lastIndexOf('\n{"type":"tally"') + 1), id), id);
      if (summary) return summary;
    }
    return undefined;
  }
}

export function noSuchSession(): Error {
  return new Error("This workspace has no such session. It may have been deleted: choose another, or start one.");
}

function folderOf(id: string): string {
  if (!/^[\da-f]{12}$/.test(id)) throw noSuchSession();
  return `${SESSIONS}/${id}`;
}

/** A page cannot wait for its storage, so `flush` only begins to write. Whoever must be sure awaits `save`. */
class BrowserLog implements StoredLog, LogStore {
  readonly id: string;
  readonly store = this;
  readonly past: readonly Entry[];
  summary: SessionSummary;
  closed = false;
  readonly #log: ChunkedLog;
  readonly #volume: Volume;
  readonly #keys: readonly string[];
  readonly #tally: Tally;
  readonly #inOrder = serial();
  /** The lines added since the log was opened. */
  readonly #lines: string[] = [];
  #written = 0;
  readonly #outputs = new Map<string, string>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(id: string, log: ChunkedLog, past: Entry[], volume: Volume, keys: readonly string[]) {
    this.id = id;
    this.past = past;
    this.#log = log;
    this.#volume = volume;
    this.#keys = keys;
    this.#tally = new Tally(past);
    this.summary = summaryIn(past, id) ?? { id, time: new Date().toISOString(), title: "", messages: 0 };
  }

  entries(): Entry[] {
    return [...this.past, ...parseLogText(this.#lines.join("\n"), this.id)];
  }

  append(entry: Entry): void {
    if (this.closed) return;
    this.#lines.push(lineOf(entry));
    this.#tally.take(entry);
    if (entry.type === "session" || entry.type === "title" || entry.type === "done" || isQuestion(entry)) {
      const tally = this.#tally.entry();
      this.#tally.take(tally);
      this.#lines.push(lineOf(tally));
      this.summary = summaryIn([tally], this.id) ?? this.summary;
    }
    this.#timer ??= setTimeout(() => this.flush(), SAVE_MS);
  }

  flush(): void {
    // What is not written stays here, and the next `save` that is awaited tells why.
    this.save().catch(() => {});
  }

  save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#inOrder(async () => {
      try {
        const unwritten = this.#lines.slice(this.#written);
        if (unwritten.length > 0) await this.#log.add(unwritten);
        this.#written += unwritten.length;
        for (const [path, text] of this.#outputs) {
          await userFiles(this.#volume).write(path, new TextEncoder().encode(text));
          this.#outputs.delete(path);
        }
      } catch (error) {
        throw new LogError(`Cannot save the session. ${messageOf(error)}`);
      }
    });
  }

  keep(text: string): string {
    const folder = join(OUTPUTS, this.id);
    const number = this.#volume.tree.children(folder).length + this.#outputs.size + 1;
    const path = nameOf(join(folder, `output-${number}-${Date.now()}.txt`));
    this.#outputs.set(path, conceal(text, this.#keys));
    return path;
  }

  close(): void {
    this.closed = true;
  }
}

function summaryIn(entries: readonly Entry[], id: string): SessionSummary | undefined {
  const tally = entries.findLast((entry) => entry.type === "tally");
  return tally && { id, time: tally.used, title: tally.title, messages: tally.messages };
}
