// Token counts without a tokenizer.
import type { Entry, Message } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import { RUN_CODE } from "../run-code.ts";

/** About what providers charge for a large image, once they have scaled it down. */
export const IMAGE_TOKENS = 1600;
/** The role and framing of a message or a call. */
const FRAME_TOKENS = 5;

/** A quarter of a token for ASCII, a half for other alphabets, and a whole one for CJK and each half of an emoji. */
function weightOf(code: number): number {
  if (code < 0x80) return 0.25;
  return code < 0x800 ? 0.5 : 1;
}

export function textTokens(text: string): number {
  // Most text is ASCII, and a loop over it is slow at the start, before anything is compiled.
  const others = text.replace(/\p{ASCII}+/gu, "");
  let tokens = (text.length - others.length) * weightOf(0);
  for (let at = 0; at < others.length; at++) tokens += weightOf(others.charCodeAt(at));
  return Math.ceil(tokens);
}

/** The longest start of `text` that is within `tokens`, in whole characters. */
export function headOf(text: string, tokens: number): string {
  let left = tokens;
  let end = 0;
  for (const character of text) {
    left -= weightOf(character.charCodeAt(0)) * character.length;
    if (left < 0) break;
    end += character.length;
  }
  return text.slice(0, end);
}

export function messageTokens(message: Message): number {
  const tokens = FRAME_TOKENS + textTokens(message.text);
  if (message.type !== "assistant") return tokens + (message.images?.length ?? 0) * IMAGE_TOKENS;
  const calls = message.calls.reduce((sum, call) => sum + FRAME_TOKENS + textTokens(call.arguments), 0);
  return tokens + calls + textTokens(message.reasoning ?? "");
}

export function historyTokens(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

/** The size of the next request: the provider's last figure, plus an estimate of the messages since. */
export class Meter {
  readonly #log: SessionLog;
  /** The tokens up to and including a message, so that none is estimated twice. Unused once that message is compacted. */
  #counted: { tokens: number; last: Message } | undefined;
  /** The last message that `#onEntry` has seen. While a log is replayed, that is not the log's last. */
  #last: Message | undefined;
  #model = "";
  #summarising = false;

  constructor(log: SessionLog) {
    this.#log = log;
    log.follow((entry) => this.#onEntry(entry));
  }

  used(): number {
    const { messages } = this.#log;
    const counted = this.#counted;
    const at = counted ? messages.lastIndexOf(counted.last) : -1;
    const tokens = counted && at >= 0 ? counted.tokens + historyTokens(messages.slice(at + 1)) : this.estimated();
    const last = messages.at(-1);
    this.#counted = last && { tokens, last };
    return tokens;
  }

  /** What every request holds besides its messages. */
  fixed(): number {
    return textTokens(this.#log.system) + textTokens(JSON.stringify(RUN_CODE));
  }

  /** The whole request, whatever the provider has said. It reads the whole history. */
  estimated(): number {
    return this.fixed() + historyTokens(this.#log.messages);
  }

  #onEntry(entry: Entry): void {
    switch (entry.type) {
      case "user":
      case "assistant":
      case "report":
        this.#last = entry;
        break;
      case "compaction":
      case "system":
        this.#counted = undefined;
        break;
      case "request":
        this.#summarising = entry.purpose === "compaction";
        // One model's count does not hold for another's tokenizer.
        if (entry.model !== this.#model) this.#counted = undefined;
        this.#model = entry.model;
        break;
      case "usage":
        if (!this.#summarising && entry.input > 0 && this.#last)
          this.#counted = { tokens: entry.input + entry.output, last: this.#last };
        break;
    }
  }
}
