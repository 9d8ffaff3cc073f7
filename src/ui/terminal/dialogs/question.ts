import { matchesKey, type TuiMouseEvent, visibleWidth } from "@earendil-works/pi-tui";
import type { Look } from "../look.ts";
import type { Dialog } from "./dialog-queue.ts";
import { Frame, type Hint, oneLine } from "./frame.ts";
import { isDismissal, stepOf } from "./keystroke.ts";
import { ListWindow } from "./list-window.ts";
import { proseLines, Scroller } from "./scroller.ts";
import { TextField } from "./text-field.ts";

/** `ask_user`: one of the options, by arrow, number or click, or whatever the user writes. */
export class Question implements Dialog {
  readonly #labels: string[];
  readonly #text: Scroller;
  readonly #field: TextField;
  readonly #window = new ListWindow();
  #listTop = 0;

  constructor(
    private readonly look: Look,
    question: string,
    private readonly options: readonly string[],
    private readonly done: (answer: string | undefined) => void,
  ) {
    this.#labels = options.map((option, index) => `${index + 1}. ${oneLine(option)}`);
    this.#text = new Scroller(proseLines(question, look.paint.bold));
    const placeholder = options.length
      ? { en: "Or write your own answer", zh: "或输入你自己的回答" }
      : { en: "Your answer", zh: "你的回答" };
    this.#field = new TextField(look, { placeholder: look.say(placeholder) });
  }

  key(data: string): void {
    const step = stepOf(data, this.#text.page);
    if (isDismissal(data)) this.done(undefined);
    else if (matchesKey(data, "enter")) this.#answer(this.options[this.#chosen] ?? this.#field.text);
    else if (step === undefined) this.#field.key(data);
    else if (matchesKey(data, "pageUp") || matchesKey(data, "pageDown") || !this.options.length) this.#text.key(data);
    else this.#window.move(step, this.options.length);
  }

  /** A click only selects, since it may have been aimed at what was there a moment ago. */
  mouse({ wheelDelta, y }: TuiMouseEvent): void {
    if (wheelDelta) this.#text.scroll(wheelDelta);
    else this.#window.click(y - this.#listTop);
  }

  render(width: number, height: number, diverted: boolean): string[] {
    const { glyph, paint, say } = this.look;
    const frame = new Frame(this.look, width, paint.warn);
    const chosen = this.#chosen;
    if (this.options[chosen] !== undefined) this.#window.selected = chosen;
    const options = this.#window.view(this.#labels, Math.floor((height - 3) / 2), (label, selected) =>
      selected && chosen === this.#window.selected
        ? paint.inverse(paint.accent(`${glyph.folded} ${label} `))
        : `  ${label}`,
    );
    const cutShort = this.#labels.filter((label) => visibleWidth(label) > frame.inner - 3);
    this.#text.footnotes = cutShort.map((text) => ({ text, prose: true, paint: paint.muted }));
    const text = this.#text.view(frame.inner, height - 3 - options.length);
    this.#listTop = 1 + text.length;
    const hints: Hint[] = [
      ["Enter", { en: "answer", zh: "回答" }],
      ["Esc", { en: "skip", zh: "跳过" }],
    ];
    if (this.#text.scrolls) hints.push(["PgUp PgDn", { en: "scroll", zh: "滚动" }]);
    if (options.length > 0) hints.push([glyph.up + glyph.down, { en: "move", zh: "移动" }]);
    const place = options.length < this.options.length ? `${this.#window.selected + 1}/${this.options.length}` : "";
    return [
      frame.top(say({ en: "A question for you", zh: "有个问题要问你" }), place),
      ...frame.rows([...text, ...options, this.#field.render(frame.inner)]),
      diverted ? frame.divertedBottom() : frame.bottom(hints, this.#text.scrollNote(this.look)),
    ];
  }

  /** The index of the option that Enter would choose. It is out of range when the typed text is the answer. */
  get #chosen(): number {
    const { text } = this.#field;
    if (!text) return this.#window.selected;
    if (this.options.includes(text)) return this.options.indexOf(text);
    return /^\d+$/.test(text) ? Number(text) - 1 : -1;
  }

  #answer(answer: string): void {
    if (answer) this.done(answer);
  }
}
