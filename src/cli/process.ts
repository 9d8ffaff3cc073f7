// This process's standard streams, exit codes and signals.
import { fstatSync, writeSync } from "node:fs";
import { ConfigError } from "#guards/config/config-error.ts";
import { codeOf } from "#guards/errors.ts";
import { decodeText } from "#guards/text.ts";
import type { TurnStatus } from "#log/entry.ts";
import { printable } from "#text/printable.ts";

export type Write = (text: string) => void;

const MOST_INPUT_MB = 16;

/** Writes straight to the file descriptor: the stream objects take milliseconds to load, and lose output at exit. */
function writer(descriptor: number): (text: string | Uint8Array) => void {
  return (text) => {
    let rest = typeof text === "string" ? Buffer.from(text) : text;
    while (rest.length > 0) {
      try {
        rest = rest.subarray(writeSync(descriptor, rest));
      } catch (error) {
        // A full pipe is waited for. A reader that has gone, such as `head`, wants nothing more.
        if (codeOf(error) !== "EAGAIN") return;
        Bun.sleepSync(1);
      }
    }
  };
}

export const stdout = writer(1);
export const stderr = writer(2);

export function complain(message: string): void {
  stderr(`cst-ptc: ${printable(message).replaceAll("\n", " ")}\n`);
}

/** False for a terminal and for /dev/null. */
export function stdinIsPiped(): boolean {
  try {
    return !fstatSync(0).isCharacterDevice();
  } catch {
    return false;
  }
}

export async function readStdin(): Promise<string> {
  const hint = setTimeout(() => complain("Waiting for standard input to end. If there is none, add </dev/null."), 3000);
  const parts: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const part of Bun.stdin.stream()) {
      clearTimeout(hint);
      parts.push(part);
      size += part.length;
      if (size > MOST_INPUT_MB * 2 ** 20) {
        throw new ConfigError(
          `Standard input is over ${MOST_INPUT_MB} MB. Save it in the workspace, and name the file instead.`,
        );
      }
    }
  } finally {
    clearTimeout(hint);
  }
  return decodeText(Buffer.concat(parts));
}

export const EXIT: Record<TurnStatus | "usage", number> = {
  ok: 0,
  error: 1,
  usage: 2,
  unproven: 3,
  blocked: 3,
  interrupted: 130,
};

/** However the process ends, short of SIGKILL, the log is flushed and the session's processes go with it. */
export function closeOnExit<Held extends { close(): void }>(session: Held): Held {
  process.on("exit", () => session.close());
  return session;
}

/** The first signal aborts the work, which then cleans up. A second one exits at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => (controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort()));
  }
  return controller.signal;
}
