// Runs the trials that a record still lacks.
import { ConfigError } from "#guards/config/config-error.ts";
import type { Bench } from "./bench.ts";
import { type Baseline, baselines } from "./check.ts";
import type { Contestant } from "./contestants.ts";
import type { Fixture } from "./fixture.ts";
import type { Trial } from "./plan.ts";
import { inParallel } from "./pool.ts";
import { type Display, Progress } from "./progress.ts";
import type { EvalRecord } from "./record.ts";
import { runTrial } from "./trial.ts";

export interface Evaluation {
  fixtures: readonly Fixture[];
  bench: Bench;
  jobs: number;
}

export function tryBaselines({ fixtures, bench, jobs }: Evaluation): Promise<(Baseline & { name: string })[]> {
  const baselineOf = baselines(bench);
  return inParallel(fixtures, jobs, async (fixture) => ({ name: fixture.name, ...(await baselineOf(fixture)) }));
}

/** Before a token is spent: the fixtures that cannot run here, each with the reason. One that would pass unaided is refused. */
export async function unfitFixtures(evaluation: Evaluation): Promise<Map<string, string>> {
  const tried = await tryBaselines(evaluation);
  const idle = tried.find(({ state }) => state === "passes");
  if (idle) throw new ConfigError(`The check of ${idle.name} passes before any work is done. Make it test the task.`);
  const unfit = tried.filter(({ state }) => state === "cannot run");
  return new Map(unfit.map(({ name, detail }) => [name, `${name} was not run, and has no score: ${detail}.`]));
}

export async function runTrials(
  { fixtures, bench, jobs }: Evaluation,
  contestants: readonly Contestant[],
  record: EvalRecord,
  { trials, earlier, display }: { trials: readonly Trial[]; earlier: number; display: Display },
): Promise<void> {
  using progress = new Progress(display, earlier + trials.length, earlier);
  await inParallel(trials, jobs, async (trial) => {
    const fixture = fixtures.find(({ name }) => name === trial.fixture);
    const contestant = contestants.find(({ label }) => label === trial.model);
    if (!fixture || !contestant) throw new Error(`trial ${trial.number} is not of this evaluation`);
    const { score, events } = await runTrial(trial, fixture, contestant, bench);
    record.save(trial, score, events);
    progress.add({ ...trial, ...score });
  });
}
