// How much of a command's or a program's output a transcript holds.

import type { ResultEvent } from "#agent/events.ts";
import type { Words } from "#text/words.ts";

/** In characters. */
export const LONGEST_OUTPUT = 16_000;
const LEFT_OUT = "\n[… the rest is left out]";

/** The end of a command's output. It is kept raw, since an escape sequence can span two pieces. */
export class OutputTail {
  #text = "";
  #skippedLines: number | undefined;

  /** `conceal` sees the text before each cut. */
  constructor(private readonly conceal = (text: string) => text) {}

  /** With `skippedLines`, output was left out just before `text`. */
  append(text: string, skippedLines?: number): void {
    if (skippedLines !== undefined) this.#drop(this.#text.length, skippedLines);
    this.#text += text;
    if (this.#text.length > 2 * LONGEST_OUTPUT) this.read();
  }

  /** `skippedLines` is undefined when `text` is the whole output. */
  read(most = LONGEST_OUTPUT): { text: string; skippedLines?: number } {
    if (this.#text.length > most) this.#text = this.conceal(this.#text);
    if (this.#text.length > most) this.#drop(this.#text.length - most);
    return { text: this.#text, skippedLines: this.#skippedLines };
  }

  #drop(length: number, moreLines = 0): void {
    this.#skippedLines = (this.#skippedLines ?? 0) + countLines(this.#text.slice(0, length)) + moreLines;
    this.#text = this.#text.slice(length);
  }
}

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The result with the start of each long text. A long value becomes the start of its JSON. */
export function boundedResult(result: ResultEvent): ResultEvent {
  const { value, output, error } = result;
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return {
    ...result,
    output: bounded(output),
    value: text.length > LONGEST_OUTPUT ? bounded(text) : value,
    error: error && { ...error, message: bounded(error.message) },
  };
}

export function bounded(text: string): string {
  return text.length > LONGEST_OUTPUT
    ? text.slice(0, LONGEST_OUTPUT - LEFT_OUT.length).toWellFormed() + LEFT_OUT
    : text;
}

const MOST_DESCRIBED = 20;

/** For a folded card. Each of the first lines that is JSON, and longer than `width`, gives way to a few words on its shape. */
export function withDataDescribed(text: string, width: number, say: (words: Words) => string): string {
  const isLongData = (line: string): boolean => line.length > width && /^(\{"|\[["{[\d])/.test(line);
  return text
    .split("\n")
    .map((line, at) => (at < MOST_DESCRIBED && isLongData(line) ? say(shapeOf(line)) : line))
    .join("\n");
}

function shapeOf(json: string): Words {
  try {
    const data: object = JSON.parse(json);
    if (Array.isArray(data)) return { en: `a list of ${data.length}`, zh: `${data.length} 项的列表` };
    const fields = Object.keys(data).join(", ");
    return { en: `an object with ${fields}`, zh: `对象，含 ${fields}` };
  } catch {
    // It was cut, or only starts like JSON.
    return { en: json, zh: json };
  }
}
