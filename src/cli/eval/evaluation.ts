// Runs the trials that a record still lacks.
import { ConfigError } from "#guards/config/config-error.ts";
import { duration, wholeSeconds } from "#text/figures.ts";
import { shown } from "#text/printable.ts";
import type { Candidate } from "./candidates.ts";
import { type Baseline, baselines } from "./check.ts";
import type { TrialContext } from "./context.ts";
import type { Fixture } from "./fixture.ts";
import type { Row, Trial } from "./plan.ts";
import type { EvalRecord } from "./record.ts";
import { outcomeOf } from "./reports.ts";
import { runTrial } from "./trial.ts";

export interface Evaluation {
  fixtures: readonly Fixture[];
  context: TrialContext;
  jobs: number;
}

export function tryBaselines({ fixtures, context, jobs }: Evaluation): Promise<(Baseline & { name: string })[]> {
  const baselineOf = baselines(context);
  return inParallel(fixtures, jobs, async (fixture) => ({ name: fixture.name, ...(await baselineOf(fixture)) }));
}

/** Before a token is spent: the fixtures that cannot run here, each with the reason. One that would pass unaided is refused. */
export async function unrunnableFixtures(evaluation: Evaluation): Promise<Map<string, string>> {
  const tried = await tryBaselines(evaluation);
  const passing = tried.find(({ state }) => state === "passes");
  if (passing)
    throw new ConfigError(`The check of ${passing.name} passes before any work is done. Make it test the task.`);
  const unrunnable = tried.filter(({ state }) => state === "cannot run");
  return new Map(unrunnable.map(({ name, detail }) => [name, `${name} was not run, and has no score: ${detail}.`]));
}

export async function runTrials(
  { fixtures, context, jobs }: Evaluation,
  candidates: readonly Candidate[],
  record: EvalRecord,
  { trials, earlier, display }: { trials: readonly Trial[]; earlier: number; display: Display },
): Promise<void> {
  using progress = new Progress(display, earlier + trials.length, earlier);
  await inParallel(trials, jobs, async (trial) => {
    const fixture = fixtures.find(({ name }) => name === trial.fixture);
    const candidate = candidates.find(({ label }) => label === trial.model);
    if (!fixture || !candidate) throw new Error(`trial ${trial.number} is not of this evaluation`);
    const { score, events } = await runTrial(trial, fixture, candidate, context);
    record.save(trial, score, events);
    progress.add({ ...trial, ...score });
  });
}

interface Display {
  write(text: string): void;
  /** The terminal's width. Absent for a log, which gets no bar. */
  columns?(): number;
  scripted: boolean;
}

const BAR = 24;
const CLEAR = "\r\x1b[K";

/** A line for each trial that ends and, on a terminal, a bar below them. */
class Progress implements Disposable {
  readonly #began = performance.now();
  readonly #timer = setInterval(() => this.#draw(), 1000);
  #ended = 0;
  #passed = 0;

  /** `earlier` of the `total` were done before this start. */
  constructor(
    private readonly display: Display,
    private readonly total: number,
    private readonly earlier: number,
  ) {
    this.#draw();
  }

  add(row: Row): void {
    this.#ended++;
    if (row.outcome === "pass") this.#passed++;
    const { fixture, model, protocol, preset, seconds, detail } = row;
    const what = `${fixture} ${model} ${protocol} ${preset} ${duration(seconds * 1000)}${detail && `: ${detail}`}`;
    this.#clear();
    this.display.write(`[${this.earlier + this.#ended}/${this.total}] ${outcomeOf(row)} ${shown(what)}\n`);
    this.#draw();
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.#clear();
  }

  #clear(): void {
    if (this.display.columns) this.display.write(CLEAR);
  }

  #draw(): void {
    const { columns, write, scripted } = this.display;
    if (!columns) return;
    const done = this.earlier + this.#ended;
    const ms = performance.now() - this.#began;
    const bar = "#".repeat(Math.floor((BAR * done) / Math.max(this.total, 1))).padEnd(BAR, "-");
    const left = this.#ended > 0 ? `, about ${wholeSeconds((ms / this.#ended) * (this.total - done))} left` : "";
    const line = `${scripted ? "scripted " : ""}[${bar}] ${done}/${this.total}, ${this.#passed} passed, ${wholeSeconds(ms)}${left}`;
    // A line that wraps could not be drawn over.
    write(CLEAR + line.slice(0, columns() - 1));
  }
}

/** Does `work` for each item, `jobs` at a time. After a failure no more is begun, and it is thrown once the rest have ended. */
async function inParallel<Item, Value>(
  items: readonly Item[],
  jobs: number,
  work: (item: Item) => Promise<Value>,
): Promise<Value[]> {
  const queue = items.entries();
  const values: Value[] = [];
  const failures: unknown[] = [];
  async function worker(): Promise<void> {
    for (const [at, item] of queue) {
      if (failures.length > 0) return;
      try {
        values[at] = await work(item);
      } catch (error) {
        failures.push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: jobs }, worker));
  if (failures.length > 0) throw failures[0];
  return values;
}
