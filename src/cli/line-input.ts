import { createInterface, type Interface } from "node:readline";
import { Writable } from "node:stream";
import { EXIT, stdout } from "./process.ts";

const PASTE_GAP_MS = 15;

/** Reads lines from a terminal of any kind, or from a pipe. Each read resolves to undefined once input has ended. */
export class LineInput {
  readonly isTerminal = Boolean(process.stdin.isTTY);
  onInterrupt: () => void = () => process.exit(EXIT.interrupted);
  /** Is offered each line that is typed at a terminal while none is awaited. True when it has used the line. */
  onTypedAhead: (line: string) => boolean = () => false;
  readonly #reader: Interface;
  readonly #typedAhead: string[] = [];
  #waiting: ((line: string | undefined) => void) | undefined;
  #burst: string[] = [];
  #burstTimer: ReturnType<typeof setTimeout> | undefined;
  #ended = false;
  #masked = false;

  constructor() {
    const output = new Writable({
      write: (chunk: Buffer, _encoding, done) => {
        if (!this.#masked) stdout(chunk.toString());
        done();
      },
    });
    Object.defineProperty(output, "columns", { get: () => process.stdout.columns });
    // On a terminal, readline does the echoing. With TERM=dumb it does so without cursor movement.
    this.#reader = createInterface({ input: process.stdin, output, terminal: this.isTerminal, prompt: "" });
    this.#reader.on("line", (line) => (this.isTerminal ? this.#gather(line) : this.#deliver(line)));
    this.#reader.on("SIGINT", () => this.onInterrupt());
    process.on("SIGINT", () => this.onInterrupt());
    this.#reader.on("close", () => {
      this.#release();
      this.#ended = true;
      this.#waiting?.(undefined);
    });
    process.on("exit", () => this.#reader.close());
  }

  /** The next line, which may have been typed while the agent worked. */
  async next(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
    const early = this.#typedAhead.shift();
    if (early === undefined) return this.#read(prompt, signal);
    stdout(this.#masked ? "" : `${prompt}${early}\n`);
    return early;
  }

  /** An answer to a question. At a terminal, nothing typed before the question was shown counts as one. */
  async answer(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
    if (!this.isTerminal) return this.next(prompt, signal);
    this.discardDraft();
    this.#release();
    return this.#read(prompt, signal);
  }

  async confirm(question: string): Promise<boolean> {
    return /^\s*y(es)?\s*$/i.test((await this.answer(`${question} y or n: `)) ?? "");
  }

  /** Never shown, and never kept for the arrow keys. */
  async secret(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
    stdout(prompt);
    this.#masked = true;
    try {
      return await this.next("", signal);
    } finally {
      this.#masked = false;
      if ("history" in this.#reader && Array.isArray(this.#reader.history)) this.#reader.history.length = 0;
      stdout("\n");
    }
  }

  /** True when there was something to discard. */
  discardDraft(): boolean {
    if (!this.isTerminal || this.#ended || !this.#reader.line) return false;
    this.#burst = [];
    Object.assign(this.#reader, { line: "", cursor: 0 });
    stdout("\n");
    return true;
  }

  showPrompt(): void {
    this.#reader.prompt();
  }

  /** Lines that come faster than anyone types were pasted, and are one message. */
  #gather(line: string): void {
    this.#burst.push(line);
    clearTimeout(this.#burstTimer);
    this.#burstTimer = setTimeout(() => this.#release(), PASTE_GAP_MS);
  }

  #release(): void {
    // A paste that ends in mid-line is delivered once the user presses Enter.
    if (this.#burst.length === 0 || this.#reader.line) return;
    this.#deliver(this.#burst.splice(0).join("\n"));
  }

  #deliver(text: string): void {
    if (this.#waiting) this.#waiting(text);
    else if (!this.isTerminal || !this.onTypedAhead(text)) this.#typedAhead.push(text);
  }

  #read(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
    signal?.throwIfAborted();
    if (this.#ended) return Promise.resolve(undefined);
    const { promise, resolve, reject } = Promise.withResolvers<string | undefined>();
    const abort = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    this.#waiting = (line) => {
      this.#waiting = undefined;
      // A pipe echoes nothing, and neither does Ctrl+D.
      if (!this.#masked && (!this.isTerminal || line === undefined)) stdout(`${line ?? ""}\n`);
      resolve(line);
    };
    this.#reader.setPrompt(prompt);
    this.#reader.prompt(true);
    return promise.finally(() => {
      this.#waiting = undefined;
      this.#reader.setPrompt("");
      signal?.removeEventListener("abort", abort);
    });
  }
}
