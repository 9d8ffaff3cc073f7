import { fuzzyFilter, matchesKey, type TuiMouseEvent, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import type { Look } from "../look.ts";
import type { Dialog } from "./dialog-queue.ts";
import { CANCEL, Frame, type Hint, oneLine } from "./frame.ts";
import { isDismissal, stepOf } from "./keystroke.ts";
import { ListWindow } from "./list-window.ts";
import { TextField } from "./text-field.ts";

const ROWS_ABOVE_LIST = 2;
const MOST_ROWS = 20;

export interface Choice<Value> {
  value: Value;
  label: string;
  /** Shown beside the label, and searched with it. */
  detail?: string;
  current?: boolean;
}

/** A choice whose value is made only if it is taken. */
type Row<Value> = Omit<Choice<Value>, "value"> & { take(): Value };

interface PickerOptions<Value> {
  title: string;
  choices: readonly Choice<Value>[];
  other?(text: string): Value;
  done(value: Value | undefined): void;
}

export class Picker<Value> implements Dialog {
  /** Shown in the bottom border while more choices load, or when that failed. */
  status = "";
  readonly #filter: TextField;
  readonly #window = new ListWindow();
  #all: Row<Value>[] = [];
  #matches: Row<Value>[] = [];
  #labelWidth = 0;

  constructor(
    private readonly look: Look,
    private readonly options: PickerOptions<Value>,
  ) {
    const placeholder = options.other
      ? { en: "Type to filter, or to enter your own", zh: "输入以筛选，或直接填写" }
      : { en: "Type to filter", zh: "输入以筛选" };
    this.#filter = new TextField(look, { placeholder: look.say(placeholder) });
    this.add(options.choices);
  }

  /** Leaves out what is listed already, and keeps the selection where it is. */
  add(choices: readonly Choice<Value>[]): void {
    const listed = new Set(this.#all.map(({ label }) => label));
    const rows = choices.map(rowOf).filter(({ label }) => !listed.has(label));
    const selected = this.#matches[this.#window.selected] ?? rows.find(({ current }) => current);
    this.#all = [...this.#all, ...rows];
    this.#labelWidth = rows.reduce((most, { label }) => Math.max(most, visibleWidth(label)), this.#labelWidth);
    this.#match();
    this.#window.selected = selected ? Math.max(0, this.#matches.indexOf(selected)) : 0;
  }

  key(data: string): void {
    const step = stepOf(data, this.#window.size);
    if (isDismissal(data)) this.options.done(undefined);
    else if (matchesKey(data, "enter")) this.#take();
    else if (step !== undefined) this.#window.move(step, this.#matches.length);
    else this.#type(data);
  }

  mouse({ wheelDelta, y }: TuiMouseEvent): void {
    if (wheelDelta) this.#window.move(wheelDelta, this.#matches.length);
    else if (this.#window.click(y - ROWS_ABOVE_LIST)) this.#take();
  }

  render(width: number, height: number): string[] {
    const { glyph, paint, say } = this.look;
    const frame = new Frame(this.look, width);
    // The height does not follow the filter, or the field would jump about under the user's eyes.
    const room = Math.max(1, Math.min(height - 3, MOST_ROWS, this.#all.length + (this.options.other ? 1 : 0)));
    const rows = this.#window.view(this.#matches, room, (row, selected) => this.#draw(row, selected, frame.inner));
    if (rows.length === 0) rows.push(paint.muted(`  ${say({ en: "Nothing to choose", zh: "没有可选项" })}`));
    while (rows.length < room) rows.push("");
    const place = this.#matches.length > room ? `${this.#window.selected + 1}/${this.#matches.length}` : "";
    const hints: Hint[] = [
      ["Enter", { en: "choose", zh: "选择" }],
      CANCEL,
      [glyph.up + glyph.down, { en: "move", zh: "移动" }],
    ];
    return [
      frame.top(oneLine(this.options.title), place && paint.muted(place)),
      ...frame.rows([this.#filter.render(frame.inner), ...rows]),
      frame.bottom(hints, truncateToWidth(this.status, Math.floor(frame.inner * 0.6), glyph.ellipsis)),
    ];
  }

  #draw({ label, detail, current }: Row<Value>, selected: boolean, width: number): string {
    const { glyph, paint } = this.look;
    const column = Math.min(Math.max(this.#labelWidth, visibleWidth(label)), Math.floor(width * 0.6));
    const name = detail ? truncateToWidth(label, column, glyph.ellipsis, true) : label;
    const mark = current ? glyph.active : " ";
    const text = `${selected && !current ? glyph.folded : mark} ${name}`;
    return `${selected ? paint.inverse(paint.accent(`${text} `)) : `${text} `} ${paint.muted(detail ?? "")}`;
  }

  #type(data: string): void {
    const before = this.#filter.text;
    this.#filter.key(data);
    if (this.#filter.text === before) return;
    this.#match();
    this.#window.selected = 0;
  }

  #match(): void {
    const { text } = this.#filter;
    const { other } = this.options;
    const named = fuzzyFilter(this.#all, text, ({ label }) => label);
    const described = fuzzyFilter(this.#all, text, ({ label, detail = "" }) => `${label} ${detail}`);
    const exact = this.#all.filter(({ label }) => label === text);
    this.#matches = [...new Set([...exact, ...named, ...described])];
    if (!other || !text || exact.length > 0) return;
    const detail = this.look.say({ en: "use as typed", zh: "使用输入的内容" });
    this.#matches.push({ label: text, detail, take: () => other(text) });
  }

  #take(): void {
    const row = this.#matches[this.#window.selected];
    if (row) this.options.done(row.take());
  }
}

function rowOf<Value>({ value, label, detail, current }: Choice<Value>): Row<Value> {
  return { label: oneLine(label), detail: detail && oneLine(detail), current, take: () => value };
}
