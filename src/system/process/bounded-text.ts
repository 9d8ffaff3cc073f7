/** Collects a stream's text in bounded memory: all of it, or its start and its end. */
export class BoundedText {
  readonly #half: number;
  #head = "";
  #tail: string[] = [];
  #tailLength = 0;
  #dropped = 0;

  constructor(mostCharacters: number) {
    this.#half = Math.ceil(mostCharacters / 2);
  }

  add(text: string): void {
    const room = this.#half - this.#head.length;
    this.#head += text.slice(0, room);
    if (text.length <= room) return;
    this.#tail.push(text.slice(room));
    this.#tailLength += text.length - room;
    // Trimming only at twice the size keeps the cost of copying linear.
    if (this.#tailLength > 2 * this.#half) this.#trim();
  }

  /** Whether the middle is left out. */
  get truncated(): boolean {
    return this.#dropped > 0 || this.#tailLength > this.#half;
  }

  toString(): string {
    this.#trim();
    const tail = this.#tail.join("");
    if (this.#dropped === 0) return this.#head + tail;
    return `${this.#head}\n[… ${this.#dropped} characters of output dropped …]\n${tail}`.toWellFormed();
  }

  #trim(): void {
    const excess = this.#tailLength - this.#half;
    if (excess <= 0) return;
    this.#tail = [this.#tail.join("").slice(excess)];
    this.#tailLength = this.#half;
    this.#dropped += excess;
  }
}
