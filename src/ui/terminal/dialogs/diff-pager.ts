import { matchesKey } from "@earendil-works/pi-tui";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { Look } from "../look.ts";
import type { Highlighter } from "../transcript/highlighter.ts";
import { ChangesSubject } from "./approval-subject.ts";
import type { Dialog } from "./dialog-queue.ts";
import { Frame, oneLine, scrollHint } from "./frame.ts";
import { isDismissal, typedText } from "./keystroke.ts";
import { CLOSE } from "./text-dialogs.ts";

const PAGE_DOWN = "\x1b[6~";

/** Changes to read, laid out as those that are up for approval: the files above, and one diff below. */
export function diffPager(
  look: Look,
  title: string,
  diffs: readonly FileDiff[],
  highlighter: Highlighter,
  done: () => void,
): Dialog {
  const changes = new ChangesSubject(look, diffs, highlighter);
  const { text } = changes;
  return {
    letters: "q ",
    key(data) {
      if (isDismissal(data) || matchesKey(data, "enter") || typedText(data) === "q") done();
      else changes.key(typedText(data) === " " ? PAGE_DOWN : data);
    },
    mouse: (event) => changes.mouse(event),
    render(width, height) {
      const frame = new Frame(look, width);
      const rows = changes.render(frame, height - 2);
      const hints = [CLOSE, ...(text.scrolls ? [scrollHint(look)] : []), ...changes.hints.slice(0, 1)];
      return [frame.top(oneLine(title)), ...rows, frame.bottom(hints, text.scrollNote(look))];
    },
  };
}
