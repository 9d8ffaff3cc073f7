// Lines that are only ever added to. A page cannot append to a file without copying it, so they are kept in parts.
import { type BlobStore, readText } from "./blob-store.ts";

/** A part that has passed this length is not written again. */
const PART_LENGTH = 32 * 1024;

/** `folder/0.jsonl`, `folder/1.jsonl` and so on. Its owner makes one change at a time. */
export class ChunkedLog {
  readonly #blobs: BlobStore;
  readonly #folder: string;
  #part = 0;
  #text = "";

  constructor(blobs: BlobStore, folder: string) {
    this.#blobs = blobs;
    this.#folder = folder;
  }

  /** The whole log. Call it before adding to a log that may already exist. */
  async read(): Promise<string> {
    const parts = await this.#parts();
    const texts = await Promise.all(parts.map((part) => readText(this.#blobs, this.#pathOf(part))));
    this.#part = parts.at(-1) ?? 0;
    this.#text = texts.at(-1) ?? "";
    return texts.join("");
  }

  async *partsFromLast(): AsyncGenerator<string> {
    for (const part of (await this.#parts()).reverse()) yield readText(this.#blobs, this.#pathOf(part));
  }

  /** Writes all of the lines, or none. */
  async add(lines: readonly string[]): Promise<void> {
    const isFull = this.#text.length > PART_LENGTH;
    await this.#write(isFull ? this.#part + 1 : this.#part, `${isFull ? "" : this.#text}${lines.join("\n")}\n`);
  }

  /** Puts `line` in place of all the others. If that is cut short, some of them still stand before it. */
  async replace(line: string): Promise<void> {
    const earlier = await this.#parts();
    await this.#write((earlier.at(-1) ?? -1) + 1, `${line}\n`);
    for (const part of earlier) await this.#blobs.remove(this.#pathOf(part));
  }

  async #write(part: number, text: string): Promise<void> {
    await this.#blobs.write(this.#pathOf(part), text);
    this.#part = part;
    this.#text = text;
  }

  async #parts(): Promise<number[]> {
    const names = await this.#blobs.list(this.#folder);
    return names
      .flatMap((name) => /^(\d+)\.jsonl$/.exec(name)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => a - b);
  }

  #pathOf(part: number): string {
    return `${this.#folder}/${part}.jsonl`;
  }
}
