import { visibleWidth } from "@earendil-works/pi-tui";
import { shown } from "#text/printable.ts";

const GRAPHEMES = new Intl.Segmenter();

/** For a label, where the line breaks do not matter. */
export function oneLine(text: string): string {
  return shown(text.replace(/\r?\n\s*/g, " "));
}

/** Breaks a line at the edge and drops nothing, since every space of a command counts. */
export function hardWrap(line: string, width: number): string[] {
  if (/^[ -~]*$/.test(line)) return line.match(new RegExp(`.{1,${Math.max(1, width)}}`, "g")) ?? [""];
  const rows: string[] = [];
  let row = "";
  let used = 0;
  for (const { segment } of GRAPHEMES.segment(line)) {
    const cells = visibleWidth(segment);
    if (used + cells > width && row) {
      rows.push(row);
      row = "";
      used = 0;
    }
    row += segment;
    used += cells;
  }
  return [...rows, row];
}
