import type { OutputTail } from "#conversation/transcript/output.ts";
import { plainOutput } from "#text/printable.ts";
import type { Look } from "../look.ts";
import { cut, safe, wrap } from "./lines.ts";

const LONGEST_FOLDED_LINE = 500;

/** The last `most` lines of a command's output or, without `most`, all that is kept. */
export function drawOutput(output: OutputTail | undefined, look: Look, width: number, most?: number): string[] {
  const { paint, glyph, say } = look;
  const { text = "", skippedLines } = output?.read() ?? {};
  if (!text.trim()) return [];
  const all = `${skippedLines === undefined ? "" : glyph.ellipsis}${text.trimEnd()}`.split("\n");
  const shown = most === undefined || all.length <= most + 1 ? all : all.slice(-most);
  const rows = shown.map(asLastWritten).flatMap((line) => {
    return most === undefined ? wrap(line, width) : cut(look, line.slice(0, LONGEST_FOLDED_LINE), width);
  });
  const hidden = (skippedLines ?? 0) + all.length - shown.length;
  const earlier = `${glyph.ellipsis} ${say({ en: `${hidden} earlier lines`, zh: `前面还有 ${hidden} 行` })}`;
  return (hidden > 0 ? [earlier, ...rows] : rows).map(paint.muted);
}

/** A progress bar rewrites its line after each carriage return. */
function asLastWritten(line: string): string {
  const versions = plainOutput(line).split("\n");
  return safe(versions.findLast((version) => version !== "") ?? "");
}
