// A feed as server-sent events. Nothing is written until the connection asks for more.
import type { RemoteEvent } from "#conversation/remote/backend.ts";
import type { Cursor, Feed } from "./feed.ts";

/** The part of a feed that one stream shows. Its fields change as the session goes on. */
export interface Span {
  /** The number of the event before its first. Undefined until it begins. */
  after?: number;
  /** The number of its last event. Undefined until it ends. */
  until?: number;
  /** What closes a turn's stream, if the feed's own `done` is lost or never came. */
  last?: RemoteEvent;
}

export interface Source {
  feed: Feed;
  /** The events that stand for all up to the feed's head. */
  snapshot(): RemoteEvent[];
}

/** A position that no feed keeps, so that its stream begins with a snapshot. */
export const UNKNOWN = -2;
/** A comment this often keeps proxies from closing a quiet stream, and shows up a client that has gone. */
const HEARTBEAT_MS = 15_000;
const BATCH_LENGTH = 64 * 1024;
const HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };

export function eventStream(source: Source, span: Span, without?: RemoteEvent["type"]): Response {
  const reading = new Reading(source, span, without);
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>(
    {
      // The headers go out with the first bytes.
      start: (controller) => controller.enqueue(encoder.encode(": open\n\n")),
      async pull(controller) {
        const text = await reading.next().catch(() => undefined);
        if (reading.closed) return;
        if (text !== undefined) return controller.enqueue(encoder.encode(text));
        reading.close();
        controller.close();
      },
      cancel: () => reading.close(),
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { headers: HEADERS });
}

class Reading implements Cursor {
  closed = false;
  #at: number | undefined;
  #sawDone = false;

  constructor(
    private readonly source: Source,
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
    // Not before, since a body that is never read, as after HEAD, is never cancelled either.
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
