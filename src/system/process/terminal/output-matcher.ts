/** How far back in the output a match may start. */
const WINDOW = 16_384;
const PROMPT = /(?:[$#>%]|\.\.\.) $/;

export type Pattern = (text: string) => boolean;

/** Matches `until` as a regular expression or as literal text, in linear time. */
export async function patternOf(until: string): Promise<Pattern> {
  const literal: Pattern = (text) => text.includes(until);
  if (!/[\\^$.*+?([{|]/.test(until)) return literal;
  const { RE2JS } = await import("re2js");
  try {
    const regex = RE2JS.compile(RE2JS.translateRegExp(until), RE2JS.MULTILINE);
    return (text) => literal(text) || regex.test(text);
  } catch {
    if (!/\(\?<?[=!]|\\[1-9]/.test(until)) return literal;
    throw new Error("until cannot look ahead, look behind or refer back. Give a simpler pattern.");
  }
}

/** Watches one read's output for a pattern, leaving out the terminal's echo of what was typed. */
export class OutputMatcher {
  readonly #pattern: Pattern;
  readonly #typed: string[];
  /** How many typed lines have been echoed in the text that scrolled off. */
  #echoed: number;
  #scrolled = "";
  #found = false;

  constructor(pattern: Pattern, input: string, echoes: boolean) {
    this.#pattern = pattern;
    this.#typed = input.split(/[\r\n]/).flatMap((line) => line.trim() || []);
    this.#echoed = echoes ? 0 : this.#typed.length;
  }

  scrolledOff(text: string): void {
    if (this.#found) return;
    const { rest, echoed } = this.#withoutEcho(text);
    this.#echoed = echoed;
    this.#scrolled += rest;
    if (this.#scrolled.length > 8 * WINDOW) this.found("");
  }

  found(onScreen: string): boolean {
    this.#found ||= this.#pattern(this.#scrolled + this.#withoutEcho(onScreen).rest);
    this.#scrolled = this.#scrolled.slice(-WINDOW);
    return this.#found;
  }

  #withoutEcho(text: string): { rest: string; echoed: number } {
    let echoed = this.#echoed;
    const lines = text.split("\n");
    const rest = lines.map((line, index) => {
      const next = this.#typed[echoed];
      const shown = line.trimEnd();
      if (next !== undefined && shown.endsWith(next)) {
        echoed++;
        return beforeEcho(shown.slice(0, -next.length));
      }
      // The last line may be an echo that has not fully arrived.
      if (next !== undefined && index === lines.length - 1 && next.startsWith(line.trim())) return "";
      // A line editor shows text that was typed ahead once more, after its prompt.
      const repeated = this.#typed.some((typed) => shown.endsWith(typed) && PROMPT.test(shown.slice(0, -typed.length)));
      return repeated ? "" : line;
    });
    return { rest: rest.join("\n"), echoed };
  }
}

/** A prompt that was answered is not the one to wait for. */
function beforeEcho(text: string): string {
  return PROMPT.test(text) ? "" : text;
}
