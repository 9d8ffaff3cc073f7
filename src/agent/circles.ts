// Notices a model that repeats itself and gets nowhere. It reads each step from the log.
import type { Entry } from "#log/entry.ts";
import { runsCommand, subjectOf } from "#text/call-summary.ts";
import { shortened } from "#text/printable.ts";

/** Steps in a row that each repeat a recent one. */
const REPEATS = { advise: 2, stop: 8 };
/** Steps in which one command has failed, with no file changed in between. */
const FAILURES = { advise: 3, stop: 10 };
const REMEMBERED_STEPS = 12;
/** A step that waits for something counts for this little, so that only polling without end is stopped. */
const WAITING_WEIGHT = 1 / 32;
/** While a job runs, any step may be a look at its progress. */
const BESIDE_JOB_WEIGHT = 1 / 8;

const WAITS = /\bsleep[ (]|\bsetTimeout\(/;
/** Durations, times of day, and where cut output and recovered results are kept, differ between runs that are otherwise the same. */
const INCIDENTAL =
  /\b\d+(\.\d+)? ?(ms|s|seconds)\b|\b\d\d:\d\d:\d\d(\.\d+)?|duration_ms:? [\d.]+|\.agent\/\S+|recovered\[\d+\]/g;

export interface Circle {
  /** What the model does, as the end of a sentence. */
  what: string;
  /** It was advised, and has gone on. */
  stop: boolean;
}

export class Circles {
  #entries: Entry[] = [];
  #recent: string[] = [];
  #repeats = 0;
  readonly #failures = new Map<string, number>();
  #advised = false;

  take(entry: Entry): void {
    if (entry.type === "user" && entry.steering) this.#startOver();
    else this.#entries.push(entry);
  }

  /** After a step. A circle is reported when it is first seen, and when it must stop. */
  endStep(hasJobs: boolean): Circle | undefined {
    const step = this.#entries.splice(0);
    const weight = waits(step) ? WAITING_WEIGHT : hasJobs ? BESIDE_JOB_WEIGHT : 1;
    this.#countRepeat(step, weight);
    this.#countFailures(step, weight);
    const [command = "", failures = 0] = [...this.#failures].sort((a, b) => b[1] - a[1])[0] ?? [];
    const reached = (level: "advise" | "stop"): boolean =>
      this.#repeats >= REPEATS[level] || failures >= FAILURES[level];
    const isNew = !this.#advised;
    this.#advised = reached("advise");
    if (!reached("stop") && !(this.#advised && isNew)) return undefined;
    const what =
      failures >= FAILURES.advise
        ? `\`${shortened(command, 80)}\` keeps failing, with no file changed in between`
        : "the same calls keep giving the same results";
    return { what, stop: reached("stop") };
  }

  #countRepeat(step: readonly Entry[], weight: number): void {
    const key = keyOf(step);
    this.#repeats = key !== undefined && this.#recent.includes(key) ? this.#repeats + weight : 0;
    if (key !== undefined) this.#recent = [...this.#recent, key].slice(-REMEMBERED_STEPS);
  }

  #countFailures(step: readonly Entry[], weight: number): void {
    if (changedIn(step).length > 0) {
      this.#failures.clear();
      return;
    }
    const commands = step.filter((entry) => entry.type === "call").filter(({ tool }) => runsCommand(tool));
    const failed = new Map(commands.map(({ args, ok, exitCode }) => [subjectOf(args), !ok || Boolean(exitCode)]));
    for (const [command, hasFailed] of failed) {
      if (hasFailed) this.#failures.set(command, (this.#failures.get(command) ?? 0) + weight);
      else this.#failures.delete(command);
    }
    // A command that is no longer being run is no circle, however often it failed.
    for (const [command, count] of this.#failures)
      if (!failed.has(command)) this.#failures.set(command, Math.max(count - 0.25, 0));
  }

  #startOver(): void {
    this.#recent = [];
    this.#repeats = 0;
    this.#failures.clear();
  }
}

function changedIn(step: readonly Entry[]): string[] {
  return step.flatMap((entry) => (entry.type === "result" ? entry.changed : []));
}

function waits(step: readonly Entry[]): boolean {
  return step.some((entry) =>
    entry.type === "call"
      ? entry.tool === "terminal_session" && entry.ok
      : entry.type === "program" && WAITS.test(entry.code),
  );
}

/** What a step did and got. Undefined when it changed a file whose new content the log does not show: that counts as progress. */
function keyOf(step: readonly Entry[]): string | undefined {
  const digests = new Map(step.flatMap((entry) => (entry.type === "seen" ? entry.files : [])));
  const contents = changedIn(step).map((path) => digests.get(path));
  if (contents.includes(undefined)) return undefined;
  const facts = step.flatMap((entry): unknown[] => {
    if (entry.type === "call") return [entry.tool, entry.args, entry.exitCode];
    if (entry.type === "report") return [entry.text.replace(INCIDENTAL, "")];
    return entry.type === "state" || entry.type === "state_delta" ? [entry] : [];
  });
  const hasCalls = step.some(({ type }) => type === "call");
  const code = step.flatMap((entry) => (entry.type === "program" && !hasCalls ? entry.code.trim() : []));
  return JSON.stringify([facts, code, contents]);
}
