// The simple dialogs, each around one scrolling text: a confirmation, a line prompt and a pager.

import { matchesKey } from "@earendil-works/pi-tui";
import type { Look } from "../look.ts";
import type { Dialog } from "./dialog-queue.ts";
import { CANCEL, Frame, type Hint, oneLine, scrollHint } from "./frame.ts";
import { isDismissal, typedText } from "./keystroke.ts";
import { type Line, proseLines, Scroller } from "./scroller.ts";
import { TextField } from "./text-field.ts";

/** Enter does nothing here, so that a double press of the Enter that opened it confirms nothing. */
export function confirmation(look: Look, question: string, done: (agreed: boolean) => void): Dialog {
  const text = new Scroller(proseLines(question, look.paint.bold));
  return {
    letters: "yn",
    key(data) {
      const letter = typedText(data)?.toLowerCase();
      if (letter === "y") done(true);
      else if (letter === "n" || isDismissal(data)) done(false);
      else text.key(data);
    },
    mouse: ({ wheelDelta = 0 }) => text.scroll(wheelDelta),
    render(width, height) {
      const frame = new Frame(look, width, look.paint.warn);
      return [
        frame.top(""),
        ...frame.rows(text.view(frame.inner, height - 2)),
        frame.bottom([["y", { en: "yes", zh: "是" }], ["n", { en: "no", zh: "否" }], CANCEL], text.scrollNote(look)),
      ];
    },
  };
}

export function linePrompt(
  look: Look,
  title: string,
  options: { initial?: string; secret?: boolean },
  done: (text: string | undefined) => void,
): Dialog {
  const heading = new Scroller(proseLines(title, look.paint.bold));
  const field = new TextField(look, options);
  return {
    key(data) {
      if (isDismissal(data)) done(undefined);
      else if (matchesKey(data, "enter")) done(field.text);
      else if (!(heading.scrolls && heading.key(data))) field.key(data);
    },
    render(width, height) {
      const frame = new Frame(look, width);
      return [
        frame.top(""),
        ...frame.rows([...heading.view(frame.inner, height - 3), field.render(frame.inner)]),
        frame.bottom([["Enter", { en: "accept", zh: "确定" }], CANCEL], heading.scrollNote(look)),
      ];
    },
  };
}

export const CLOSE: Hint = ["Esc", { en: "close", zh: "关闭" }];

/** An indent, or the first column of a table. Plain ASCII only, since a gutter is drawn as it is. */
const LEAD = /^[ -~]{0,26} {2}(?=\S)/;

/** A wrapped line goes on under its own indent or table column. */
export function pageLines(text: string): Line[] {
  return proseLines(text.trimEnd()).map((line) => {
    const gutter = LEAD.exec(line.text)?.[0] ?? "";
    return { ...line, gutter, text: line.text.slice(gutter.length) };
  });
}

export function pager(look: Look, title: string, lines: readonly Line[], done: () => void): Dialog {
  const text = new Scroller(lines);
  return {
    letters: "q ",
    key(data) {
      if (isDismissal(data) || matchesKey(data, "enter") || typedText(data) === "q") done();
      else if (typedText(data) === " ") text.scroll(text.page);
      else text.key(data);
    },
    mouse: ({ wheelDelta = 0 }) => text.scroll(wheelDelta),
    render(width, height) {
      const frame = new Frame(look, width);
      return [
        frame.top(oneLine(title)),
        ...frame.rows(text.view(frame.inner, height - 2)),
        frame.bottom(text.scrolls ? [CLOSE, scrollHint(look)] : [CLOSE], text.scrollNote(look)),
      ];
    },
  };
}
