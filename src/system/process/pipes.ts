// The kernel's own pipes, by their descriptors, which Bun does not give for a child's output.
import { closeSync } from "node:fs";
import { O_CLOEXEC, sharedLibc } from "./os-sandbox/libc.ts";

export interface Pipe {
  read: number;
  write: number;
}

/** Nothing where Bun's own must do. */
export function openPipe(): Pipe | undefined {
  const ends = sharedLibc()?.pipe(O_CLOEXEC);
  return ends && { read: ends[0], write: ends[1] };
}

/** All that is written to the pipe, which is closed at its end. */
export async function* drain({ read }: Pipe): AsyncGenerator<Uint8Array> {
  try {
    yield* Bun.file(read).stream();
  } finally {
    closeSync(read);
  }
}
