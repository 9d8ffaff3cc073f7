// A session's latest events, numbered. A reader is only a position in it, so a slow one costs no more than a fast one.
import type { RemoteEvent } from "#conversation/remote/backend.ts";

interface Fed {
  type: RemoteEvent["type"];
  json: string;
}

/** The number of the last event that it has had. */
export interface Cursor {
  at: number;
}

/** In characters: what is kept for a client that may come back, and for one that is connected and behind. */
const KEPT = 2 ** 20;
const KEPT_FOR_READERS = 16 * KEPT;
/** What an event costs beside its text. */
const OVERHEAD = 64;

export class Feed {
  /** The number of the newest event. */
  head = 0;
  readonly readers = new Set<Cursor>();
  /** Another for each opening of the session, so that an id from before a restart fits nothing. */
  readonly #epoch = crypto.randomUUID().slice(0, 8);
  readonly #events = new Map<number, Fed>();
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
  get(number: number): Fed | undefined {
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
