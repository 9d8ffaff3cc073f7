import type { Look } from "../look.ts";
import type { Dialog } from "./dialog.ts";
import { CANCEL, Frame } from "./frame.ts";
import { isDismissal, typedText } from "./keystroke.ts";
import { proseLines, Scroller } from "./scroller.ts";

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
        frame.bottom([["y", { en: "yes", zh: "是" }], ["n", { en: "no", zh: "否" }], CANCEL], text.whereabouts(look)),
      ];
    },
  };
}
