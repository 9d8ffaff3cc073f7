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

/** More than a screen holds, so that a view of the end never meets a placeholder. */
const LINES_AT_ONCE = 250;
const SLICE_MS = 4;

interface Placed {
  block: Block;
  lines: readonly string[];
  row: number;
}

/**
 * Blocks, one below the other. A frame draws only the newest of those that need it. After a resize, or when a long
 * session opens, the older ones are drawn in short slices between frames.
 */
export class BlockStack {
  blocks: readonly Block[] = [];
  readonly #placed: Placed[] = [];
  #lines: readonly string[] = [];
  #width = 0;
  #catchingUp: Timer | undefined;

  constructor(private readonly requestRender: () => void) {}

  blockAt(row: number): Block | undefined {
    // A block's last line is the gap below it.
    return this.#placed.find((placed) => row >= placed.row && row < placed.row + placed.lines.length - 1)?.block;
  }

  render(width: number): readonly string[] {
    this.#width = width;
    if (!this.#drawNewest((lines) => lines >= LINES_AT_ONCE)) this.#catchUpSoon();
    this.#place();
    return this.#lines;
  }

  /** True when no block is left to draw. */
  #drawNewest(enough: (linesPassed: number) => boolean): boolean {
    let linesPassed = 0;
    let drawnAny = false;
    for (let index = this.blocks.length - 1; index >= 0; index--) {
      const block = this.blocks[index];
      if (!block) continue;
      if (!block.isDrawn(this.#width)) {
        const mayWait = drawnAny || this.#catchingUp !== undefined;
        if (mayWait && enough(linesPassed)) return false;
        drawnAny = true;
      }
      linesPassed += block.lines(this.#width).length;
    }
    return true;
  }

  #catchUpSoon(): void {
    this.#catchingUp ??= setTimeout(() => {
      this.#catchingUp = undefined;
      const end = performance.now() + SLICE_MS;
      if (this.#drawNewest(() => performance.now() > end)) this.requestRender();
      else this.#catchUpSoon();
    }, 1).unref();
  }

  /** Keeps the lines above the first block that differs from the last frame. */
  #place(): void {
    const differs = this.blocks.findIndex(
      (block, index) => block.placeholder(this.#width) !== this.#placed[index]?.lines,
    );
    const kept = differs < 0 ? this.blocks.length : differs;
    if (differs < 0 && kept === this.#placed.length) return;
    const all = this.#lines.slice(0, this.#placed[kept]?.row);
    this.#placed.length = kept;
    for (const block of this.blocks.slice(kept)) {
      const lines = block.placeholder(this.#width);
      this.#placed.push({ block, lines, row: all.length });
      for (const line of lines) all.push(line);
    }
    this.#lines = all;
  }
}
