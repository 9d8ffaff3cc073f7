import { Markdown, type MarkdownTheme } from "@earendil-works/pi-tui";
import type { StreamItem } from "#conversation/transcript/items.ts";
import type { Look } from "../look.ts";
import { Block } from "./block.ts";
import type { Highlighter } from "./highlighter.ts";
import { safe, wrap } from "./lines.ts";

const INDENT = "  ";
const RULE_WIDTH = 16;

/** The model's words, as Markdown. */
export class Reply extends Block {
  #markdown: Markdown | undefined;
  #fence: OpenFence | undefined;

  constructor(
    look: Look,
    private readonly highlighter: Highlighter,
    private readonly item: StreamItem,
  ) {
    super(look);
  }

  override repaint(): void {
    this.#markdown = undefined;
    this.#fence = undefined;
    super.repaint();
  }

  protected draw(width: number): string[] {
    const text = safe(this.item.text.replace(/^\s*\n/, "").trimEnd());
    const inner = Math.max(1, width - INDENT.length);
    const fenceAt = openFenceAt(text) ?? text.length;
    const lines = [...this.#formatted(text.slice(0, fenceAt), inner), ...this.#openCode(text.slice(fenceAt), inner)];
    return lines.map((line) => INDENT + (this.look.ascii ? asciiBorders(line) : line).trimEnd());
  }

  #openCode(block: string, width: number): string[] {
    this.#fence = block ? (this.#fence ?? new OpenFence(this.look, this.highlighter)) : undefined;
    return this.#fence?.draw(block, width) ?? [];
  }

  #formatted(text: string, width: number): readonly string[] {
    const options = { renderLatex: !this.look.ascii };
    this.#markdown ??= new Markdown("", 0, 0, themeOf(this.look, this.highlighter), undefined, options);
    this.#markdown.setText(text);
    try {
      return this.#markdown.render(width);
    } catch {
      // The parser recurses, and quotes or lists can be nested deeper than the stack.
      return wrap(text, width);
    }
  }
}

function asciiBorders(line: string): string {
  return line
    .replaceAll("─", "-")
    .replaceAll("│", "|")
    .replace(/[┌┬┐├┼┤└┴┘]/g, "+");
}

function themeOf({ paint, glyph }: Look, highlighter: Highlighter): MarkdownTheme {
  return {
    heading: paint.accent,
    link: paint.accent,
    linkUrl: paint.muted,
    code: paint.name,
    codeBlock: (text) => text,
    codeBlockBorder: (fence) => paint.border(fenceRule(fence, glyph)),
    quote: paint.muted,
    quoteBorder: paint.border,
    hr: paint.border,
    listBullet: paint.muted,
    bold: paint.bold,
    italic: paint.italic,
    strikethrough: paint.struck,
    underline: paint.underline,
    highlightCode: (code, info) => highlighter.lines(code, languageOf(info)),
  };
}

/** A code block's fence as a rule, with the name of its language. */
function fenceRule(fence: string, { rule }: Look["glyph"]): string {
  const language = fence.replace(/^[`~]+/, "").trim();
  return (language && `${rule.repeat(2)} ${language} `).padEnd(RULE_WIDTH, rule);
}

const CHUNK_LINES = 20;

/** Where a code block begins that `markdown` leaves open, if it does. */
function openFenceAt(markdown: string): number | undefined {
  let open: { at: number; fence: string; indented: boolean } | undefined;
  for (const match of markdown.matchAll(/^( {0,3})(`{3,}|~{3,})([^`\n]*)$/gm)) {
    const [, indent, fence = "", info = ""] = match;
    if (!open) open = { at: match.index, fence, indented: Boolean(indent) };
    else if (fence.startsWith(open.fence) && !info.trim()) open = undefined;
  }
  // An indented one may belong to a list, which only the parser can tell.
  return open?.indented ? undefined : open?.at;
}

function languageOf(info: string | undefined): string | undefined {
  return info?.trim().split(/[\s,:{]/, 1)[0];
}

/**
 * A code block that is still streaming. Painting all of it for every new line would soon outlast a frame, so it is
 * painted in chunks, which are kept. Once it closes, it is painted as a whole.
 */
class OpenFence {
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
    const { paint, glyph } = this.look;
    const lines = [paint.border(fenceRule(opening, glyph))];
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
