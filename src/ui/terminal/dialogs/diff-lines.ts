import type { Look } from "../look.ts";
import type { Line } from "./scroller.ts";

/** The hunks of a patch, coloured. A changed line keeps its carriage return, which may be all that changed. */
export function patchLines({ paint }: Look, patch: string): Line[] {
  if (!patch) return [];
  return patch
    .replace(/\n$/, "")
    .split("\n")
    .map((text): Line => {
      if (text.startsWith("+")) return { gutter: "+", text: text.slice(1), paint: paint.good };
      if (text.startsWith("-")) return { gutter: "-", text: text.slice(1), paint: paint.bad };
      if (text.startsWith(" ")) return { gutter: " ", text: text.slice(1).replace(/\r$/, "") };
      return { text, paint: text.startsWith("@@") ? paint.muted : paint.bold };
    });
}
