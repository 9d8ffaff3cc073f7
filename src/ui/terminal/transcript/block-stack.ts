import type { Block } from "./block.ts";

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
