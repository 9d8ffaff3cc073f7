/** Finds which of many items have a text that occurs in a path, at a cost that does not grow with their number. */
export class TextIndex {
  readonly #items = new Map<string, number[]>();
  readonly #lengths = new Set<number>();

  /** An item is known by its position in `texts`. The case of ASCII letters is ignored. */
  constructor(texts: readonly (readonly string[] | undefined)[]) {
    for (const [item, own] of texts.entries()) {
      for (const text of (own ?? []).map(lowered)) {
        const items = this.#items.get(text) ?? [];
        items.push(item);
        this.#items.set(text, items);
        this.#lengths.add(text.length);
      }
    }
  }

  /** No text spans a slash. An item may be given more than once. */
  foundIn(path: string): number[] {
    const found: number[][] = [];
    for (const name of lowered(path).split("/")) {
      for (const length of this.#lengths) {
        for (let at = 0; at + length <= name.length; at++) {
          const items = this.#items.get(name.slice(at, at + length));
          if (items) found.push(items);
        }
      }
    }
    return found.flat();
  }
}

function lowered(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
