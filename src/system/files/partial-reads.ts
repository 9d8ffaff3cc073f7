import { contentDigest } from "./digest.ts";

/** The excerpts that read_file gave of each file, by real path: written back as the whole file, one would lose the rest. */
export class PartialReads {
  readonly #reads = new Map<string, { text: string; given: Set<string> }>();

  note(path: string, text: string, given: string): void {
    const digest = contentDigest(text);
    const earlier = this.#reads.get(path);
    const reads = earlier?.text === digest ? earlier : { text: digest, given: new Set<string>() };
    reads.given.add(given === text ? digest : contentDigest(given));
    this.#reads.set(path, reads);
  }

  /** Whether `content` is an excerpt of a file that holds `text` and was never read whole. */
  isExcerpt(path: string, text: string, content: string): boolean {
    const reads = this.#reads.get(path);
    if (!reads || reads.given.has(reads.text)) return false;
    return reads.given.has(contentDigest(content)) && reads.text === contentDigest(text);
  }
}
