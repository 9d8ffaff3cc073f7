import type { Entry, Message } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import { RUN_CODE } from "../run-code.ts";
import { historyTokens, textTokens } from "./estimate.ts";

/** The size of the next request: the provider's last figure, plus an estimate of the messages since. */
export class Meter {
  readonly #log: SessionLog;
  /** The tokens up to and including a message, so that none is estimated twice. Void once that has left the history. */
  #counted: { tokens: number; last: Message } | undefined;
  /** As of the entry being heard, which in a replay is not the log's last. */
  #last: Message | undefined;
  #model = "";
  #summarising = false;

  constructor(log: SessionLog) {
    this.#log = log;
    log.follow((entry) => this.#hear(entry));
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

  #hear(entry: Entry): void {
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
