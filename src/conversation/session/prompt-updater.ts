// Tells the model when its tools change: by a message where a new system prompt would lose the provider's cache.
import type { SessionLog } from "#log/log.ts";

const CHANGED = "Your tools have changed.";
const LONGEST_QUOTE = 80;

export class PromptUpdater {
  readonly #log: SessionLog;
  readonly #write: () => string;
  /** What the system prompt and the change messages since add up to. */
  #told = "";
  /** The next request will not extend the last one anyway, and earlier change messages may have left the history. */
  #startsAnew = false;

  /** `write` gives the system prompt as it would be now. */
  constructor(log: SessionLog, write: () => string) {
    this.#log = log;
    this.#write = write;
    log.listen(({ type }) => {
      if (type === "system" || type === "compaction" || type === "rewind") this.#startsAnew = true;
      if (type === "request") this.#startsAnew = false;
    });
    this.rewrite();
  }

  rewrite(): void {
    this.#told = this.#write();
    if (this.#log.system !== this.#log.conceal(this.#told)) this.#log.append({ type: "system", text: this.#told });
  }

  /** Before a request. Once the model has answered, a change is appended as a message. */
  update(): void {
    if (this.#startsAnew || !this.#log.messages.some(({ type }) => type === "assistant")) {
      this.rewrite();
      return;
    }
    const text = this.#write();
    const changes = changeMessage(this.#told, text);
    this.#told = text;
    if (changes) this.#log.append({ type: "user", from: "host", text: changes });
  }
}

/** Each tool, type and skill has one line. */
function changeMessage(before: string, after: string): string | undefined {
  if (before === after) return undefined;
  const [earlier, now] = [new Set(before.split("\n")), new Set(after.split("\n"))];
  const added = [...now.difference(earlier)].filter(Boolean);
  const replaced = new Set(added.map(subjectOf));
  const gone = [...earlier.difference(now)].map(subjectOf).filter((subject) => subject && !replaced.has(subject));
  const parts = [
    ...(gone.length > 0 ? [`No longer declared: ${gone.join(", ")}`] : []),
    ...(added.length > 0 ? ["New, or in place of the earlier line:", ...added] : []),
  ];
  return parts.length > 0 ? [CHANGED, ...parts].join("\n") : undefined;
}

function subjectOf(line: string): string {
  return line
    .slice(0, LONGEST_QUOTE)
    .replace(/[(=:].*/, "")
    .toWellFormed();
}
