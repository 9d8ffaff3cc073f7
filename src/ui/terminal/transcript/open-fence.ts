import type { Look } from "../look.ts";
import type { Highlighter } from "./highlighter.ts";
import { wrap } from "./lines.ts";

const CHUNK_LINES = 20;

/** Where a code block begins that `markdown` leaves open, if it does. */
export function openFenceAt(markdown: string): number | undefined {
  let open: { at: number; fence: string; indented: boolean } | undefined;
  for (const match of markdown.matchAll(/^( {0,3})(`{3,}|~{3,})([^`\n]*)$/gm)) {
    const [, indent, fence = "", info = ""] = match;
    if (!open) open = { at: match.index, fence, indented: Boolean(indent) };
    else if (fence.startsWith(open.fence) && !info.trim()) open = undefined;
  }
  // An indented one may belong to a list, which only the parser can tell.
  return open?.indented ? undefined : open?.at;
}

export function languageOf(info: string | undefined): string | undefined {
  return info?.trim().split(/[\s,:{]/, 1)[0];
}

/**
 * A code block that is still streaming. Painting all of it for every new line would soon outlast a frame, so it is
 * painted in chunks, which are kept. Once it closes, it is painted as a whole.
 */
export class OpenFence {
  #width = 0;
  #chunks = new Map<string, string[]>();

  constructor(
    private readonly look: Look,
    private readonly highlighter: Highlighter,
  ) {}

  draw(block: string, width: number): string[] {
    const [opening = "", ...code] = block.split("\n");
    const language = languageOf(opening.replace(/^[`~]+/, ""));
    const known = this.#width === width ? this.#chunks : undefined;
    this.#width = width;
    this.#chunks = new Map();
    const lines = [this.look.paint.border(opening)];
    for (let at = 0; at < code.length; at += CHUNK_LINES) {
      const chunk = code.slice(at, at + CHUNK_LINES).join("\n");
      const rows =
        known?.get(chunk) ?? this.highlighter.lines(chunk, language).flatMap((line) => wrap(`  ${line}`, width));
      this.#chunks.set(chunk, rows);
      lines.push(...rows);
    }
    return lines;
  }
}
