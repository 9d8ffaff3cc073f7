import { matchesKey, sliceByColumn, type TuiMouseEvent, visibleWidth } from "@earendil-works/pi-tui";
import type { FileDiff } from "#system/files/file-diff.ts";
import { shown } from "#text/printable.ts";
import type { Look, Words } from "../look.ts";
import type { Choice } from "./dialogs.ts";
import { patchLines } from "./diff-lines.ts";
import type { Frame, Hint } from "./frame.ts";
import { ListWindow } from "./list-window.ts";
import { type Line, Scroller } from "./scroller.ts";
import type { Subject } from "./subject.ts";

const MOST_LISTED = 8;

const KINDS: Record<FileDiff["kind"], Words> = {
  create: { en: "create", zh: "新建" },
  modify: { en: "modify", zh: "修改" },
  delete: { en: "delete", zh: "删除" },
  move: { en: "move", zh: "移动" },
};

/** All of a program's changes as one diff, under a list of the files that marks the one in view. */
export class ChangesSubject implements Subject {
  readonly text: Scroller;
  readonly #look: Look;
  readonly #diffs: readonly FileDiff[];
  readonly #total = { added: 0, removed: 0 };
  /** The line at which each file starts. */
  readonly #starts: number[] = [];
  readonly #files = new ListWindow();

  constructor(look: Look, diffs: readonly FileDiff[]) {
    this.#look = look;
    this.#diffs = diffs;
    const lines: Line[] = [];
    const paint = (text: string) => look.paint.bold(look.paint.accent(text));
    for (const diff of diffs) {
      this.#starts.push(lines.length);
      this.#total.added += diff.added;
      this.#total.removed += diff.removed;
      lines.push({ gutter: `${look.say(KINDS[diff.kind])} `, text: nameOf(diff), paint });
      for (const line of patchLines(look, diff.patch)) lines.push(line);
    }
    this.text = new Scroller(lines);
  }

  get summary(): string {
    const { length } = this.#diffs;
    const files = this.#look.say({ en: length === 1 ? "1 file" : `${length} files`, zh: `${length} 个文件` });
    return `${files} ${this.#counts(this.#total)}`;
  }

  get hints(): Hint[] {
    if (this.#diffs.length < 2) return [];
    return [
      [this.#look.ascii ? "<- ->" : "←→", { en: "file", zh: "切换文件" }],
      ["f", { en: "find a file", zh: "查找文件" }],
    ];
  }

  get choices(): Choice<number>[] {
    return this.#diffs.map((diff, index) => ({
      value: index,
      label: nameOf(diff),
      detail: `${this.#look.say(KINDS[diff.kind])} +${diff.added} -${diff.removed}`,
      current: index === this.#files.selected,
    }));
  }

  goTo(file: number): void {
    this.#files.move(file - this.#files.selected, this.#diffs.length);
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
    const { length } = this.#diffs;
    if (length < 2 || height < 4) return frame.rows(this.text.view(frame.inner, height));
    const room = Math.min(MOST_LISTED, Math.floor(height / 4));
    const list = this.#files.view(this.#diffs, room, (diff, selected) => this.#listed(diff, selected, frame.inner));
    const place = this.#files.selected + 1;
    const label = this.#look.say({ en: `file ${place} of ${length}`, zh: `第 ${place}/${length} 个文件` });
    return [
      ...frame.rows(list),
      frame.divider(this.#look.paint.muted(label)),
      ...frame.rows(this.text.view(frame.inner, height - list.length - 1)),
    ];
  }

  #follow(): void {
    this.#files.selected = this.#starts.findLastIndex((start) => start <= this.text.topLine);
  }

  /** A path that is too long loses its start, since the end names the file. */
  #listed(diff: FileDiff, selected: boolean, width: number): string {
    const { glyph, paint, say } = this.#look;
    const kind = (diff.kind === "delete" ? paint.bad : paint.muted)(say(KINDS[diff.kind]));
    const lead = `${selected ? paint.accent(glyph.pointer) : " "} ${kind} `;
    const counts = `  ${this.#counts(diff)}`;
    const room = Math.max(4, width - visibleWidth(lead + counts));
    const name = shown(nameOf(diff));
    const kept = room - glyph.ellipsis.length;
    const fitted =
      visibleWidth(name) > room ? glyph.ellipsis + sliceByColumn(name, visibleWidth(name) - kept, kept, true) : name;
    return lead + (selected ? paint.bold(fitted) : fitted) + counts;
  }

  #counts({ added, removed }: Pick<FileDiff, "added" | "removed">): string {
    return `${this.#look.paint.good(`+${added}`)} ${this.#look.paint.bad(`-${removed}`)}`;
  }
}

function nameOf({ from, path }: FileDiff): string {
  return from ? `${from} -> ${path}` : path;
}
