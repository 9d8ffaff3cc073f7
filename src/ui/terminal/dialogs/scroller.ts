import { matchesKey, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { shown } from "#text/printable.ts";
import type { Look, Paint } from "../look.ts";
import { stepOf } from "./keystroke.ts";

export interface Line {
  /** Raw text. Control characters are escaped when it is drawn. */
  text: string;
  paint?: Paint;
  /** A prefix for the first row. Wrapped rows are indented by its width. */
  gutter?: string;
  /** Prose breaks between words. */
  prose?: boolean;
}

interface Position {
  line: number;
  row: number;
}

export function proseLines(text: string, paint?: Paint): Line[] {
  return text.split(/\r?\n/).map((line) => ({ text: line, paint, prose: true }));
}

/** A window on a text. Only the lines that come into view are wrapped, so the length of the text costs nothing. */
export class Scroller {
  /** Lines shown after the text. They may differ from one frame to the next. */
  footnotes: readonly Line[] = [];
  #wrapped = new WeakMap<Line, string[]>();
  #top: Position = { line: 0, row: 0 };
  #width = 80;
  #height = 1;
  #below = 0;

  constructor(private readonly lines: readonly Line[]) {}

  get topLine(): number {
    return this.#top.line;
  }

  get page(): number {
    return Math.max(1, this.#height - 1);
  }

  get hasMore(): boolean {
    return this.#below > 0;
  }

  get scrolls(): boolean {
    return this.hasMore || this.#top.line > 0 || this.#top.row > 0;
  }

  view(width: number, height: number): string[] {
    if (width !== this.#width) this.#wrapped = new WeakMap();
    this.#width = width;
    this.#height = Math.max(1, height);
    this.#settle();
    return this.#visible();
  }

  /** How much was scrolled out of sight in the last frame. */
  scrollNote({ glyph, paint, say }: Look): string {
    const count = this.#below;
    const more = say({ en: `${count} more ${count === 1 ? "line" : "lines"}`, zh: `还有 ${count} 行` });
    if (this.hasMore) return paint.bold(paint.warn(`${glyph.down} ${more}`));
    return this.scrolls ? paint.muted(`${glyph.up} ${say({ en: "more above", zh: "上方还有内容" })}`) : "";
  }

  /** Says whether the key was one that scrolls. */
  key(data: string): boolean {
    const step = stepOf(data, this.page);
    if (step !== undefined) this.scroll(step);
    else if (matchesKey(data, "home")) this.goTo(0);
    else if (matchesKey(data, "end")) this.#top = { line: this.#last, row: Infinity };
    else return false;
    this.#settle();
    return true;
  }

  goTo(line: number): void {
    this.#top = { line, row: 0 };
  }

  scroll(rows: number): void {
    let { line, row } = this.#top;
    row += rows;
    while (row < 0 && line > 0) row += this.#rowsOf(--line).length;
    while (line < this.#last && row >= this.#rowsOf(line).length) row -= this.#rowsOf(line++).length;
    this.#top = { line, row: Math.max(0, row) };
  }

  get #last(): number {
    return Math.max(0, this.lines.length + this.footnotes.length - 1);
  }

  /** Keeps the window within the text, and full. */
  #settle(): void {
    const line = Math.min(this.#top.line, this.#last);
    this.#top = { line, row: Math.min(this.#top.row, this.#rowsOf(line).length - 1) };
    this.scroll(this.#visible().length - this.#height);
  }

  #visible(): string[] {
    const visible: string[] = [];
    let { line, row } = this.#top;
    let cut = 0;
    for (; line <= this.#last && visible.length < this.#height; line++, row = 0) {
      const rows = this.#rowsOf(line);
      const end = Math.min(rows.length, row + this.#height - visible.length);
      const { paint, gutter = "" } = this.#at(line);
      for (; row < end; row++) {
        const text = (row === 0 ? gutter : " ".repeat(visibleWidth(gutter))) + rows[row];
        visible.push(paint ? paint(text) : text);
      }
      cut = rows.length - end;
    }
    this.#below = cut + this.#last + 1 - line;
    return visible;
  }

  #at(index: number): Line {
    return this.lines[index] ?? this.footnotes[index - this.lines.length] ?? { text: "" };
  }

  #rowsOf(index: number): string[] {
    const line = this.#at(index);
    const width = Math.max(2, this.#width - visibleWidth(line.gutter ?? ""));
    const rows = this.#wrapped.get(line) ?? (line.prose ? wrapTextWithAnsi : hardWrap)(shown(line.text), width);
    this.#wrapped.set(line, rows);
    return rows;
  }
}

const GRAPHEMES = new Intl.Segmenter();

/** Breaks a line at the edge and drops nothing, since every space of a command counts. */
function hardWrap(line: string, width: number): string[] {
  if (/^[ -~]*$/.test(line)) return line.match(new RegExp(`.{1,${Math.max(1, width)}}`, "g")) ?? [""];
  const rows: string[] = [];
  let row = "";
  let used = 0;
  for (const { segment } of GRAPHEMES.segment(line)) {
    const cells = visibleWidth(segment);
    if (used + cells > width && row) {
      rows.push(row);
      row = "";
      used = 0;
    }
    row += segment;
    used += cells;
  }
  return [...rows, row];
}

/** The hunks of a patch, coloured. A changed line keeps its carriage return, which may be all that changed. */
export function patchLines({ paint }: Look, patch: string, syntax?: Paint): Line[] {
  if (!patch) return [];
  const changed = (sign: Paint, tint: Paint): Paint =>
    syntax ? (row) => tint(sign(row.slice(0, 1)) + syntax(row.slice(1))) : sign;
  const added = changed(paint.good, paint.added);
  const removed = changed(paint.bad, paint.removed);
  return patch
    .replace(/\n$/, "")
    .split("\n")
    .map((text): Line => {
      if (text.startsWith("+")) return { gutter: "+", text: text.slice(1), paint: added };
      if (text.startsWith("-")) return { gutter: "-", text: text.slice(1), paint: removed };
      if (text.startsWith(" ")) return { gutter: " ", text: text.slice(1).replace(/\r$/, ""), paint: syntax };
      return { text, paint: text.startsWith("@@") ? paint.muted : paint.bold };
    });
}
