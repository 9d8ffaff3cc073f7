import { Input } from "@earendil-works/pi-tui";
import type { Look } from "../look.ts";
import { oneLine } from "./frame.ts";
import { asPaste, pastedText } from "./keystroke.ts";

/** One line to type or paste into. */
export class TextField {
  readonly #input: Input;
  /** Drawn instead of a secret, so that the secret never reaches the screen. */
  readonly #mask?: Input;

  constructor(look: Look, { placeholder = "", initial = "", secret = false } = {}) {
    const create = () => {
      const input = new Input({ prompt: `${look.glyph.pointer} `, placeholder, placeholderStyle: look.paint.muted });
      input.focused = true;
      return input;
    };
    this.#input = create();
    this.#input.setValue(oneLine(initial));
    if (secret) this.#mask = create();
  }

  get text(): string {
    return this.#input.getValue().trim();
  }

  key(data: string): void {
    const pasted = pastedText(data)?.replace(/\r\n?/g, "\n");
    this.#input.handleInput(
      pasted === undefined ? data : asPaste(oneLine(pasted.split("\n").filter(Boolean).join(" "))),
    );
  }

  render(width: number): string {
    this.#mask?.setValue("*".repeat([...this.#input.getValue()].length));
    return (this.#mask ?? this.#input).render(width).join("");
  }
}
