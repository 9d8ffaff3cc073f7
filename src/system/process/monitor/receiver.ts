// Brings paused calls to the main thread. A second thread waits for them, since waiting blocks; it takes each from the
// kernel at once, which stops a signal from interrupting it. After answering one, the main thread takes the next few
// itself, which spares a busy command two thread switches a call. A lock keeps the two from reading at the same time.
import { closeSync } from "node:fs";
import { CALLS, HUNG_UP, Libc, O_CLOEXEC, READABLE } from "../os-sandbox/libc.ts";
import { ADD, DATA, DELETE, NOTIFICATION_BYTES, RECEIVE } from "./listener.ts";

const SEND = 0xc0182101;
const SET_FLAGS = 0x40082104;
/** From Linux 6.6: the two sides hand the processor to each other. */
const SYNC_WAKE_UP = 1;
const CONTINUE = 1;
/** How long the main thread waits for a command's next call, and the most that it stays from its other work. */
const LINGER_NS = 5_000_000n;
const SLICE_MS = 20;

export interface Source {
  fd: number;
  /** For a listener. The notification holds only until this returns. */
  paused?(notification: Buffer): void;
  /** Called once: a listener has no process left or will be heard no more; anything else can be read. */
  done(): void;
}

export class Receiver {
  readonly libc = new Libc();
  /** The waiting thread has died, and every source is done. */
  failed = false;
  readonly #epoll = this.libc.call("epoll_create1", O_CLOEXEC);
  readonly #lock = new Int32Array(new SharedArrayBuffer(4));
  readonly #sources = new Map<number, Source>();
  readonly #notification = Buffer.alloc(NOTIFICATION_BYTES);
  readonly #response = Buffer.alloc(24);
  /** A struct pollfd or epoll_event. */
  readonly #event = new Int32Array(4);
  readonly #timeout = new BigInt64Array(2);
  readonly #at = {
    notification: this.libc.address(this.#notification),
    response: this.libc.address(this.#response),
    event: this.libc.address(this.#event),
    timeout: this.libc.address(this.#timeout),
  };
  #keys = 0;

  constructor() {
    const waiter = new Worker(new URL("./waiter.ts", import.meta.url));
    waiter.onmessage = ({ data }) => this.#received(data.key, data.notification);
    waiter.onerror = () => this.#fail();
    waiter.postMessage({ epoll: this.#epoll, lock: this.#lock });
    waiter.unref();
  }

  /** Gives the way to stop hearing it, which must come before it is closed. */
  add(source: Source): () => void {
    const key = ++this.#keys * (source.paused ? 1 : -1);
    if (source.paused) this.libc.raw(CALLS.ioctl, source.fd, SET_FLAGS, SYNC_WAKE_UP);
    this.#event[0] = READABLE;
    this.#event.set([source.fd, key], DATA);
    this.libc.call("epoll_ctl", this.#epoll, ADD, source.fd, this.#at.event);
    this.#sources.set(key, source);
    return () => {
      this.#sources.delete(key);
      this.#alone(() => this.libc.raw(CALLS.epoll_ctl, this.#epoll, DELETE, source.fd));
    };
  }

  /** Lets the call go on or, with an error number, fails it. A call whose process has gone needs no answer. */
  answer(listener: number, id: bigint, errno = 0): void {
    this.#response.writeBigUInt64LE(id);
    this.#response.writeInt32LE(-errno, 16);
    this.#response.writeUInt32LE(errno ? 0 : CONTINUE, 20);
    this.libc.raw(CALLS.ioctl, listener, SEND, this.#at.response);
  }

  hasHungUp(listener: number): boolean {
    return (this.#poll(listener, 0n) & HUNG_UP) !== 0;
  }

  #received(key: number, notification: Uint8Array | undefined): void {
    const source = this.#sources.get(key);
    if (!source) return;
    if (!notification) {
      source.done();
      return;
    }
    this.#alone(() => {
      source.paused?.(Buffer.from(notification.buffer));
      const end = performance.now() + SLICE_MS;
      while (performance.now() < end && this.#poll(source.fd, LINGER_NS) & READABLE) {
        this.#notification.fill(0);
        if (this.libc.raw(CALLS.ioctl, source.fd, RECEIVE, this.#at.notification) === 0)
          source.paused?.(this.#notification);
      }
    });
  }

  #poll(fd: number, nanoseconds: bigint): number {
    this.#event[0] = fd;
    this.#event[1] = READABLE;
    this.#timeout[1] = nanoseconds;
    this.libc.raw(CALLS.ppoll, this.#at.event, 1, this.#at.timeout);
    return this.#event[1] >>> 16;
  }

  #alone(work: () => void): void {
    while (!this.failed && Atomics.compareExchange(this.#lock, 0, 0, 1)) Atomics.wait(this.#lock, 0, 1);
    try {
      work();
    } finally {
      Atomics.store(this.#lock, 0, 0);
      Atomics.notify(this.#lock, 0);
    }
  }

  /** Their owners close the listeners, so that paused calls fail and do not wait for ever. */
  #fail(): void {
    this.failed = true;
    for (const source of this.#sources.values()) source.done();
    closeSync(this.#epoll);
  }
}

let current: Receiver | undefined;

/** One for all the sessions of a process, since it costs a thread. */
export function sharedReceiver(): Receiver {
  if (!current || current.failed) current = new Receiver();
  return current;
}
