/**
 * Tries a task several ways in private copies, and merges the smallest change that passes the check.
 * @input task What to do
 * @input check The command that must exit 0
 * @input [n=3] How many attempts
 */
const APPROACHES = [
  "Make the smallest change that can work.",
  "Find the root cause first, and mend it there.",
  "Look for how this project solves such things elsewhere, and follow that.",
  "Pass over the first approach that comes to mind, and take another.",
];

const changedLines = (diff: string) => diff.match(/^[+-](?!\+\+ |-- )/gm)?.length ?? 0;

export default async function () {
  const n = Number(inputs.n);
  if (!Number.isInteger(n) || n < 1 || n > 20) throw new Error("n must be a whole number from 1 to 20.");
  const outcomes = await Promise.allSettled(
    Array.from({ length: n }, (_, i) =>
      tools.task({
        description: `Attempt ${i + 1}`,
        prompt: `${inputs.task}\n\n${APPROACHES[i % APPROACHES.length]} Do not weaken the check or its tests.`,
        isolate: true,
        check: inputs.check,
      }),
    ),
  );
  for (const outcome of outcomes)
    if (outcome.status === "rejected") console.log(`An attempt failed: ${outcome.reason}`);

  const proven = outcomes
    .flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []))
    .filter((attempt) => attempt.proven && attempt.changed.length > 0)
    .sort((a, b) => changedLines(a.diff) - changedLines(b.diff));
  const [best] = proven;
  if (!best) throw new Error(`No attempt made a change that passes \`${inputs.check}\`, so nothing was merged.`);
  const { paths } = await tools.merge_task({ id: best.id });
  return `${proven.length} of ${n} passed. Merged the smallest, which changes ${paths.join(", ")}.\n${best.report}`;
}
