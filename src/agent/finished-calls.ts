// The results that a failed program had got. The model is shown them, and later programs read them as `recovered[n]`.
import { kindOf } from "#guards/builtin-tools.ts";
import { briefly } from "#log/account.ts";
import type { SessionLog } from "#log/log.ts";
import type { CallOutcome, ProgramError } from "#runner/program.ts";

/** Characters of results that are held, for one program and for the session. */
const MOST_HELD = 16 * 1024 * 1024;
const MOST_CALLS = 1000;
const MOST_FAILURES = 100;
/** Their results say nothing that the rest of the report does not. `run_script` gives the host only a script's source. */
const NOT_WORTH_KEEPING = /^(#|(create|get|update)_goal$|(write|edit)_file$|apply_patch$|run_script$)/;

interface FinishedCall {
  /** Its place among the program's calls. */
  order: number;
  tool: string;
  args: unknown;
  value: unknown;
  size: number;
}

export interface RecoveredCall {
  index: number;
  /** The tool and its arguments, in brief. */
  call: string;
  value: unknown;
  /** A read, which costs little to repeat. */
  cheap: boolean;
}

/** Watches the calls of one program. */
export class FinishedCalls {
  readonly #cheap = new Recent<FinishedCall>();
  readonly #costly = new Recent<FinishedCall>();
  readonly #failures: { tool: string; args: unknown; message: string }[] = [];
  #issued = 0;

  /** Gives back `outcome` itself, so that a call's answer comes no later for being watched. */
  watch(tool: string, args: unknown, outcome: CallOutcome | Promise<CallOutcome>): typeof outcome {
    const order = this.#issued++;
    const note = (ended: CallOutcome): void => {
      if (!ended.ok) {
        if (this.#failures.push({ tool, args, message: ended.failure.message }) > MOST_FAILURES) this.#failures.shift();
      } else if (ended.value !== undefined && !NOT_WORTH_KEEPING.test(tool)) {
        const { value } = ended;
        (isCheap(tool) ? this.#cheap : this.#costly).add({ order, tool, args, value, size: roughSize(value) });
      }
    };
    if (outcome instanceof Promise) void outcome.then(note);
    else note(outcome);
    return outcome;
  }

  get all(): FinishedCall[] {
    return [...this.#cheap.items, ...this.#costly.items].sort((a, b) => a.order - b.order);
  }

  /** The call whose failure ended the program, also when the program wrapped its message in another. */
  culprit({ message }: ProgramError): string | undefined {
    const failed = this.#failures.findLast((failure) => failure.message && message.includes(failure.message));
    return failed && `${failed.tool} ${briefly(failed.args)}`;
  }
}

/** The results that a session holds for later programs. They last until the process ends. */
export class RecoveredResults {
  readonly #log: SessionLog;
  readonly #cheap = new Recent<{ index: number; value: unknown; size: number }>();
  readonly #costly = new Recent<{ index: number; value: unknown; size: number }>();
  #next: number | undefined;

  constructor(log: SessionLog) {
    this.#log = log;
  }

  keep(finished: FinishedCalls): RecoveredCall[] {
    return finished.all.map(({ tool, args, value, size }) => {
      this.#next ??= this.#firstUnused();
      const [index, cheap] = [this.#next++, isCheap(tool)];
      (cheap ? this.#cheap : this.#costly).add({ index, value, size });
      return { index, call: `${tool} ${briefly(args)}`, value, cheap };
    });
  }

  /** The JSON text of `recovered`, for a program that may name it. */
  jsonFor(code: string): string | undefined {
    if (!code.includes("recovered")) return undefined;
    const held = [...this.#cheap.items, ...this.#costly.items];
    return JSON.stringify(held.map(({ index, value }) => [index, value]));
  }

  /** A resumed session's history names results that are gone. Their numbers must not come to mean others. */
  #firstUnused(): number {
    const named = this.#log.messages.flatMap(({ text }) => [...text.matchAll(/recovered\[(\d{1,9})\]/g)]);
    return named.reduce((next, [, index]) => Math.max(next, Number(index) + 1), 0);
  }
}

/** Drops its oldest items when it holds too much. */
class Recent<Item extends { size: number }> {
  readonly items: Item[] = [];
  #size = 0;

  add(item: Item): void {
    if (item.size > MOST_HELD) return;
    this.items.push(item);
    this.#size += item.size;
    while (this.#size > MOST_HELD || this.items.length > MOST_CALLS) this.#size -= this.items.shift()?.size ?? 0;
  }
}

function isCheap(tool: string): boolean {
  return kindOf(tool) === "read" || kindOf(tool) === "search";
}

/** It is taken for every call, so a list is judged by its first item. */
function roughSize(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (Array.isArray(value)) return value.length * roughSize(value[0]);
  if (typeof value !== "object" || value === null) return 8;
  return Object.values(value).reduce((size: number, part) => size + 16 + roughSize(part), 0);
}
