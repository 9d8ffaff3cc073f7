// Takes secrets out of what tools give back, before a program, the model, the log or an event gets it.

import { escapeRegExp } from "#guards/policy/wildcards.ts";
import { mask } from "./placeholders.ts";

/** A line that has not ended is held back up to this length. */
const MOST_HELD = 8192;

export class SecretMask {
  /** From a value to the mask that stands for it. It only grows, since an old value may still be in a build's output. */
  readonly #known = new Map<string, string>();
  #pattern: RegExp | undefined;

  add(name: string, value: string): void {
    const what = name.replace(/[^\w-]/g, "").slice(0, 60) || "secret";
    for (const spelling of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())]) {
      if (this.#known.has(spelling)) continue;
      this.#known.set(spelling, mask(what));
      this.#pattern = undefined;
    }
  }

  text(text: string): string {
    if (this.#known.size === 0) return text;
    this.#pattern ??= anyOf([...this.#known.keys()]);
    return text.replace(this.#pattern, (found) => this.#known.get(found) ?? found);
  }

  /** Every text in it is masked. Parts that hold no secret stay the same objects. */
  value<Value>(value: Value): Value {
    if (typeof value === "string") return this.text(value) as Value;
    if (typeof value !== "object" || value === null) return value;
    let copy: Value | undefined;
    for (const key in value) {
      const masked = this.value(value[key]);
      if (Object.is(masked, value[key])) continue;
      copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Value;
      copy[key] = masked;
    }
    return copy ?? value;
  }

  /** For output that comes in pieces, where a secret may be split between two. `end` passes on what was held back. */
  stream(emit: (text: string) => void): { write(text: string): void; end(): void } {
    let held = "";
    const pass = (length: number): void => {
      if (length > 0) emit(held.slice(0, length));
      held = held.slice(length);
    };
    return {
      write: (text) => {
        held = this.text(held + text);
        pass(held.length - this.#openLength(held));
      },
      end: () => pass(held.length),
    };
  }

  /** The length of the longest end of `text` that more text could make into a secret. */
  #openLength(text: string): number {
    const tail = text.slice(-MOST_HELD);
    let longest = 0;
    for (const secret of this.#known.keys()) {
      let at = tail.indexOf(secret.charAt(0), tail.length - secret.length + 1);
      while (at >= 0 && !secret.startsWith(tail.slice(at))) at = tail.indexOf(secret.charAt(0), at + 1);
      if (at >= 0) longest = Math.max(longest, tail.length - at);
    }
    return longest;
  }
}

/** The longest first, since one secret may hold another. */
function anyOf(secrets: string[]): RegExp {
  const escaped = secrets.sort((a, b) => b.length - a.length).map(escapeRegExp);
  return new RegExp(escaped.join("|"), "g");
}
