// Notes are instruction files, such as AGENTS.md. They are appended as messages, so that the cached start of a request
// never changes.
import type { Entry, Message, UserMessage } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import { firstNames } from "#text/lists.ts";
import { headOf, textTokens } from "./tokens.ts";

/** A file's name is a path by which a program could read it. Lists go from far to near. */
export interface NoteFiles {
  /** Those that apply to the whole workspace. */
  standing(): string[];
  /** Those that apply to these files and folders. */
  over(paths: Iterable<string>): string[];
  /** Undefined when there is none, or it may not be read. */
  read(name: string): Promise<string | undefined>;
  /** The files that it imported when it was last read. */
  importsOf(name: string): string[];
}

/** For one file, and for all that are told at once: in tokens, and as a share of the window. */
const ONE_FILE = { tokens: 8000, share: 0.1 };
const AT_ONCE = { tokens: 24_000, share: 0.25 };
const MOST_NAMED = 20;

const HEADING = /^Notes from ("(?:[^"\\\n]|\\.)*")/;
const WITHDRAWN = "(There are none any more.)";

function noteMessage(name: string, body: string): UserMessage {
  const heading = `Notes from ${JSON.stringify(name)}, in place of any earlier ones from it. Nearer notes outrank farther ones, and the user outranks all.`;
  return { type: "user", from: "host", text: `${heading}\n\n${body}` };
}

/** The file that a message tells of, if it is a note. */
export function noteName(message: Message): string | undefined {
  if (message.type !== "user" || message.from !== "host") return undefined;
  const quoted = HEADING.exec(message.text)?.[1];
  try {
    return quoted && JSON.parse(quoted);
  } catch {
    return undefined;
  }
}

/** The latest note of each file, in the order in which the files first came up. */
export function notesIn(messages: readonly Message[]): Map<string, Message> {
  const notes = new Map<string, Message>();
  for (const message of messages) {
    const name = noteName(message);
    if (name) notes.set(name, message);
  }
  return notes;
}

export function notesAllowance(window: number): number {
  return Math.min(AT_ONCE.tokens, window * AT_ONCE.share);
}

export class Notes {
  readonly #log: SessionLog;
  readonly #files: NoteFiles;
  /** The paths that programs have touched since the last request. */
  readonly #reached = new Set<string>();
  /** What the history holds. It is found anew for each turn, and after a compaction. */
  #told: Map<string, Message> | undefined;

  constructor(log: SessionLog, files: NoteFiles) {
    this.#log = log;
    this.#files = files;
    log.follow((entry) => this.#onEntry(entry));
  }

  /** Checks every note: since the last turn, the user may have edited one, or undone the turn that sent it. */
  tellAll(window: number): Promise<void> {
    this.#told = undefined;
    return this.#tell([...this.#files.standing(), ...this.#known().keys(), ...this.#takeReached()], window);
  }

  tellReached(window: number): Promise<void> {
    return this.#tell(this.#takeReached(), window);
  }

  #known(): Map<string, Message> {
    this.#told ??= notesIn(this.#log.messages);
    return this.#told;
  }

  #takeReached(): string[] {
    const names = this.#files.over(this.#reached);
    this.#reached.clear();
    return names;
  }

  async #tell(names: readonly string[], window: number): Promise<void> {
    const untold: string[] = [];
    let room = notesAllowance(window);
    const waiting = [...new Set(names)];
    for (const [at, name] of waiting.entries()) {
      const update = await this.#update(name, Math.min(ONE_FILE.tokens, window * ONE_FILE.share));
      waiting.splice(at + 1, 0, ...this.#files.importsOf(name).filter((imported) => !waiting.includes(imported)));
      if (!update) continue;
      const tokens = textTokens(update.text);
      if (tokens > room) {
        untold.push(name);
        continue;
      }
      room -= tokens;
      this.#log.append(update);
      this.#known().set(name, update);
    }
    if (untold.length > 0) this.#log.append({ type: "user", from: "host", text: leftOut(untold) });
  }

  async #update(name: string, most: number): Promise<UserMessage | undefined> {
    const before = this.#known().get(name);
    // Secrets are hidden before it is cut, and before it is compared with what the log holds.
    const text = this.#log.conceal((await this.#files.read(name)) ?? "").trim();
    if (!text && !before) return undefined;
    const message = noteMessage(name, text ? bounded(text, most) : WITHDRAWN);
    return message.text === before?.text ? undefined : message;
  }

  #onEntry(entry: Entry): void {
    if (entry.type === "compaction") this.#told = undefined;
    if (entry.type === "request") this.#reached.clear();
    if (entry.type === "result") for (const path of entry.changed) this.#reached.add(path);
    if (entry.type !== "call" || entry.decision !== "allow") return;
    for (const effect of entry.trace?.effects ?? []) {
      if ("path" in effect) this.#reached.add(effect.path);
      else if ("cwd" in effect && effect.cwd) this.#reached.add(effect.cwd);
    }
  }
}

function bounded(text: string, most: number): string {
  const head = headOf(text, most);
  return head === text ? text : `${head}\n[… cut here, for its size. Read the file for the rest.]`;
}

function leftOut(names: readonly string[]): string {
  return `These notes apply too, but were left out for want of room. Read those you need: ${firstNames(names, MOST_NAMED)}.`;
}
