// Each request of a conversation extends the last, so its body is kept, and only the end of it is written anew.
import type { Message } from "#log/entry.ts";
import { historyFitter, type IdRule } from "./history.ts";
import type { Connection, ModelRequest } from "./provider.ts";

export interface BodyFormat {
  /** All but the history, which follows them. */
  fields(request: ModelRequest): object;
  /** The name of the field that holds the history. */
  list: string;
  ids: IdRule;
  /**
   * The list's items for a segment of the history. `start` is given for the first segment. Each later one begins
   * with a reply that follows something else, and its items must not depend on what came before.
   */
  items(messages: readonly Message[], start?: { system: string }): object[];
}

type Bytes = Uint8Array<ArrayBuffer>;
type ExtraBody = NonNullable<Connection["extraBody"]>;

/** The bodies of one connection's requests, for any number of conversations. */
export class RequestBodies {
  readonly #format: BodyFormat;
  readonly #extraBody: ExtraBody;
  /** By the conversation's first message. */
  readonly #kept = new WeakMap<object, GrowingBody>();

  constructor(format: BodyFormat, extraBody: ExtraBody = {}) {
    this.#format = format;
    this.#extraBody = extraBody;
  }

  /** The bytes are valid only until `send` settles. */
  async withBody<T>(request: ModelRequest, send: (body: Bytes) => Promise<T>): Promise<T> {
    const { list } = this.#format;
    const extraBody = this.#extraBody;
    const all = { ...this.#format.fields(request), [list]: [], ...extraBody };
    // A null removes its field, so that `extraBody` can take out what a server rejects.
    const fields = Object.entries(all).filter(([, value]) => value !== null);
    const object = (some: typeof fields): string => json(Object.fromEntries(some));
    if (list in extraBody) return send(new TextEncoder().encode(object(fields)));

    const head = object(fields.slice(0, fields.findIndex(([name]) => name === list) + 1)).slice(0, -"]}".length);
    const tail = object(fields).slice(head.length);
    const key = request.messages[0] ?? request;
    const kept = this.#kept.get(key);
    const body = kept?.isPrefixOf(head, request) ? kept : new GrowingBody(this.#format, head, request);
    // A request that overlaps this one must not write into its bytes.
    this.#kept.delete(key);
    const bytes = body.extend(request.messages, tail);
    try {
      return await send(bytes);
    } finally {
      this.#kept.set(key, body);
    }
  }
}

class GrowingBody {
  readonly #head: string;
  readonly #system: string;
  readonly #items: (messages: readonly Message[], first: boolean) => object[];
  readonly #fit: (message: Message) => Message | undefined;
  /** The history as it was given. Its messages never change, so they are known by identity. */
  readonly #given: Message[] = [];
  /** The last segment, which later messages may still join. */
  #open: Message[] = [];
  #buffer: Bytes = new Uint8Array(0);
  /** Where the list begins in the buffer, and where the open segment does. */
  readonly #listAt: number;
  #openAt: number;
  #isFirstSegment = true;

  constructor(format: BodyFormat, head: string, { system }: ModelRequest) {
    this.#head = head;
    this.#system = system;
    this.#items = (messages, first) => format.items(messages, first ? { system } : undefined);
    this.#fit = historyFitter(format.ids);
    this.#listAt = this.#write(head, 0);
    this.#openAt = this.#listAt;
  }

  isPrefixOf(head: string, { system, messages }: ModelRequest): boolean {
    return head === this.#head && system === this.#system && this.#given.every((given, at) => given === messages[at]);
  }

  extend(messages: readonly Message[], tail: string): Bytes {
    for (const given of messages.slice(this.#given.length)) {
      this.#given.push(given);
      const message = this.#fit(given);
      if (!message) continue;
      const before = this.#open.at(-1);
      if (message.type === "assistant" && before && before.type !== "assistant") {
        this.#openAt = this.#write(this.#openText(), this.#openAt);
        this.#open = [];
        this.#isFirstSegment = false;
      }
      this.#open.push(message);
    }
    const end = this.#write(this.#openText() + tail, this.#openAt);
    return this.#buffer.subarray(0, end);
  }

  #openText(): string {
    const text = json(this.#items(this.#open, this.#isFirstSegment)).slice(1, -1);
    return text && this.#openAt > this.#listAt ? `,${text}` : text;
  }

  /** Gives where the text ends. */
  #write(text: string, at: number): number {
    const bytes = new TextEncoder().encode(text);
    const end = at + bytes.length;
    if (end > this.#buffer.length) {
      const larger = new Uint8Array(Math.ceil(end * 1.5));
      larger.set(this.#buffer.subarray(0, at));
      this.#buffer = larger;
    }
    this.#buffer.set(bytes, at);
    return end;
  }
}

function json(value: object): string {
  const text = JSON.stringify(value);
  if (!/\\ud[89a-f]/.test(text)) return text;
  // Half of a surrogate pair, as cutting a text can leave, makes providers reject the whole request.
  return JSON.stringify(value, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));
}
