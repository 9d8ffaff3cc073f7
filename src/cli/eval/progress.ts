import { duration, wholeSeconds } from "#text/figures.ts";
import { shown } from "#text/printable.ts";
import type { Row } from "./result.ts";
import { outcomeOf } from "./summary.ts";

export interface Display {
  write(text: string): void;
  /** The terminal's width. Absent for a log, which gets no bar. */
  columns?(): number;
  scripted: boolean;
}

const BAR = 24;
const CLEAR = "\r\x1b[K";

/** A line for each trial that ends and, on a terminal, a bar below them. */
export class Progress implements Disposable {
  readonly #began = performance.now();
  readonly #timer = setInterval(() => this.#draw(), 1000);
  #ended = 0;
  #passed = 0;

  /** `earlier` of the `total` were done before this start. */
  constructor(
    private readonly display: Display,
    private readonly total: number,
    private readonly earlier: number,
  ) {
    this.#draw();
  }

  add(row: Row): void {
    this.#ended++;
    if (row.outcome === "pass") this.#passed++;
    const { fixture, model, protocol, preset, seconds, detail } = row;
    const what = `${fixture} ${model} ${protocol} ${preset} ${duration(seconds * 1000)}${detail && `: ${detail}`}`;
    this.#clear();
    this.display.write(`[${this.earlier + this.#ended}/${this.total}] ${outcomeOf(row)} ${shown(what)}\n`);
    this.#draw();
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.#clear();
  }

  #clear(): void {
    if (this.display.columns) this.display.write(CLEAR);
  }

  #draw(): void {
    const { columns, write, scripted } = this.display;
    if (!columns) return;
    const done = this.earlier + this.#ended;
    const ms = performance.now() - this.#began;
    const bar = "#".repeat(Math.floor((BAR * done) / Math.max(this.total, 1))).padEnd(BAR, "-");
    const left = this.#ended > 0 ? `, about ${wholeSeconds((ms / this.#ended) * (this.total - done))} left` : "";
    const line = `${scripted ? "scripted " : ""}[${bar}] ${done}/${this.total}, ${this.#passed} passed, ${wholeSeconds(ms)}${left}`;
    // A line that wraps could not be drawn over.
    write(CLEAR + line.slice(0, columns() - 1));
  }
}
