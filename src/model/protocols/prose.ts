// The text between frames. It is passed on at once, except the start of a line that may yet open a frame.

export const INVENTED =
  "You wrote a result frame yourself. Only the host writes those, so it was dropped with all that followed it. Stop after your calls, and wait for their results.";

const LONGEST_HELD = 200;
const FENCE = /^\s*```[\w-]*\s*$/;
const FENCE_START = /^\s*(`{0,2}|```[\w-]*\s*)$/;
const RESULT = /^result \S+ exit=-?\d+( \d+)?\s*$/;
const RESULT_START = /^result \S*( (e|ex|exi|exit|exit=[-\d\s]*)?)?$/;

/** Each part but the last ends with its line feed. */
export function lineParts(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export class Prose {
  /** The length of a result frame that the model made up, and of everything after it. */
  invented = 0;
  readonly #listener: (text: string) => void;
  readonly #mayOpen: (lineStart: string) => boolean;
  #line = "";
  /** The start of this line has gone out. */
  #midLine = false;
  /** A Markdown fence's first line waits for the next, since a fence around a frame goes with the frame. */
  #fenceLine = "";
  #fence: "none" | "prose" | "frame" = "none";

  constructor(listener: (text: string) => void, mayOpen: (lineStart: string) => boolean = () => false) {
    this.#listener = listener;
    this.#mayOpen = mayOpen;
  }

  /** `part` is from `lineParts`. A whole line that may open a frame is given back, and has not gone out. */
  take(part: string): string | undefined {
    if (this.invented > 0) {
      this.invented += part.length;
      return undefined;
    }
    const line = this.#line + part;
    this.#line = "";
    if (this.#midLine || !this.#mustWait(line)) this.say(line);
    else if (!line.endsWith("\n")) this.#line = line;
    else if (RESULT.test(line)) this.invented = line.length;
    else if (FENCE.test(line)) this.#takeFence(line);
    else if (this.#mayOpen(line)) return line;
    else this.say(line);
    return undefined;
  }

  /** Removes and returns the unfinished line that was held back, if there is one. */
  release(): string {
    const line = this.#line;
    this.#line = "";
    return line;
  }

  say(text: string): void {
    if (text === "") return;
    this.#listener(this.#fenceLine + text);
    this.#fenceLine = "";
    this.#midLine = !text.endsWith("\n");
  }

  frameOpens(): void {
    this.say(this.release());
    if (this.#fenceLine) this.#fence = "frame";
    this.#fenceLine = "";
    this.#midLine = false;
  }

  end(): void {
    const line = this.release();
    if (this.#fence !== "frame" || !FENCE.test(line)) this.say(line);
    if (this.#fenceLine) this.#listener(this.#fenceLine);
  }

  #mustWait(line: string): boolean {
    if (line.length > LONGEST_HELD) return false;
    return "result ".startsWith(line) || RESULT_START.test(line) || FENCE_START.test(line) || this.#mayOpen(line);
  }

  #takeFence(line: string): void {
    if (this.#fence === "none") this.#fenceLine = line;
    if (this.#fence === "prose") this.say(line);
    this.#fence = this.#fence === "none" ? "prose" : "none";
  }
}
