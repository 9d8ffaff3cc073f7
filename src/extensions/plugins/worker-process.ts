// One run of a worker's process. After any fault it is killed, and takes no more requests.
import { messageOf } from "#guards/errors.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { BoundedText } from "#system/process/bounded-text.ts";
import type { Running } from "./launch.ts";
import { excerpt } from "./protocol.ts";

export interface Exchange {
  id: number;
  line: string;
  seconds: number;
  signal: AbortSignal;
  /** For a method that streams. Each piece starts the time anew. False for a piece that makes no sense. */
  onPiece?(piece: unknown): boolean;
}

/** The frame that answered, or what the worker did instead. */
type Outcome = { frame: Fields } | { fault: string; stderr: string };

const MOST_STDERR = 2000;

export class WorkerProcess {
  readonly #running: Running;
  readonly #frames = new Frames();
  #stderr = new BoundedText(MOST_STDERR);
  #waiting: (Exchange & { timer: NodeJS.Timeout; settle(outcome: Outcome): void }) | undefined;
  #killed = false;

  constructor(running: Running) {
    this.#running = running;
    const { child, ended } = running;
    child.stdout?.on("data", (chunk: Uint8Array) => this.#read(chunk));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => this.#stderr.add(text));
    ended.then(({ how }) => this.kill(how));
  }

  get isUsable(): boolean {
    const { exitCode, signalCode } = this.#running.child;
    return !this.#killed && exitCode === null && signalCode === null;
  }

  /** The time runs from before the write, so a worker that does not read is caught too. */
  async exchange(exchange: Exchange): Promise<Outcome> {
    const { line, seconds, signal } = exchange;
    const { promise, resolve } = Promise.withResolvers<Outcome>();
    const timer = setTimeout(() => this.kill(`did not answer in ${seconds} s`), seconds * 1000);
    const cancel = (): void => this.kill("was cancelled");
    this.#waiting = { ...exchange, timer, settle: resolve };
    signal.addEventListener("abort", cancel);
    this.#running.child.stdin?.write(line);
    const outcome = await promise;
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
    this.#stderr = new BoundedText(MOST_STDERR);
    return outcome;
  }

  kill(fault: string): void {
    if (this.#killed) return;
    this.#killed = true;
    this.#running.kill();
    this.#running.child.stdin?.destroy();
    this.#settle({ fault, stderr: this.#stderr.toString().trim() });
  }

  #settle(outcome: Outcome): void {
    this.#waiting?.settle(outcome);
    this.#waiting = undefined;
  }

  #read(chunk: Uint8Array): void {
    if (this.#killed) return;
    try {
      for (const line of this.#frames.add(chunk)) this.#readLine(line);
    } catch (error) {
      this.kill(messageOf(error));
    }
  }

  #readLine(line: string): void {
    const frame = frameOf(line);
    const waiting = this.#waiting;
    const isOwn = waiting && frame && frame.id === waiting.id;
    if (isOwn && ("result" in frame || "error" in frame)) this.#settle({ frame });
    else if (isOwn && waiting.onPiece?.(frame.piece)) waiting.timer.refresh();
    else throw new Error(`wrote a line that answers no request (logs belong on stderr): ${excerpt(line)}`);
  }
}

function frameOf(line: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const MOST_FRAME_MIB = 48;
export const MOST_FRAME_BYTES = MOST_FRAME_MIB * 2 ** 20;

const NEWLINE = 0x0a;

/** Cuts a stream into lines, in bounded memory. */
export class Frames {
  #pieces: Uint8Array[] = [];
  #bytes = 0;

  /** The lines that `chunk` completes, trimmed and without the blank ones. Throws when one is too long. */
  add(chunk: Uint8Array): string[] {
    const lines: string[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#hold(chunk.subarray(start, end));
      lines.push(Buffer.concat(this.#pieces).toString().trim());
      this.#pieces = [];
      this.#bytes = 0;
      start = end + 1;
    }
    this.#hold(chunk.subarray(start));
    return lines.filter(Boolean);
  }

  #hold(piece: Uint8Array): void {
    this.#bytes += piece.length;
    if (this.#bytes > MOST_FRAME_BYTES) throw new Error(`wrote a line of over ${MOST_FRAME_MIB} MiB`);
    this.#pieces.push(piece);
  }
}
