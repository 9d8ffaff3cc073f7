// The output of a program's commands, as front ends get it. They give it to the next command that ends.

interface Stream {
  write(text: string): void;
  end(): void;
}

/** Passes on the output of a command that runs alone. That of commands side by side waits for each one's end. */
export class LiveOutput {
  /** What each running command has printed that is not yet passed on. A call is known by its arguments' object. */
  readonly #held = new Map<unknown, string>();

  constructor(private readonly stream: Stream) {}

  begin(call: unknown): void {
    this.#held.set(call, "");
  }

  write(call: unknown, text: string): void {
    const held = this.#held.get(call);
    if (held === undefined) this.stream.write(text);
    else if (this.#held.size > 1) this.#held.set(call, held + text);
    else {
      this.#held.set(call, "");
      this.stream.write(held + text);
    }
  }

  /** Just before the call is reported. */
  end(call: unknown): void {
    const held = this.#held.get(call);
    this.#held.delete(call);
    if (held) this.stream.write(held);
    this.stream.end();
  }
}
