// Places in a text as language servers count them: lines from 0, and columns in UTF-16 units.
import type { Position, Range, TextEdit } from "vscode-languageserver-types";
import { escapeRegExp } from "#guards/policy/wildcards.ts";
import type { At } from "./services.ts";

export class Lines {
  readonly #text: string;
  readonly #starts: number[];

  constructor(text: string) {
    this.#text = text;
    this.#starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ index, 0: end }) => index + end.length)];
  }

  /** Without its line end. */
  at(line: number): string {
    return this.#text.slice(this.#starts[line] ?? this.#text.length, this.#starts[line + 1]).replace(/[\r\n]+$/, "");
  }

  slice({ start, end }: Range): string {
    return this.#text.slice(this.#offset(start), this.#offset(end));
  }

  /** Each place where the name stands on its line. Throws, naming the lines that have it, when there is none. */
  positionsOf({ path, line, name }: At): Position[] {
    const word = new RegExp(String.raw`(?<![\p{L}\p{N}_$])${escapeRegExp(name)}(?![\p{L}\p{N}_$])`, "gu");
    // In `a.b` or `a::b`, the last name is meant.
    const last = /^(.*(?:\.|::|->))?/.exec(name)?.[0].length ?? 0;
    const on = (row: number): Position[] =>
      Array.from(this.at(row).matchAll(word), ({ index }) => ({ line: row, character: index + last }));
    if (on(line - 1).length > 0) return on(line - 1);
    const others = this.#starts.flatMap((_, row) => (on(row).length > 0 ? row + 1 : []));
    const nearest = others.sort((a, b) => Math.abs(a - line) - Math.abs(b - line)).slice(0, 5);
    const cure =
      nearest.length > 0 ? `It is on line ${nearest.join(", ")}.` : "It is nowhere in that file: find it with grep.";
    throw new Error(`${name} is not on line ${line} of ${path}. ${cure}`);
  }

  /** New lines get `lineEnd`. An edit that is given twice is made once. */
  edited(edits: readonly TextEdit[], lineEnd: string): string {
    const unique = new Map(
      edits.map((edit) => [JSON.stringify([edit.range.start, edit.range.end, edit.newText]), edit]),
    );
    const sorted = [...unique.values()].sort((a, b) => this.#offset(a.range.start) - this.#offset(b.range.start));
    let [result, at] = ["", 0];
    for (const { range, newText } of sorted) {
      const start = this.#offset(range.start);
      if (start < at) throw new Error("The language server's edits overlap, so none was made. Use edit_file.");
      result += this.#text.slice(at, start) + newText.replace(/\r?\n/g, lineEnd);
      at = this.#offset(range.end);
    }
    return result + this.#text.slice(at);
  }

  #offset({ line, character }: Position): number {
    return (this.#starts[line] ?? this.#text.length) + Math.min(character, this.at(line).length);
  }
}
