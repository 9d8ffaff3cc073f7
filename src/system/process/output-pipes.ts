import { closeSync } from "node:fs";
import { Libc } from "./os-sandbox/libc.ts";

const CLOSE_ON_EXEC = 0o2000000;

export interface Pipe {
  read: number;
  write: number;
}

/**
 * Bun gives a child sockets in place of pipes. On Linux a socket cannot be opened by name, so a script's
 * `echo failed > /dev/stderr` would itself fail.
 */
export class OutputPipes {
  #libc: Libc | undefined;

  /** One for stdout and one for stderr, or nothing where Bun's own must do. */
  open(): [Pipe, Pipe] | undefined {
    if (process.platform !== "linux") return undefined;
    try {
      this.#libc ??= new Libc();
    } catch {
      return undefined;
    }
    return [pipe(this.#libc), pipe(this.#libc)];
  }
}

function pipe(libc: Libc): Pipe {
  const [read, write] = libc.pipe(CLOSE_ON_EXEC);
  return { read, write };
}

/** All that is written to the pipe, which is closed at its end. */
export async function* drain({ read }: Pipe): AsyncGenerator<Uint8Array> {
  try {
    yield* Bun.file(read).stream();
  } finally {
    closeSync(read);
  }
}
