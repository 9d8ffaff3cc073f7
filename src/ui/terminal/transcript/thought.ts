import type { StreamItem } from "#conversation/transcript/items.ts";
import { duration, wholeSeconds } from "#text/figures.ts";
import type { Look } from "../look.ts";
import { FoldingBlock } from "./block.ts";
import { dotted, oneLine, safe, spinner, wrap } from "./lines.ts";

/** A thought that came all at once has no time worth showing. */
const SHORTEST_TIMED_MS = 100;

/** The model's reasoning: one line with a timer, until it is unfolded. */
export class Thought extends FoldingBlock {
  /** Whole lines are wrapped once, so that a long open thought streams cheaply. */
  #wrapped = { width: 0, length: 0, lines: [] as string[] };

  constructor(
    look: Look,
    private readonly item: StreamItem,
  ) {
    super(look);
  }

  override repaint(): void {
    this.#wrapped.width = 0;
    super.repaint();
  }

  protected draw(width: number): string[] {
    if (!this.item.running && !this.item.text.trim()) return [];
    return this.open ? [this.#heading(), ...this.#body(width)] : [this.#heading()];
  }

  #heading(): string {
    const { paint, say } = this.look;
    const { began, ms = 0 } = this.item.clock;
    if (this.item.running) {
      const time = wholeSeconds(Date.now() - began);
      const title = paint.muted(say({ en: `Thinking ${time}`, zh: `思考中 ${time}` }));
      return `${spinner(this.look)} ${title}`;
    }
    const time = ms < SHORTEST_TIMED_MS ? "" : duration(ms);
    const title = say(time ? { en: `Thought for ${time}`, zh: `思考了 ${time}` } : { en: "Thought", zh: "思考" });
    const opening = !this.open && paint.muted(paint.italic(oneLine(this.item.text.trimStart())));
    return dotted(this.look, [paint.muted(`${this.foldMark} ${title}`), opening]);
  }

  #body(width: number): string[] {
    if (this.#wrapped.width !== width) this.#wrapped = { width, length: 0, lines: [] };
    const text = this.item.text.trim();
    const whole = text.lastIndexOf("\n") + 1;
    const { length, lines } = this.#wrapped;
    if (whole > length) {
      const added = this.#rows(text.slice(length, whole - 1), width);
      this.#wrapped = { width, length: whole, lines: lines.concat(added) };
    }
    return this.#wrapped.lines.concat(this.#rows(text.slice(whole), width));
  }

  #rows(text: string, width: number): string[] {
    return wrap(safe(text.replace(/\r$/, "")), width - 2, (line) => `  ${this.look.paint.muted(line)}`);
  }
}
