import type { ResultEvent } from "#agent/events.ts";
import { totalCounts } from "#conversation/transcript/diffs.ts";
import { type CardItem, leadsWithCode } from "#conversation/transcript/items.ts";
import { withDataDescribed } from "#conversation/transcript/output.ts";
import { cardOutcome } from "#conversation/transcript/wording.ts";
import type { ProgramError } from "#runner/program.ts";
import { duration, wholeSeconds } from "#text/figures.ts";
import type { Look } from "../look.ts";
import { FoldingBlock } from "./block.ts";
import { drawCalls, drawOutput, drawSubagents } from "./calls.ts";
import { drawCounts, drawDiffs } from "./diffs.ts";
import type { Highlighter } from "./highlighter.ts";
import {
  changedFiles,
  cut,
  cutBefore,
  dotted,
  excerpt,
  firstLines,
  hang,
  moreLines,
  oneLine,
  safe,
  spinner,
  wrap,
} from "./lines.ts";

const FOLDED_CODE_LINES = 5;
const FOLDED_NOTICE_LINES = 8;
/** The output of the user's own command is what they ran it for, so more of it is shown. */
const FOLDED_COMMAND_LINES = 16;

/** A program, the goal's check or the user's command: what it changed, its calls, and how it ended. Unfolded, its code too. */
export class Card extends FoldingBlock {
  #code: { width: number; open: boolean; lines: string[] } | undefined;
  #diffs: { width: number; open: boolean; of: CardItem["changes"]; lines: string[] } | undefined;

  constructor(
    look: Look,
    private readonly highlighter: Highlighter,
    private readonly item: CardItem,
  ) {
    super(look);
  }

  override repaint(): void {
    this.#code = undefined;
    this.#diffs = undefined;
    super.repaint();
  }

  protected draw(width: number): string[] {
    const { look } = this;
    const { paint, glyph } = look;
    const inner = Math.max(1, width - 2);
    const title = oneLine(look.say(this.item.title));
    const body = this.item.kind === "command" ? this.#commandBody(inner) : this.#programBody(inner);
    const { changes } = this.item;
    const counts = changes && !changes.unlisted ? `  ${drawCounts(look, totalCounts(changes.diffs))}` : "";
    return [
      `${paint.border(glyph.topLeft)} ${cutBefore(look, paint.bold(title), `${counts} ${paint.muted(this.foldMark)}`, inner)}`,
      ...body.map((line) => `${paint.border(glyph.bar)} ${cut(look, line, inner)}`),
      `${paint.border(glyph.bottomLeft)} ${this.#footer()}`,
    ];
  }

  get #result(): ResultEvent | undefined {
    return this.item.ending?.type === "result" ? this.item.ending : undefined;
  }

  #commandBody(width: number): string[] {
    const { look, open, item } = this;
    return [
      ...(open ? wrap(safe(item.code), width, look.paint.name) : []),
      ...drawOutput(item.calls.output, look, width, open ? undefined : FOLDED_COMMAND_LINES),
      ...this.#changeLines(width),
    ];
  }

  #programBody(width: number): string[] {
    const { look, open, item } = this;
    const view = { look, width, open };
    const subagents = [...item.subagents.values()];
    // A subagent's row already says all that the row of its `task` call would.
    const rows = item.calls.rows.filter((row) => row.tool !== "task" || row.outcome !== "ok" || subagents.length === 0);
    const calls = [
      ...drawCalls(item.calls, view, rows),
      ...drawSubagents(subagents, { ...view, highlighter: this.highlighter }),
    ];
    const happened = [...calls, ...this.#noticeLines(width), ...this.#resultLines(width)];
    const code = open || leadsWithCode(item) ? this.#codeLines(width) : [];
    const parts = [this.#changeLines(width), code, happened].filter((lines) => lines.length > 0);
    return parts.flatMap((lines, index) => (index === 0 ? lines : ["", ...lines]));
  }

  /** Kept, since a running card is drawn anew for every turn of its spinner. */
  #changeLines(width: number): string[] {
    const { look, highlighter, open } = this;
    const { changes } = this.item;
    if (!changes) return changedFiles(look, this.#result?.changed ?? [], width, open ? OPEN_LINES : undefined);
    if (this.#diffs?.width !== width || this.#diffs.open !== open || this.#diffs.of !== changes) {
      const lines = drawDiffs(changes.diffs, changes.unlisted, { look, highlighter, width, open });
      this.#diffs = { width, open, of: changes, lines };
    }
    return this.#diffs.lines;
  }

  #codeLines(width: number): string[] {
    const { open } = this;
    if (this.#code?.width !== width || this.#code.open !== open) {
      this.#code = { width, open, lines: open ? this.#wholeCode(width) : this.#foldedCode(width) };
    }
    return this.#code.lines;
  }

  #foldedCode(width: number): string[] {
    const code = this.item.code.replace(/^\s*\n/, "").trimEnd();
    if (!code) return [];
    const all = code.split("\n");
    const shown = all.length <= FOLDED_CODE_LINES + 1 ? all : all.slice(0, FOLDED_CODE_LINES);
    const start = shown.map((line) => safe(line.slice(0, 4 * width).trimEnd())).join("\n");
    const lines = this.highlighter.lines(start, "typescript").map((line) => cut(this.look, line, width));
    return shown === all ? lines : [...lines, moreLines(this.look, all.length - shown.length)];
  }

  /** Numbered, so that an error's line can be found. */
  #wholeCode(width: number): string[] {
    const code = safe(this.item.code.trimEnd());
    if (!code) return [];
    const lines = this.highlighter.lines(code, "typescript");
    if (lines.length === 1) return wrap(lines.join(""), width);
    const digits = String(lines.length).length;
    return lines.flatMap((line, index) => {
      return hang(this.look.paint.border(`${String(index + 1).padStart(digits)} `), line, width);
    });
  }

  #noticeLines(width: number): string[] {
    const { paint, say } = this.look;
    const lines = this.item.notices.flatMap((text) => hang(paint.warn("! "), safe(say(text)), width));
    return this.open ? lines : firstLines(this.look, lines, FOLDED_NOTICE_LINES);
  }

  #resultLines(width: number): string[] {
    const { look, open } = this;
    const result = this.#result;
    if (!result) return [];
    // The row of the call already shows what a command returned.
    const repeats = !open && isCommandResult(result.value) && this.item.calls.rows.some(({ output }) => output);
    const lines = drawResult(repeats ? { ...result, value: undefined } : result, look, width, open);
    const { error } = result;
    if (!error || error.kind === "aborted") return lines;
    const message = this.item.calls.explains(error.message) ? "" : error.message;
    return [...lines, ...drawError({ ...error, message }, this.item.code, look, width, open)];
  }

  #footer(): string {
    const { look, item } = this;
    const { paint, glyph, say } = look;
    const { title, tone, mark } = cardOutcome(item);
    const { count } = item.calls;
    const calls = count > 1 && paint.muted(say({ en: `${count} calls`, zh: `${count} 次调用` }));
    if (!item.ending) {
      const running = paint.muted(`${say(title)} ${wholeSeconds(Date.now() - item.clock.began)}`);
      return dotted(look, [`${spinner(look)} ${running}`, calls]);
    }
    const result = this.#result;
    const line = mark && result?.error?.line;
    const words = oneLine(say(title)) + (line ? say({ en: ` at line ${line}`, zh: `（第 ${line} 行）` }) : "");
    const outcome = paint[tone === "plain" || result?.ok ? "muted" : tone](mark ? `${glyph[mark]} ${words}` : words);
    return result ? dotted(look, [outcome, calls, paint.muted(duration(result.ms))]) : outcome;
  }
}

const FOLDED_LINES = 4;
const OPEN_LINES = 500;
const LONGEST_ERROR = 10_000;

/** What a program printed and returned. Folded, data that does not fit a line is described. */
function drawResult(result: ResultEvent, look: Look, width: number, open: boolean): string[] {
  const { paint, glyph } = look;
  const most = open ? OPEN_LINES : FOLDED_LINES;
  const output = open ? result.output : withDataDescribed(result.output, width, look.say);
  const printed = output.trim() ? excerpt(look, output, width, most, open) : [];
  const value = open ? textOf(result.value, 2) : withDataDescribed(textOf(result.value), width - 3, look.say);
  const arrow = `${glyph.arrow} `;
  const returned = value.trim() ? excerpt(look, value, width - arrow.length, most, open) : [];
  return [
    ...printed,
    ...returned.map((line, index) => (index === 0 ? paint.muted(arrow) : " ".repeat(arrow.length)) + line),
  ];
}

/** The error's message, and the line of `code` that it names. */
function drawError(error: ProgramError, code: string, look: Look, width: number, open: boolean): string[] {
  const { paint, glyph } = look;
  const { message, line } = error;
  const text = safe(message.slice(0, LONGEST_ERROR).trim()) + (message.length > LONGEST_ERROR ? glyph.ellipsis : "");
  const lines = text ? wrap(text, width, paint.bad) : [];
  const source = line ? code.split("\n")[line - 1] : undefined;
  const quoted = source
    ? [paint.muted(`${look.say({ en: `line ${line}:`, zh: `第 ${line} 行:` })} ${oneLine(source)}`)]
    : [];
  return [...firstLines(look, lines, open ? OPEN_LINES : 2 * FOLDED_LINES), ...quoted];
}

function isCommandResult(value: unknown): boolean {
  return typeof value === "object" && value !== null && "exitCode" in value && "stdout" in value;
}

function textOf(value: unknown, indent?: number): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value, undefined, indent);
}
