// Reads what a child process says in reply to its parent's lines.
import { closeSync, readSync } from "node:fs";
import type { Pipe } from "#system/process/pipes.ts";
import { busyWait } from "./busy-wait.ts";

/** The longest that quick replies keep this process from its timers, signals and other input. */
const SLICE_MS = 2;
const PIPE_BYTES = 64 * 1024;

/**
 * Gives the next bytes, which hold until it is called again, and nothing at the end. `isReply` promises that a line has
 * only just been sent, and that all the child said before has been read.
 */
export type ReadOutput = (isReply: boolean) => Promise<Uint8Array | undefined>;

export function streamReader(stream: ReadableStream<Uint8Array>): ReadOutput {
  const reader = stream.getReader();
  return async () => (await reader.read()).value;
}

/** It takes a quick reply straight from the pipe. At any other time, the pipe's stream might hold earlier bytes. */
export function pipeReader({ read: fd }: Pipe, exited: Promise<unknown>): ReadOutput {
  const stream = Bun.file(fd).stream();
  const isReadable = busyWait(fd);
  const buffer = Buffer.allocUnsafe(PIPE_BYTES);
  let sliceEnd = 0;
  let reading: Promise<unknown> | undefined;
  let rest: Promise<Uint8Array[]> | undefined;

  async function fromStream(): Promise<Uint8Array | undefined> {
    const reader = stream.getReader();
    // A stream that has a reader keeps this process from exiting.
    const read = reader.read().finally(() => reader.releaseLock());
    reading = read;
    return (await read).value;
  }

  // The last words are kept for whoever may still ask, so that the pipe can be closed.
  void exited.then(() => {
    rest = Promise.resolve(reading)
      .then(() => Array.fromAsync(stream))
      .catch(() => [])
      .finally(() => closeSync(fd));
  });

  return async (isReply) => {
    if (rest) return (await rest).shift();
    const length = isReply && isReadable() ? readSync(fd, buffer) : 0;
    const bytes = length > 0 ? buffer.subarray(0, length) : await fromStream();
    if (performance.now() > sliceEnd) {
      await new Promise(setImmediate);
      sliceEnd = performance.now() + SLICE_MS;
    }
    return bytes;
  };
}
