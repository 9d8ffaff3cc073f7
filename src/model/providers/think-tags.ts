const OPEN = "<think>";
const CLOSE = "</think>";

type Emit = (type: "text" | "reasoning", text: string) => void;

/**
 * Takes the reasoning out of a streamed text that starts with `<think>`, wherever the chunks are cut.
 * Later tags stay text: an answer may well be about them.
 */
export class ThinkTags {
  /** Whether the text had such a start. */
  found = false;
  #phase: "start" | "thinking" | "after" | "answer" = "start";
  #held = "";
  readonly #emit: Emit;

  constructor(emit: Emit) {
    this.#emit = (type, text) => text && emit(type, text);
  }

  feed(chunk: string): void {
    let text = this.#held + chunk;
    this.#held = "";
    if (this.#phase === "start") {
      const start = text.trimStart();
      if (start.length < OPEN.length && OPEN.startsWith(start)) {
        this.#held = text;
        return;
      }
      this.found = start.startsWith(OPEN);
      this.#phase = this.found ? "thinking" : "answer";
      if (this.found) text = start.slice(OPEN.length);
    }
    if (this.#phase === "thinking") text = this.#think(text);
    if (this.#phase === "after") text = text.trimStart();
    if (text === "") return;
    this.#phase = "answer";
    this.#emit("text", text);
  }

  end(): void {
    this.#emit(this.#phase === "thinking" ? "reasoning" : "text", this.#held);
    this.#held = "";
  }

  /** Gives back what follows the closing tag. */
  #think(text: string): string {
    const close = text.indexOf(CLOSE);
    if (close >= 0) {
      this.#emit("reasoning", text.slice(0, close));
      this.#phase = "after";
      return text.slice(close + CLOSE.length);
    }
    const last = text.lastIndexOf("<");
    const sure = last >= 0 && CLOSE.startsWith(text.slice(last)) ? last : text.length;
    this.#emit("reasoning", text.slice(0, sure));
    this.#held = text.slice(sure);
    return "";
  }
}
