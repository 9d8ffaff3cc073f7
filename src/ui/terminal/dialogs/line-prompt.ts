import { matchesKey } from "@earendil-works/pi-tui";
import type { Look } from "../look.ts";
import type { Dialog } from "./dialog.ts";
import { CANCEL, Frame } from "./frame.ts";
import { isDismissal } from "./keystroke.ts";
import { proseLines, Scroller } from "./scroller.ts";
import { TextField } from "./text-field.ts";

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
        frame.bottom([["Enter", { en: "accept", zh: "确定" }], CANCEL], heading.whereabouts(look)),
      ];
    },
  };
}
