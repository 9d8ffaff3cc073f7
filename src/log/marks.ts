// A log can come with a cloned repository. What loosens a guard counts only if it is also noted here, in the user's own folder.
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { QueuedEntry, UndoEntry } from "./entry.ts";

const VERSION = 1;

/** The presets named by flags, a user's check, a file that the session made, a waiting command, or an undo from outside. */
type Kind = "presets" | "check" | "made" | "queued" | "undo";

export class Marks {
  readonly #path: string;
  #lines: Set<string> | undefined;

  constructor(data: string, id: string) {
    this.#path = join(data, "sessions", `${id}.jsonl`);
  }

  has(kind: Kind, value: unknown): boolean {
    return this.#read().has(lineOf(kind, value));
  }

  /** The latest value of this kind. */
  find(kind: Kind): unknown {
    return this.#all(kind).at(-1);
  }

  /** Read anew, since another process adds them. */
  undos(): UndoEntry[] {
    this.#lines = undefined;
    return this.#all("undo") as UndoEntry[];
  }

  /** Plain words need no mark. A command, a program or a check does. */
  vouchesFor(entry: QueuedEntry): boolean {
    return isPlainWords(entry) || this.has("queued", [entry.kind, entry.text, entry.check]);
  }

  addQueued(entry: QueuedEntry): void {
    if (!isPlainWords(entry)) this.add("queued", [entry.kind, entry.text, entry.check]);
  }

  add(kind: Kind, value: unknown): void {
    if (!this.has(kind, value)) this.replace(kind, value);
  }

  /** Makes it the one that `find` gives. */
  replace(kind: Kind, value: unknown): void {
    const line = lineOf(kind, value);
    this.#read().delete(line);
    this.#read().add(line);
    try {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      // The newline comes first, so that a line torn earlier cannot swallow this one.
      appendFileSync(this.#path, `\n${line}`, { mode: 0o600 });
    } catch {
      // Without its mark it is not trusted at the next resume, which says so.
    }
  }

  copyTo(other: Marks): void {
    if (existsSync(this.#path)) copyFileSync(this.#path, other.#path);
  }

  delete(): void {
    if (existsSync(this.#path)) rmSync(this.#path);
  }

  #all(kind: Kind): unknown[] {
    const start = lineOf(kind, undefined).slice(0, -1);
    return [...this.#read()].flatMap((line) => {
      try {
        return line.startsWith(start) ? [JSON.parse(line).value] : [];
      } catch {
        return [];
      }
    });
  }

  #read(): Set<string> {
    if (this.#lines) return this.#lines;
    const lines = existsSync(this.#path) ? readFileSync(this.#path, "utf8").split("\n") : [];
    // A line that was written twice counts where it stands last.
    this.#lines = new Set([...new Set(lines.reverse())].reverse());
    return this.#lines;
  }
}

function isPlainWords({ kind, check }: QueuedEntry): boolean {
  return !check && (kind === "message" || kind === "steer");
}

function lineOf(kind: Kind, value: unknown): string {
  return JSON.stringify({ version: VERSION, kind, value });
}
