// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what a terminal reads

/** Control sequences (with parameters and final letter), strings such as titles, short escapes, control characters. */
const CONTROL =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]|[\x00-\x08\x0a-\x1f\x7f-\x9f]/g;
const CUT_SHORT = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b]*\x1b?|[ -/]*)$/;
const LONGEST_SEQUENCE = 65_536;
/** A line longer than this is passed on in parts. */
const LONGEST_LINE = 65_536;

export interface Size {
  cols: number;
  rows: number;
}

/** Turns a terminal's output into the lines a person would be left looking at. Long lines stay unwrapped. */
export class Screen {
  size: Size;
  readonly #onScrolledOff: (text: string) => void;
  #lines = [""];
  #row = 0;
  #column = 0;
  /** The start of the first line, such as a prompt, that `take` has already given. */
  #given = "";
  #partial = "";

  constructor(size: Size, onScrolledOff: (text: string) => void) {
    this.size = size;
    this.#onScrolledOff = onScrolledOff;
  }

  /** Returns the same output without its escape sequences, to show as it comes. */
  write(output: string): string {
    const all = this.#partial + output;
    const partial = CUT_SHORT.exec(all)?.[0] ?? "";
    this.#partial = partial.length > LONGEST_SEQUENCE ? "" : partial;
    const whole = all.slice(0, all.length - partial.length);
    let printed = 0;
    for (const { 0: control, 1: parameter, 2: letter, index } of whole.matchAll(CONTROL)) {
      this.#print(whole.slice(printed, index));
      printed = index + control.length;
      if (letter) this.#sequence(letter, Number.parseInt(parameter ?? "", 10) || 0);
      else this.#character(control);
    }
    this.#print(whole.slice(printed));
    return whole.replace(CONTROL, (control) => (control === "\n" ? control : ""));
  }

  /** What has neither scrolled off nor been taken. */
  text(): string {
    return this.#fresh(this.#lines.join("\n"));
  }

  take(): string {
    const text = this.text();
    this.#given = this.#lines.at(-1) ?? "";
    this.#lines = [this.#given];
    this.#row = 0;
    return text;
  }

  get #line(): string {
    return this.#lines[this.#row] ?? "";
  }

  set #line(text: string) {
    this.#lines[this.#row] = text;
  }

  /** Where the cursor's row starts in a line that has wrapped. */
  get #margin(): number {
    return Math.floor(Math.max(0, this.#column - 1) / this.size.cols) * this.size.cols;
  }

  #fresh(text: string): string {
    return (text.startsWith(this.#given) ? text.slice(this.#given.length) : text).toWellFormed();
  }

  #print(text: string): void {
    if (!text) return;
    const end = this.#column + text.length;
    this.#line = this.#line.slice(0, this.#column).padEnd(this.#column) + text + this.#line.slice(end);
    this.#column = end;
    if (this.#line.length <= LONGEST_LINE) return;
    this.#onScrolledOff(this.text());
    this.#lines = [""];
    this.#given = "";
    this.#row = 0;
    this.#column = 0;
  }

  #character(character: string): void {
    if (character === "\r") this.#column = this.#margin;
    if (character === "\b") this.#column = Math.max(0, this.#column - 1);
    if (character === "\n") this.#newLine();
  }

  #newLine(): void {
    this.#column = 0;
    if (++this.#row === this.#lines.length) this.#lines.push("");
    if (this.#lines.length <= this.size.rows) return;
    this.#onScrolledOff(this.#fresh(`${this.#lines.shift()}\n`));
    this.#given = "";
    this.#row--;
  }

  #sequence(letter: string, parameter: number): void {
    const count = Math.min(parameter || 1, this.size.cols);
    if ("AF".includes(letter)) this.#row = Math.max(0, this.#row - count);
    if ("BE".includes(letter)) this.#row = Math.min(this.#lines.length - 1, this.#row + count);
    if ("EF".includes(letter)) this.#column = 0;
    if (letter === "C") this.#column = Math.min(LONGEST_LINE, this.#column + count);
    if (letter === "D") this.#column = Math.max(0, this.#column - count);
    if (letter === "G") this.#column = this.#margin + count - 1;
    if (letter === "P") this.#line = this.#line.slice(0, this.#column) + this.#line.slice(this.#column + count);
    if (letter === "K") this.#erase(parameter);
    if (letter === "J" && parameter === 0) {
      this.#erase(0);
      this.#lines.length = this.#row + 1;
    }
    // Text put at an absolute place gets a line of its own, so that clearing the screen loses nothing.
    if ("Hfd".includes(letter) && this.#line) this.#newLine();
  }

  #erase(part: number): void {
    if (part === 0) this.#line = this.#line.slice(0, this.#column);
    else if (part === 1) this.#line = " ".repeat(this.#column) + this.#line.slice(this.#column);
    else this.#line = "";
  }
}
