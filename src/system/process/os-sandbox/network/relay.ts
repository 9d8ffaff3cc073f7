// Passes bytes between pairs of sockets with splice(2), which moves them inside the kernel without a copy.
import { ptr } from "bun:ffi";
import { closeSync } from "node:fs";
import { constants } from "node:os";
import { CALLS, type Libc } from "../libc.ts";

const [SPLICE, SHUTDOWN, FCNTL] = process.arch === "arm64" ? [76, 210, 25] : [275, 48, 72];
const [POLLIN, POLLOUT] = [1, 4];
const [SPLICE_F_NONBLOCK, SHUT_WR, F_SETPIPE_SZ] = [2, 1, 1031];
const PIPE_BYTES = 2 ** 20;

type Pipe = [read: number, write: number];

/** One direction of a connection. */
interface Flow {
  from: number;
  to: number;
  /** Read, and not yet taken by `to`. Only then does a flow hold a pipe, since a user's pipes share a limit. */
  waiting?: { pipe: Pipe; bytes: number };
}

export class Relay {
  readonly #libc: Libc;
  /** Those whose `from` has not ended. */
  readonly #flows = new Set<Flow>();
  #spare: Pipe | undefined;

  constructor(libc: Libc) {
    this.#libc = libc;
  }

  /** Both must be non-blocking. They are closed when both directions have ended. */
  add(one: number, other: number): void {
    this.#flows.add({ from: one, to: other }).add({ from: other, to: one });
  }

  /** Works until `channel` can be read. */
  runUntil(channel: number): void {
    for (;;) {
      const flows = [...this.#flows];
      const wanted = flows.flatMap(({ from, to, waiting }) => (waiting ? [to, POLLOUT] : [from, POLLIN]));
      const polled = new Int32Array([...wanted, channel, POLLIN]);
      this.#libc.raw(CALLS.ppoll, ptr(polled), flows.length + 1);
      const isReady = (index: number): boolean => (polled[2 * index + 1] ?? 0) >>> 16 !== 0;
      for (const [index, flow] of flows.entries()) if (isReady(index) && this.#flows.has(flow)) this.#pass(flow);
      if (isReady(flows.length)) return;
    }
  }

  #pass(flow: Flow): void {
    if (!flow.waiting) {
      const pipe = this.#spare ?? this.#newPipe();
      this.#spare = pipe;
      const bytes = this.#splice(flow.from, pipe[1], PIPE_BYTES);
      if (bytes === undefined) return;
      if (bytes <= 0) {
        this.#end(flow);
        return;
      }
      flow.waiting = { pipe, bytes };
      this.#spare = undefined;
    }
    const { waiting } = flow;
    const sent = this.#splice(waiting.pipe[0], flow.to, waiting.bytes) ?? 0;
    if (sent < 0) {
      for (const fd of waiting.pipe) closeSync(fd);
      this.#end(flow);
    } else if (sent < waiting.bytes) waiting.bytes -= sent;
    else {
      for (const fd of this.#spare ?? []) closeSync(fd);
      this.#spare = waiting.pipe;
      flow.waiting = undefined;
    }
  }

  /** The other direction goes on, so that a reply which came before a reset is still delivered. */
  #end(flow: Flow): void {
    this.#flows.delete(flow);
    this.#libc.raw(SHUTDOWN, flow.to, SHUT_WR);
    if (![...this.#flows].some(({ from }) => from === flow.to)) for (const fd of [flow.from, flow.to]) closeSync(fd);
  }

  /** Undefined when it would have to wait. */
  #splice(from: number, to: number, most: number): number | undefined {
    const bytes = this.#libc.raw(SPLICE, from, 0, to, 0, most, SPLICE_F_NONBLOCK);
    return bytes < 0 && this.#libc.errno() === constants.errno.EAGAIN ? undefined : bytes;
  }

  #newPipe(): Pipe {
    const pipe = this.#libc.pipe(0);
    // If this is refused, the pipe works at its usual size.
    this.#libc.raw(FCNTL, pipe[0], F_SETPIPE_SZ, PIPE_BYTES);
    return pipe;
  }
}
