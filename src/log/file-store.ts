import { closeSync, fstatSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf } from "#guards/errors.ts";
import { retryDelayMs, tryLock } from "#system/process/lock.ts";
import type { Entry } from "./entry.ts";
import { createLog, makeFolder, openLog, SESSIONS } from "./folder.ts";
import { conceal, LogError, type LogStore } from "./log.ts";
import { lineOf, parseLog } from "./parse.ts";
import { Tally } from "./tally.ts";

/** A program can make 20,000 calls a second. Writing them in batches keeps the log off their path. */
const FLUSH_MS = 20;
/** About the most that a listing reads of a session that was not closed. */
const TALLY_EVERY = 64 * 1024;

export interface StoreOptions {
  /** Go on with a stored log, rather than begin one. */
  existing?: boolean;
  keys?: readonly string[];
  /** The last entries could not be written by the time the store was closed. */
  onLoss?(error: LogError): void;
}

/** A session in `.agent/sessions/<id>.jsonl`, held against every other writer until it is closed. */
export class FileStore implements LogStore {
  /** What the file held when it was opened. */
  readonly past: readonly Entry[] = [];
  readonly #workspace: string;
  readonly #id: string;
  readonly #options: StoreOptions;
  readonly #tally: Tally;
  #file: number | undefined;
  #unlock: (() => void) | undefined;
  #unwritten: string[] = [];
  #rest: Uint8Array = new Uint8Array();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #sinceTally = 0;
  #kept = 0;

  constructor(workspace: string, id: string, options: StoreOptions = {}) {
    this.#workspace = workspace;
    this.#id = id;
    this.#options = options;
    try {
      this.#file = options.existing ? openLog(workspace, id, "append") : createLog(workspace, id);
      this.#unlock = lockSession(workspace, id, fstatSync(this.#file).ino);
      if (options.existing) this.past = this.#read(this.#file);
    } catch (error) {
      this.#release();
      throw this.#failure(error);
    }
    this.#tally = new Tally(this.past);
    if (this.past.length === 0 || this.#tally.used) return;
    // It was not closed, so only the file's time says when it was last used, and the next write would move that.
    this.#tally.used = fstatSync(this.#file).mtime.toISOString();
    this.#addTally();
  }

  append(entry: Entry): void {
    const line = lineOf(entry);
    this.#unwritten.push(line);
    this.#tally.take(entry);
    this.#sinceTally += line.length;
    if (this.#sinceTally > TALLY_EVERY) this.#addTally();
    this.#timer ??= setTimeout(() => this.#tryFlush(), FLUSH_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#file === undefined) throw new LogError(`The session ${this.#id} is closed. Open it again to go on.`);
    if (this.#unwritten.length > 0) {
      this.#rest = Buffer.concat([this.#rest, Buffer.from(`${this.#unwritten.join("\n")}\n`)]);
      this.#unwritten = [];
    }
    try {
      // What a full disk did not take stays here, so that the log goes on whole once there is room.
      while (this.#rest.length > 0) this.#rest = this.#rest.subarray(writeSync(this.#file, this.#rest));
    } catch (error) {
      throw this.#failure(error);
    }
  }

  keep(text: string): string {
    const folder = `${SESSIONS}/${this.#id}`;
    makeFolder(this.#workspace, folder);
    const content = conceal(text, this.#options.keys ?? []);
    for (;;) {
      const path = `${folder}/output-${++this.#kept}.txt`;
      try {
        writeFileSync(join(this.#workspace, path), content, { mode: 0o600, flag: "wx" });
        return path;
      } catch (error) {
        if (codeOf(error) !== "EEXIST") throw error;
      }
    }
  }

  close(): void {
    if (this.#file === undefined) return;
    if (this.#sinceTally > 0) this.#addTally();
    const loss = this.#tryFlush();
    this.#release();
    if (loss) this.#options.onLoss?.(loss);
  }

  #read(file: number): Entry[] {
    if (fstatSync(file).nlink === 0) throw new LogError(`The session ${this.#id} was just deleted. Start a new one.`);
    const bytes = readFileSync(file);
    // A torn line is ended, or it would swallow the next entry.
    if (bytes.length > 0 && bytes.at(-1) !== 0x0a) this.#unwritten.push("");
    return parseLog(bytes, this.#id);
  }

  #addTally(): void {
    this.#unwritten.push(JSON.stringify(this.#tally.entry()));
    this.#sinceTally = 0;
  }

  /** The next request or change flushes again, and reports a failure. */
  #tryFlush(): LogError | undefined {
    try {
      this.flush();
      return undefined;
    } catch (error) {
      return this.#failure(error);
    }
  }

  #release(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
    try {
      this.#unlock?.();
    } catch {
      // A lock that is left behind expires when this process ends.
    }
  }

  #failure(error: unknown): LogError {
    if (error instanceof LogError) return error;
    return new LogError(
      `Cannot write the session log (${messageOf(error)}). Make ${join(this.#workspace, ".agent")} a writable folder with room in it.`,
    );
  }
}

const LOCK_TRIES = 8;

/** Gives the function that unlocks. `inode` is the log's: a copy of the workspace is not held by the original's process. */
function lockSession(workspace: string, id: string, inode: number): () => void {
  const folder = makeFolder(workspace, `${SESSIONS}/.locks`);
  for (let tries = 1; ; tries++) {
    const lock = tryLock(folder, `${id}.${inode}.`);
    if (typeof lock === "function") return lock;
    if (tries === LOCK_TRIES) {
      throw new LogError(
        `The session ${id} is in use by process ${lock}. End that one first, or work on a copy: cst-ptc sessions fork ${id}`,
      );
    }
    Bun.sleepSync(retryDelayMs());
  }
}
