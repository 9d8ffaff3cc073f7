import { matchesKey } from "@earendil-works/pi-tui";
import type { Look } from "../look.ts";
import type { Dialog } from "./dialog.ts";
import { Frame, type Hint, scrollHint } from "./frame.ts";
import { isDismissal, typedText } from "./keystroke.ts";
import { type Line, proseLines, Scroller } from "./scroller.ts";
import { oneLine } from "./shown-text.ts";

const CLOSE: Hint = ["Esc", { en: "close", zh: "关闭" }];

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
        frame.bottom(text.scrolls ? [CLOSE, scrollHint(look)] : [CLOSE], text.whereabouts(look)),
      ];
    },
  };
}
