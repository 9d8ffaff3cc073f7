// A session's latest events, numbered, and sent as server-sent events. Nothing is written until a connection asks for more.
import type { RemoteEvent } from "#conversation/remote/backend.ts";

interface FeedEntry {
  type: RemoteEvent["type"];
  json: string;
}

/** A reader's position: the number of the last event that it was sent. */
interface Cursor {
  at: number;
}

/** In characters: what is kept for a client that may come back, and for one that is connected and behind. */
const KEPT = 2 ** 20;
const KEPT_FOR_READERS = 16 * KEPT;
/** What an event costs beside its text. */
const OVERHEAD = 64;

/** A reader is only a position in the feed, so a slow one costs no more than a fast one. */
export class Feed {
  /** The number of the newest event. */
  head = 0;
  readonly readers = new Set<Cursor>();
  /** New each time the session opens, so that an event id from before a restart matches nothing. */
  readonly #epoch = crypto.randomUUID().slice(0, 8);
  readonly #events = new Map<number, FeedEntry>();
  readonly #waiting = new Set<() => void>();
  #size = 0;

  add(event: RemoteEvent): void {
    const json = JSON.stringify(event);
    this.#events.set(++this.head, { type: event.type, json });
    this.#size += json.length + OVERHEAD;
    this.#trim();
    this.wake();
  }

  /** Undefined when it is no longer kept. */
  get(number: number): FeedEntry | undefined {
    return this.#events.get(number);
  }

  idOf(number: number): string {
    return `${this.#epoch}-${number}`;
  }

  /** Undefined for an id that this feed did not give. */
  numberOf(id: string): number | undefined {
    const [, epoch, digits] = /^(\w+)-(\d+)$/.exec(id) ?? [];
    return epoch === this.#epoch && Number(digits) <= this.head ? Number(digits) : undefined;
  }

  /** Resolves to true on the next event or `wake`, and to false after `ms`. */
  change(ms: number): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (changed = true): void => {
        clearTimeout(timer);
        this.#waiting.delete(end);
        resolve(changed);
      };
      const timer = setTimeout(() => end(false), ms);
      this.#waiting.add(end);
    });
  }

  wake(): void {
    for (const end of this.#waiting) end();
  }

  #trim(): void {
    if (this.#size <= KEPT) return;
    const oldest = this.head - this.#events.size + 1;
    const positions = [...this.readers].map(({ at }) => at).filter((at) => at + 1 >= oldest);
    const hadByAll = Math.min(...positions);
    for (let number = oldest; this.#size > KEPT; number++) {
      const size = (this.#events.get(number)?.json.length ?? 0) + OVERHEAD;
      // The awaited event itself does not count, or one large result could never be delivered.
      if (number > hadByAll && this.#size - size <= KEPT_FOR_READERS) return;
      this.#events.delete(number);
      this.#size -= size;
    }
  }
}

/** The part of a feed that one stream shows. Its fields change as the session goes on. */
export interface Span {
  /** The number of the event before its first. Undefined until it begins. */
  after?: number;
  /** The number of its last event. Undefined until it ends. */
  until?: number;
  /** What closes a turn's stream, if the feed's own `done` is lost or never came. */
  last?: RemoteEvent;
}

export interface FeedSource {
  feed: Feed;
  /** The events that rebuild the session's state as of the feed's head. */
  snapshot(): RemoteEvent[];
}

/** A position that no feed keeps, so that its stream begins with a snapshot. */
export const UNKNOWN = -2;
/** A comment this often keeps proxies from closing a quiet stream, and shows up a client that has gone. */
const HEARTBEAT_MS = 15_000;
const BATCH_LENGTH = 64 * 1024;
const HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };

export function eventStream(source: FeedSource, span: Span, without?: RemoteEvent["type"]): Response {
  const reader = new FeedReader(source, span, without);
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>(
    {
      // The headers go out with the first bytes.
      start: (controller) => controller.enqueue(encoder.encode(": open\n\n")),
      async pull(controller) {
        const text = await reader.next().catch(() => undefined);
        if (reader.closed) return;
        if (text !== undefined) return controller.enqueue(encoder.encode(text));
        reader.close();
        controller.close();
      },
      cancel: () => reader.close(),
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { headers: HEADERS });
}

class FeedReader implements Cursor {
  closed = false;
  #at: number | undefined;
  #sawDone = false;

  constructor(
    private readonly source: FeedSource,
    private readonly span: Span,
    private readonly without: RemoteEvent["type"] | undefined,
  ) {}

  get at(): number {
    return this.#at ?? this.span.after ?? this.source.feed.head;
  }

  close(): void {
    this.closed = true;
    this.source.feed.readers.delete(this);
    this.source.feed.wake();
  }

  /** Undefined at the end. */
  async next(): Promise<string | undefined> {
    // The reader registers only now, since a body that is never read, as after HEAD, is never cancelled either.
    this.source.feed.readers.add(this);
    const beatAt = performance.now() + HEARTBEAT_MS;
    while (!this.closed) {
      const text = this.span.after === undefined ? "" : this.#batch();
      if (text) return text;
      if (this.span.until !== undefined) return this.#closing();
      if (!(await this.source.feed.change(beatAt - performance.now()))) return ": alive\n\n";
    }
    return undefined;
  }

  #batch(): string {
    const { feed } = this.source;
    let text = "";
    while (this.at < (this.span.until ?? feed.head) && text.length < BATCH_LENGTH) {
      const number = this.at + 1;
      const event = feed.get(number);
      if (!event) return text + this.#snapshot();
      if (event.type !== this.without) text += `id: ${feed.idOf(number)}\ndata: ${event.json}\n\n`;
      this.#sawDone ||= event.type === "done";
      this.#at = number;
    }
    return text;
  }

  /** Only its last event has an id, so that a client that is cut off in it is sent all of it again. */
  #snapshot(): string {
    const { feed } = this.source;
    const events = this.source.snapshot().filter(({ type }) => type !== this.without);
    this.#at = feed.head;
    return events
      .map((event, index) => (index === events.length - 1 ? `id: ${feed.idOf(feed.head)}\n` : "") + frameOf(event))
      .join("");
  }

  #closing(): string | undefined {
    if (this.#sawDone || !this.span.last) return undefined;
    this.#sawDone = true;
    return frameOf(this.span.last);
  }
}

function frameOf(event: RemoteEvent): string {
  return `data: ${JSON.stringify(event)}\n\n`;
}
