import { matchesKey, sliceByColumn, type TuiMouseEvent, visibleWidth } from "@earendil-works/pi-tui";
import type { ApprovalRequest } from "#agent/dispatch/approver.ts";
import { diffName, KIND_WORDS, languageOfPath } from "#conversation/transcript/diffs.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import { shown } from "#text/printable.ts";
import type { Look } from "../look.ts";
import { drawCounts } from "../transcript/diffs.ts";
import type { Highlighter } from "../transcript/highlighter.ts";
import type { Frame, Hint } from "./frame.ts";
import { ListWindow } from "./list-window.ts";
import type { Choice } from "./picker.ts";
import { type Line, patchLines, Scroller } from "./scroller.ts";

/** What an approval is about: the part of it that scrolls. */
export interface Subject {
  readonly text: Scroller;
  /** Shown at the right of the title. */
  readonly summary: string;
  readonly hints: readonly Hint[];
  render(frame: Frame, height: number): string[];
  key(data: string): void;
  mouse(event: TuiMouseEvent): void;
}

/** A call's arguments in full, with its command first. */
export function callSubject(look: Look, { args }: ApprovalRequest): Subject {
  const text = new Scroller(argumentLines(look, args));
  return {
    text,
    summary: "",
    hints: [],
    render: (frame, height) => frame.rows(text.view(frame.inner, height)),
    key: (data) => text.key(data),
    mouse: ({ wheelDelta = 0 }) => text.scroll(wheelDelta),
  };
}

function argumentLines(look: Look, args: unknown): Line[] {
  const fields = Object.entries(typeof args === "object" ? (args ?? {}) : { args });
  const isCommand = ([name, value]: [string, unknown]) => name === "command" && typeof value === "string";
  const command = fields.filter(isCommand).flatMap(([, value]) => commandLines(look, String(value)));
  const others = fields.filter((field) => !isCommand(field)).flatMap(([name, value]) => fieldLines(look, name, value));
  const lines = [...command, ...others];
  return lines.length > 0
    ? lines
    : [{ text: look.say({ en: "No arguments", zh: "没有参数" }), paint: look.paint.muted }];
}

/** Each line of a command gets a prefix, so that a second command cannot look like a wrapped first one. */
function commandLines(look: Look, command: string): Line[] {
  return blockLines(look, command).map((line, index) => ({
    paint: look.paint.bold,
    ...line,
    gutter: index === 0 ? "$ " : "> ",
  }));
}

function fieldLines(look: Look, name: string, value: unknown): Line[] {
  if (value === undefined) return [];
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  if (!text.includes("\n")) return blockLines(look, `${name}: ${text}`);
  return [{ text: `${name}:` }, ...blockLines(look, text).map((line) => ({ ...line, gutter: `${look.glyph.bar} ` }))];
}

/** Long runs of white space are shown as a count, so they cannot push what follows out of sight. */
function blockLines({ say, paint }: Look, text: string): Line[] {
  const lines: Line[] = [];
  let blanks = 0;
  for (const line of text.split("\n")) {
    if (/^[ \t]*$/.test(line)) {
      blanks++;
      continue;
    }
    if (blanks === 1) lines.push({ text: "" });
    if (blanks > 1)
      lines.push({ text: say({ en: `[${blanks} blank lines]`, zh: `[${blanks} 个空行]` }), paint: paint.warn });
    blanks = 0;
    const counted = ({ length }: string) => say({ en: ` [${length} spaces] `, zh: ` [${length} 个空格] ` });
    lines.push({ text: line.replace(/[\p{Zs}\t]{40,}/gu, counted) });
  }
  return lines;
}

const MOST_LISTED = 8;

/** All of a program's changes as one diff, under a list of the files that marks the one in view. */
export class ChangesSubject implements Subject {
  readonly text: Scroller;
  readonly #total = { added: 0, removed: 0 };
  /** The line at which each file starts. */
  readonly #starts: number[] = [];
  readonly #files = new ListWindow();

  constructor(
    private readonly look: Look,
    private readonly diffs: readonly FileDiff[],
    highlighter?: Highlighter,
  ) {
    const lines: Line[] = [];
    const paint = (text: string) => look.paint.bold(look.paint.accent(text));
    for (const diff of diffs) {
      this.#starts.push(lines.length);
      this.#total.added += diff.added;
      this.#total.removed += diff.removed;
      lines.push({ gutter: `${look.say(KIND_WORDS[diff.kind])} `, text: diffName(diff), paint });
      const syntax = highlighter && ((row: string) => highlighter.lines(row, languageOfPath(diff.path)).join(""));
      for (const line of patchLines(look, diff.patch, syntax)) lines.push(line);
    }
    this.text = new Scroller(lines);
  }

  get summary(): string {
    const { length } = this.diffs;
    const files = this.look.say({ en: length === 1 ? "1 file" : `${length} files`, zh: `${length} 个文件` });
    return `${files} ${drawCounts(this.look, this.#total)}`;
  }

  get hints(): Hint[] {
    if (this.diffs.length < 2) return [];
    return [
      [this.look.ascii ? "<- ->" : "←→", { en: "file", zh: "切换文件" }],
      ["f", { en: "find a file", zh: "查找文件" }],
    ];
  }

  get choices(): Choice<number>[] {
    return this.diffs.map((diff, index) => ({
      value: index,
      label: diffName(diff),
      detail: `${this.look.say(KIND_WORDS[diff.kind])} +${diff.added} -${diff.removed}`,
      current: index === this.#files.selected,
    }));
  }

  goTo(file: number): void {
    this.#files.move(file - this.#files.selected, this.diffs.length);
    this.text.goTo(this.#starts[this.#files.selected] ?? 0);
  }

  key(data: string): void {
    if (matchesKey(data, "left")) this.goTo(this.#files.selected - 1);
    else if (matchesKey(data, "right")) this.goTo(this.#files.selected + 1);
    else if (this.text.key(data)) this.#follow();
  }

  mouse({ wheelDelta, y }: TuiMouseEvent): void {
    if (wheelDelta) {
      this.text.scroll(wheelDelta);
      this.#follow();
    } else if (this.#files.click(y - 1)) this.goTo(this.#files.selected);
  }

  render(frame: Frame, height: number): string[] {
    const { length } = this.diffs;
    if (length < 2 || height < 4) return frame.rows(this.text.view(frame.inner, height));
    const room = Math.min(MOST_LISTED, Math.floor(height / 4));
    const list = this.#files.view(this.diffs, room, (diff, selected) => this.#listed(diff, selected, frame.inner));
    const place = this.#files.selected + 1;
    const label = this.look.say({ en: `file ${place} of ${length}`, zh: `第 ${place}/${length} 个文件` });
    return [
      ...frame.rows(list),
      frame.divider(this.look.paint.muted(label)),
      ...frame.rows(this.text.view(frame.inner, height - list.length - 1)),
    ];
  }

  #follow(): void {
    this.#files.selected = this.#starts.findLastIndex((start) => start <= this.text.topLine);
  }

  /** A path that is too long loses its start, since the end names the file. */
  #listed(diff: FileDiff, selected: boolean, width: number): string {
    const { glyph, paint, say } = this.look;
    const kind = (diff.kind === "delete" ? paint.bad : paint.muted)(say(KIND_WORDS[diff.kind]));
    const lead = `${selected ? paint.accent(glyph.pointer) : " "} ${kind} `;
    const counts = `  ${drawCounts(this.look, diff)}`;
    const room = Math.max(4, width - visibleWidth(lead + counts));
    const name = shown(diffName(diff));
    const kept = room - glyph.ellipsis.length;
    const fitted =
      visibleWidth(name) > room ? glyph.ellipsis + sliceByColumn(name, visibleWidth(name) - kept, kept, true) : name;
    return lead + (selected ? paint.bold(fitted) : fitted) + counts;
  }
}
