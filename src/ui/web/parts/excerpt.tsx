import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "./counted.ts";

/** So that one endless line folds too. */
const CHARACTERS_A_LINE = 240;
const LONGEST_OPEN = 200_000;

interface Props {
  text: string;
  /** While folded. */
  lines: number;
  /** Keeps the end, as for a command's output. */
  tail?: boolean;
  children(shown: string): ComponentChild;
}

/** A text of any size, folded to a few lines. */
export function Excerpt({ text, lines, tail = false, children }: Props) {
  const open = useSignal(false);
  const { whole, folded, hidden } = useMemo(() => {
    const whole = text.trimEnd();
    const all = whole.split("\n");
    const kept = all.length <= lines + 1 ? all : tail ? all.slice(-lines) : all.slice(0, lines);
    const room = lines * CHARACTERS_A_LINE;
    const folded = tail ? kept.join("\n").slice(-room) : kept.join("\n").slice(0, room);
    return { whole, folded, hidden: all.length - folded.split("\n").length };
  }, [text, lines, tail]);
  const excess = whole.length - LONGEST_OPEN;
  const opened = excess > 0 ? `${whole.slice(0, LONGEST_OPEN)}\n… ${counted(excess, "more character")}` : whole;
  const more = hidden > 0 ? `Show ${counted(hidden, tail ? "earlier line" : "more line")}` : "Show all";
  return (
    <div class="excerpt">
      {children(open.value ? opened : folded)}
      {folded.length < whole.length && (
        <button type="button" class="link" aria-expanded={open.value} onClick={() => (open.value = !open.value)}>
          {open.value ? "Show less" : more}
        </button>
      )}
    </div>
  );
}
