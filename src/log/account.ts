import type { Entry, StartEntry } from "./entry.ts";

type Named = Pick<StartEntry, "tool" | "args">;

const MOST_LISTED = 40;
const MOST_READS_LISTED = 10;
const LONGEST_ARGUMENTS = 200;

/** The name under which a review of staged changes is logged. */
export const REVIEW = "review_changes";

/** What became of the calls of one program, told to the model when the program was cut short. */
export class Account {
  readonly #started = new Map<number | undefined, Named>();
  readonly #finished = new CallList(MOST_LISTED);
  readonly #read = new CallList(MOST_READS_LISTED);
  readonly #failed = new CallList(MOST_LISTED);
  readonly #unrun = new CallList(MOST_LISTED);
  #staged: Named[] = [];

  take(entry: Entry): void {
    if (entry.type === "start") this.#started.set(entry.step, entry);
    if (entry.type !== "call") return;
    const started = this.#started.has(entry.step);
    if (started && entry.stopped) return;
    this.#started.delete(entry.step);
    if (entry.tool === REVIEW) {
      const list = entry.ok ? this.#finished : started ? this.#failed : this.#unrun;
      for (const call of this.#staged) list.add(call);
      this.#staged = [];
    } else if (entry.decision === "deny" || entry.stopped) this.#unrun.add(entry);
    else if (!entry.ok) this.#failed.add(entry);
    else if (entry.staged) this.#staged.push(entry);
    else (started ? this.#finished : this.#read).add(entry);
  }

  text(): string {
    const started = [...this.#started.values()];
    const writingStaged = started.some(({ tool }) => tool === REVIEW);
    const unknown = new CallList(MOST_LISTED, writingStaged ? this.#staged : started);
    const unwritten = new CallList(MOST_LISTED, writingStaged ? [] : this.#staged);
    return [
      ...this.#read.lines("Finished, and changed no file:"),
      ...this.#finished.lines("Finished, so do not repeat:"),
      ...this.#failed.lines("Failed:"),
      ...unknown.lines("Started, outcome unknown. Look at what it did before you repeat it:"),
      ...unwritten.lines("Held for the user's review, and never written:"),
      ...this.#unrun.lines("Refused or stopped, with nothing changed:"),
      "Any other call that changes something never ran.",
    ].join("\n");
  }
}

/** Keeps the latest calls, and counts the rest. */
class CallList {
  readonly #most: number;
  readonly #latest: Named[] = [];
  #earlier = 0;

  constructor(most: number, calls: readonly Named[] = []) {
    this.#most = most;
    for (const call of calls) this.add(call);
  }

  add(call: Named): void {
    if (this.#latest.push(call) <= this.#most) return;
    this.#latest.shift();
    this.#earlier++;
  }

  lines(heading: string): string[] {
    if (this.#latest.length === 0) return [];
    const earlier = this.#earlier > 0 ? [`- ${this.#earlier} earlier calls, not listed`] : [];
    return [heading, ...earlier, ...this.#latest.map(({ tool, args }) => `- ${tool} ${briefly(args)}`)];
  }
}

/** Each text is cut by itself, so that a file's content cannot crowd out its path. */
export function briefly(args: unknown): string {
  const cut = (text: string, most: number): string =>
    text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
  const json = JSON.stringify(args ?? {}, (_, value) =>
    typeof value === "string" ? cut(value, LONGEST_ARGUMENTS) : value,
  );
  return cut(json, 3 * LONGEST_ARGUMENTS);
}
