/** The selected row of a list, and the part of the list around it that is in sight. */
export class ListWindow {
  selected = 0;
  #first = 0;
  #size = 0;

  get size(): number {
    return this.#size;
  }

  move(step: number, count: number): void {
    this.selected = Math.max(0, Math.min(count - 1, this.selected + step));
  }

  view<Item>(items: readonly Item[], height: number, draw: (item: Item, selected: boolean) => string): string[] {
    this.#size = Math.min(items.length, Math.max(1, height));
    const nearest = Math.min(this.selected, Math.max(this.#first, this.selected - this.#size + 1));
    this.#first = Math.max(0, Math.min(nearest, items.length - this.#size));
    return items
      .slice(this.#first, this.#first + this.#size)
      .map((item, row) => draw(item, this.#first + row === this.selected));
  }

  /** Selects what was drawn in a row of the last view, and says whether there was anything. */
  click(row: number): boolean {
    if (row < 0 || row >= this.#size) return false;
    this.selected = this.#first + row;
    return true;
  }
}
