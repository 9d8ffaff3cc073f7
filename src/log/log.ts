import { credentialsIn } from "#text/credentials.ts";
import { mask } from "#text/placeholders.ts";
import type { Entry, EvidenceEntry, Message, StateEntry } from "./entry.ts";

/** The log cannot be written. The message names the cause and the cure. */
export class LogError extends Error {}

/** Where a session is kept. */
export interface LogStore {
  /** May hold the entry back until `flush`, or until the process is next idle. */
  append(entry: Entry): void;
  /** Throws when the entries cannot be kept. */
  flush(): void;
  /** Keeps a text too long for the model, and gives the path by which a program can read it. */
  keep(text: string): string;
  close(): void;
}

/** Only ever appended to. Requests are made from it and from nothing else, so each one extends the last. */
export class SessionLog {
  readonly store: LogStore;
  readonly #messages: Message[] = [];
  readonly #earlyListeners: ((entry: Entry) => void)[] = [];
  readonly #listeners = new Set<(entry: Entry) => void>();
  readonly #past: readonly Entry[];
  readonly #keys: readonly string[];
  #evidence: EvidenceEntry | undefined;
  #length = 0;
  #system = "";
  #state: StateEntry[] = [];
  #version = 1;

  /** `past` is what the store already holds. `keys` are taken out of every new entry, and so out of requests too. */
  constructor(store: LogStore, past: readonly Entry[] = [], keys: readonly string[] = []) {
    this.#keys = keys;
    this.store = store;
    this.#past = past;
    for (const entry of past) this.#take(entry);
  }

  /** The number of entries. */
  get length(): number {
    return this.#length;
  }

  get system(): string {
    return this.#system;
  }

  /** That of its first line. */
  get version(): number {
    return this.#version;
  }

  /** The last whole state, and the deltas since. */
  get state(): readonly StateEntry[] {
    return this.#state;
  }

  get evidence(): EvidenceEntry | undefined {
    return this.#evidence;
  }

  get messages(): readonly Message[] {
    return this.#messages;
  }

  /** `listener` hears the entries of earlier runs of this session now, and each new one as it comes. */
  follow(listener: (entry: Entry) => void): void {
    for (const entry of this.#past) listener(entry);
    this.listen(listener);
  }

  /** `listener` hears only new entries, until the returned function is called. */
  listen(listener: (entry: Entry) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** `listener` hears each new entry before it is logged, and may append others ahead of it. */
  beforeAppend(listener: (entry: Entry) => void): void {
    this.#earlyListeners.push(listener);
  }

  /** For a text that will be cut before it is logged: half a key would not be recognised. */
  conceal<Value>(value: Value): Value {
    return conceal(value, this.#keys);
  }

  /** An empty log in another store, from which the same keys are kept. */
  beside(store: LogStore): SessionLog {
    return new SessionLog(store, [], this.#keys);
  }

  /** The messages as they stood once `entries`, a start of this log, were written. */
  messagesAfter(entries: readonly Entry[]): readonly Message[] {
    return new SessionLog(this.store, entries).messages;
  }

  /** Gives the entry as it was logged. */
  append(given: Entry): Entry {
    const entry = this.conceal(given);
    for (const listener of this.#earlyListeners) listener(entry);
    this.store.append(entry);
    this.#take(entry);
    for (const listener of this.#listeners) listener(entry);
    return entry;
  }

  #take(entry: Entry): void {
    this.#length++;
    if (entry.type === "system") this.#system = entry.text;
    if (entry.type === "state") this.#state = [entry];
    if (entry.type === "state_delta") this.#state.push(entry);
    if (entry.type === "session" || entry.type === "subagent") this.#version = entry.version;
    if (entry.type === "evidence") this.#evidence = entry;
    if (entry.type === "rewind" || entry.type === "repair") this.#messages.splice(entry.kept);
    if (entry.type === "repair") for (const message of entry.messages) this.#messages.push(message);
    if (entry.type === "compaction") this.#messages.splice(0, entry.dropped, ...entry.messages);
    if (entry.type === "user" || entry.type === "assistant" || entry.type === "report") this.#messages.push(entry);
  }
}

const HIDDEN = mask("key");
/** Anything shorter is a stand-in for a server that wants no key, and may well be an ordinary word. */
const SHORTEST_KEY = 8;

/** `value` with the keys, and credentials of well-known shapes, taken out of every text in it. It is the same object when it holds none. */
export function conceal<Value>(value: Value, keys: readonly string[]): Value {
  const held = [...keys, ...credentialsIn(value)].filter((key) => key.length >= SHORTEST_KEY && holds(value, key));
  return held.sort((a, b) => b.length - a.length).reduce((rest, key) => without(rest, key) as Value, value);
}

function holds(value: unknown, key: string): boolean {
  if (typeof value === "string") return value.includes(key);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => holds(item, key));
  // Every call's entry passes through here, and Object.entries would be most of its cost.
  for (const name in value) if (name.includes(key) || holds(value[name as keyof typeof value], key)) return true;
  return false;
}

function without(value: unknown, key: string): unknown {
  if (typeof value === "string") return value.replaceAll(key, HIDDEN);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => without(item, key));
  return Object.fromEntries(Object.entries(value).map(([name, part]) => [without(name, key), without(part, key)]));
}
