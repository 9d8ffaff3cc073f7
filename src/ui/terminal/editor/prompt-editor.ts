// The library's editor, with labels in its borders, and hooks for keys and pastes.

import {
  CURSOR_MARKER,
  Editor,
  getKeybindings,
  matchesKey,
  type TUI,
  type TuiMouseEvent,
  type TuiMouseEventResult,
  truncateToWidth,
  visibleWidth,
} from "@earendil-works/pi-tui";
import { printable } from "#text/printable.ts";
import { asPaste, pastedText } from "../dialogs/keystroke.ts";
import type { Look } from "../look.ts";
import type { Completion } from "./completion.ts";

const ESCAPE = "\x1b";
const PLACEHOLDER = { en: "Write a message", zh: "输入消息" };

export interface Borders {
  top(): string;
  bottom(): string;
}

export class PromptEditor extends Editor {
  /** Shown in the bottom border until the next key. */
  hint = "";
  /** The first line just before the last key, with long pastes still shown as markers. */
  firstLine = "";
  borders: Borders = { top: () => "", bottom: () => "" };
  /** Each returns true when it has handled the input. */
  takeKey = (_input: string) => false;
  takePaste = (_text: string) => false;
  /** The last key moved the selection in the completion menu. */
  #browsing = false;

  constructor(
    tui: TUI,
    private readonly look: Look,
    private readonly completion: Completion,
  ) {
    const { accent, muted, border } = look.paint;
    const pointed = (text: string) => accent(text.replace("→", look.glyph.pointer));
    const selectList = {
      selectedPrefix: pointed,
      selectedText: pointed,
      description: muted,
      scrollInfo: muted,
      noMatch: muted,
    };
    super(tui, { borderColor: border, selectList }, { paddingX: 1, autocompleteMaxVisible: 7 });
    this.setAutocompleteProvider(completion);
  }

  /** Whether completion has a use for this key, which then does nothing else. */
  needs(input: string): boolean {
    const menuKeys = ["escape", "tab", "pageUp", "pageDown"] as const;
    if (this.isShowingAutocomplete()) return menuKeys.some((key) => matchesKey(input, key));
    return matchesKey(input, "tab") && this.#canComplete();
  }

  override handleInput(input: string): void {
    this.hint = "";
    this.firstLine = this.getLines()[0] ?? "";
    const text = pastedText(input);
    if (text !== undefined) {
      if (!this.takePaste(text)) this.paste(text);
    } else if (!this.takeKey(input)) {
      this.#closeStaleMenu(input);
      super.handleInput(input);
      // The library leaves its menu open when a word or a line is deleted.
      if (this.isShowingAutocomplete() && !this.#canComplete()) super.handleInput(ESCAPE);
    }
  }

  /** A long text is folded to a marker. */
  paste(text: string): void {
    super.handleInput(asPaste(intoEditor(text)));
  }

  override render(width: number): string[] {
    const lines = super.render(width);
    if (this.getText()) return lines;
    const { paint, say, glyph } = this.look;
    const placeholder = truncateToWidth(say(PLACEHOLDER), Math.max(0, width - 2), glyph.ellipsis);
    return lines.with(1, ` ${this.focused ? CURSOR_MARKER : ""}${paint.muted(placeholder)}`);
  }

  override handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    // A click would take the keyboard from the dialog that has it.
    if (!this.focused) return undefined;
    return super.handleMouse(event);
  }

  protected override renderTopBorder(width: number, hidden: number): string {
    return this.#border(width, this.borders.top(), hidden > 0 ? `${this.look.glyph.up} ${hidden}` : "");
  }

  protected override renderBottomBorder(width: number, hidden: number): string {
    const label = this.hint ? this.look.paint.warn(this.hint) : this.borders.bottom();
    return this.#border(width, label, hidden > 0 ? `${this.look.glyph.down} ${hidden}` : "");
  }

  #canComplete(): boolean {
    const { line, col } = this.getCursor();
    return this.completion.applies(this.getLines(), line, col);
  }

  /**
   * Fast typing outruns the menu, whose choice would then replace what was typed. And Enter on `/re` must not run
   * whichever command happens to be listed first.
   */
  #closeStaleMenu(input: string): void {
    const enters = getKeybindings().matches(input, "tui.select.confirm");
    const stale = this.completion.offeredFor !== this.getText();
    const unchosen = enters && !this.#browsing && /^\/[\w:.-]+$/.test(this.getText());
    this.#browsing = matchesKey(input, "up") || matchesKey(input, "down");
    if (!this.isShowingAutocomplete()) return;
    if (unchosen || (stale && (enters || matchesKey(input, "tab")))) super.handleInput(ESCAPE);
  }

  #border(width: number, label: string, more: string): string {
    const { paint, glyph } = this.look;
    const rule = (columns: number) => paint.border(glyph.rule.repeat(Math.max(0, columns)));
    const right = more && ` ${paint.muted(more)} ${rule(2)}`;
    const room = Math.max(0, width - visibleWidth(right) - 5);
    const left = label && `${rule(2)} ${truncateToWidth(label, room, glyph.ellipsis)} `;
    return left + rule(width - visibleWidth(left + right)) + right;
  }
}

/** The library's editor turns a tab into spaces, which would spoil a pasted Makefile. */
const TAB = "⇥";

export function intoEditor(text: string): string {
  return printable(text.replace(/\r\n?/g, "\n")).replaceAll("\t", TAB);
}

export function outOfEditor(text: string): string {
  return text.replaceAll(TAB, "\t");
}
