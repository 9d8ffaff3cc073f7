import type { Look } from "../look.ts";
import { cut } from "./lines.ts";

const MARGIN = " ";

/** One thing in the transcript. It is drawn again only when it has changed, or the width has. */
export abstract class Block {
  #lines: readonly string[] = [];
  #width = 0;
  #changed = true;

  constructor(protected readonly look: Look) {}

  protected abstract draw(width: number): readonly string[];

  changed(): void {
    this.#changed = true;
  }

  /** Call it when the colours have changed. */
  repaint(): void {
    this.changed();
  }

  isDrawn(width: number): boolean {
    return !this.#changed && this.#width === width;
  }

  /** With a blank line below, unless there is nothing to show. */
  lines(width: number): readonly string[] {
    if (this.isDrawn(width)) return this.#lines;
    const drawn = this.draw(Math.max(1, width - 2 * MARGIN.length));
    const fitted = drawn.map((line) => cut(this.look, MARGIN + line, width));
    this.#lines = fitted.length > 0 ? [...fitted, ""] : fitted;
    this.#width = width;
    this.#changed = false;
    return this.#lines;
  }

  /** Holds the block's place until there is time to draw it: its old lines if they fit, or else as many blank ones. */
  placeholder(width: number): readonly string[] {
    if (this.#width > width) {
      this.#lines = this.#lines.map(() => "");
      this.#width = 0;
    }
    return this.#lines;
  }
}

export abstract class FoldingBlock extends Block {
  #open = false;

  get open(): boolean {
    return this.#open;
  }

  setOpen(open: boolean): void {
    if (open !== this.#open) this.changed();
    this.#open = open;
  }

  protected get foldMark(): string {
    return this.#open ? this.look.glyph.unfolded : this.look.glyph.folded;
  }
}

/** A block that a function draws, with no state of its own. */
export class SimpleBlock extends Block {
  constructor(
    look: Look,
    protected readonly draw: (width: number) => readonly string[],
  ) {
    super(look);
  }
}
