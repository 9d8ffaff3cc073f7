import { isatty } from "node:tty";
import { chooseNumber } from "#config/choice.ts";
import { findFolders } from "#guards/config/folders.ts";
import { shown } from "#text/printable.ts";
import { columns } from "../columns.ts";
import type { Flags } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import { complain, EXIT, interruption, stderr, stdout } from "../process.ts";
import { makeTemp, removeTemp } from "./context.ts";
import { type Evaluation, runTrials, tryBaselines, unrunnableFixtures } from "./evaluation.ts";
import { findFixtures } from "./fixture.ts";
import { inShard, type Trial, trialsOf } from "./plan.ts";
import { EvalRecord, mergeShards } from "./record.ts";
import { passes, SCRIPTED_NOTICE, tally } from "./reports.ts";
import { type Prepared, prepare } from "./setup.ts";

export async function evaluate(invocation: Invocation): Promise<number> {
  const { flags, words, env } = invocation;
  const least = chooseNumber(
    { "--min-pass": flags["min-pass"]?.replace(/%$/, "") },
    { least: 0, most: 100, fractions: true },
  );
  if (words[0] === "list") return list(words.slice(1));
  if (words[0] === "merge") {
    const record = mergeShards(words.slice(1), flags.out || "eval-results");
    return conclude(record, record.trials, [], least);
  }

  const fixtures = findFixtures(words);
  const jobs = chooseNumber({ "--jobs": flags.jobs }, { least: 1, most: 256 }) ?? 2;
  const temp = makeTemp(findFolders(".", env).temp);
  process.on("exit", () => removeTemp(temp));
  const signal = interruption();
  try {
    const prepared = await prepare(invocation, fixtures, temp, signal);
    const evaluation = { fixtures, context: prepared.context, jobs };
    return await (flags["baseline-only"] ? showBaselines(evaluation) : score(evaluation, prepared, flags, least));
  } catch (error) {
    if (!signal.aborted) throw error;
    complain("Interrupted. The same command goes on from here.");
    return EXIT.interrupted;
  }
}

function list(words: readonly string[]): number {
  const rows = findFixtures(words).map(({ name, about, task, needs }) => [
    name,
    about ??
      task
        .split("\n", 1)
        .join()
        .replace(/^#+\s*/, ""),
    needs.join(" "),
  ]);
  stdout(columns([["Fixture", "Task", "Needs"], ...rows]));
  return EXIT.ok;
}

async function showBaselines(evaluation: Evaluation): Promise<number> {
  const tried = await tryBaselines(evaluation);
  const words = { fails: "fails, as it should", passes: "PASSES ALREADY", "cannot run": "CANNOT RUN" };
  stdout(columns(tried.map(({ name, state, detail }) => [name, words[state], detail])));
  return tried.every(({ state }) => state === "fails") ? EXIT.ok : EXIT.error;
}

async function score(
  evaluation: Evaluation,
  { plan, candidates }: Prepared,
  flags: Flags,
  least?: number,
): Promise<number> {
  const { scripted } = plan;
  const out = flags.out || (scripted ? "eval-results-scripted" : "eval-results");
  const own = inShard(trialsOf(plan), flags.shard);
  const done = new Set(
    EvalRecord.resume(out, plan)
      ?.rows()
      .map(({ number }) => number),
  );
  const due = own.filter(({ number }) => !done.has(number));
  const wanted = new Set(due.map(({ fixture }) => fixture));
  // The results folder is created only after this, so that a faulty fixture leaves no plan that would block the rerun.
  const unrunnable = await unrunnableFixtures({
    ...evaluation,
    fixtures: evaluation.fixtures.filter(({ name }) => wanted.has(name)),
  });
  const record = EvalRecord.open(out, plan);
  const notes = [...unrunnable.values()];
  notes.forEach(complain);

  const trials = due.filter(({ fixture }) => !unrunnable.has(fixture));
  const earlier = own.length - due.length;
  const going = earlier > 0 ? `, after ${earlier} done earlier` : "";
  stderr(`${scripted ? "Scripted trials" : "Trials"} to run: ${trials.length}${going}.\n`);
  const terminal = isatty(2) && evaluation.context.env.TERM !== "dumb";
  const display = { write: stderr, scripted, columns: terminal ? () => process.stderr.columns || 80 : undefined };
  try {
    await runTrials(evaluation, candidates, record, { trials, earlier, display });
  } catch (error) {
    record.report(notes);
    throw error;
  }
  return conclude(record, own, notes, least);
}

/** Writes the reports. The exit code depends only on `own`, the trials that this command was to cover. */
function conclude(record: EvalRecord, own: readonly Trial[], notes: readonly string[], least = 0): number {
  const numbers = new Set(own.map(({ number }) => number));
  const report = record.report(notes);
  const rows = report.rows.filter(({ number }) => numbers.has(number));
  if (record.plan.scripted) stdout(`${SCRIPTED_NOTICE}\n`);
  stdout(`${rows.length} of ${own.length} trials: ${tally(rows)}.\nWrote ${shown(report.files.join(" and "))}\n`);
  if (rows.length < own.length) {
    complain(
      `Trials with no result: ${own.length - rows.length}. ${notes.length > 0 ? "Mend the cause above, and run this again." : "Run the shards that are missing, and merge again."}`,
    );
    return EXIT.error;
  }
  if (100 * passes(rows) >= least * rows.length) return EXIT.ok;
  complain(`${passes(rows)} of ${rows.length} trials passed, which is under --min-pass ${least}.`);
  return EXIT.unproven;
}
