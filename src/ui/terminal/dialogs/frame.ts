import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { shown } from "#text/printable.ts";
import type { Look, Paint, Words } from "../look.ts";

export type Hint = [key: string, does: Words];

/** The box around a dialog. Whatever it is given, each row comes out exactly as wide as the screen. */
export class Frame {
  /** The width inside the borders. */
  readonly inner: number;

  constructor(
    private readonly look: Look,
    width: number,
    private readonly edge: Paint = look.paint.accent,
  ) {
    this.inner = Math.max(1, width - 4);
  }

  top(title: string, aside = ""): string {
    const { glyph, paint } = this.look;
    return this.#rule(glyph.topLeft, glyph.topRight, title && paint.bold(title), aside);
  }

  row(text: string): string {
    const side = this.edge(this.look.glyph.bar);
    return `${side} ${truncateToWidth(text, this.inner, this.look.glyph.ellipsis, true)} ${side}`;
  }

  rows(texts: readonly string[]): string[] {
    return texts.map((text) => this.row(text));
  }

  divider(label = ""): string {
    const [left, right] = this.look.ascii ? ["+", "+"] : ["├", "┤"];
    return this.#rule(left, right, label, "");
  }

  /** The last hints are left out when there is no room for all. */
  bottom(hints: readonly Hint[], aside = ""): string {
    const { glyph, paint, say } = this.look;
    const parts = hints.map(([key, does]) => `${key} ${paint.muted(say(does))}`);
    const label = () => parts.join(paint.muted(` ${glyph.dot} `));
    while (parts.length > 1 && visibleWidth(label()) > this.#roomBeside(aside)) parts.pop();
    return this.#rule(glyph.bottomLeft, glyph.bottomRight, label(), aside);
  }

  /** Replaces the hints while the user's typing goes to the editor and not to the dialog. */
  divertedBottom(): string {
    const { glyph, paint, say } = this.look;
    const notice = say({
      en: "Your typing is kept for later. Pause, then answer.",
      zh: "输入的内容已保留。请稍停再作答。",
    });
    return this.#rule(glyph.bottomLeft, glyph.bottomRight, paint.warn(notice), "");
  }

  #roomBeside(aside: string): number {
    return Math.max(0, this.inner - 2 - (aside ? visibleWidth(aside) + 3 : 0));
  }

  #rule(left: string, right: string, label: string, aside: string): string {
    const { rule, ellipsis } = this.look.glyph;
    const start = label && ` ${truncateToWidth(label, this.#roomBeside(aside), ellipsis)} `;
    const end = aside && ` ${aside} `;
    const fill = rule.repeat(Math.max(0, this.inner - visibleWidth(start + end)));
    return this.edge(left + rule) + start + this.edge(fill) + end + this.edge(rule + right);
  }
}

export function scrollHint({ glyph }: Look): Hint {
  return [`${glyph.up}${glyph.down} PgUp PgDn`, { en: "scroll", zh: "滚动" }];
}

export const CANCEL: Hint = ["Esc", { en: "cancel", zh: "取消" }];

/** For a label, where the line breaks do not matter. */
export function oneLine(text: string): string {
  return shown(text.replace(/\r?\n\s*/g, " "));
}
