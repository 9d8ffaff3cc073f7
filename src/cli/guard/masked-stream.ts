// Passes a command's output on with its secrets masked, and every other byte as it was.
import { isUtf8 } from "node:buffer";

const LINE_FEED = 10;
/** An unfinished line may be a prompt, so it is held no longer than this. */
const HOLD_MS = 200;
const MOST_HELD = 2 ** 20;
const OPEN_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?![\s\S]*-----END )/;

/** Masks whole lines, and private keys whole, since half a secret would not be recognised. */
export class MaskedStream {
  readonly #send: (bytes: Uint8Array) => void;
  readonly #mask: (text: string) => string;
  #held = Buffer.alloc(0);
  #timer: Timer | undefined;

  constructor(send: (bytes: Uint8Array) => void, mask: (text: string) => string) {
    this.#send = send;
    this.#mask = mask;
  }

  readonly write = (bytes: Uint8Array): void => {
    this.#held = Buffer.concat([this.#held, bytes]);
    const key = this.#held.toString("latin1").search(OPEN_KEY);
    const end = this.#held.lastIndexOf(LINE_FEED, key < 0 ? undefined : key) + 1;
    this.#release(this.#held.length > MOST_HELD ? this.#held.length : end);
    if (this.#held.length > 0) this.#timer ??= setTimeout(() => this.flush(), HOLD_MS);
  };

  flush(): void {
    this.#release(this.#held.length);
  }

  #release(length: number): void {
    if (length === 0) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const part = this.#held.subarray(0, length);
    this.#held = this.#held.subarray(length);
    const encoding = isUtf8(part) ? "utf8" : "latin1";
    this.#send(Buffer.from(this.#mask(part.toString(encoding)), encoding));
  }
}
