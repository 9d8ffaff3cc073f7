/**
 * Has a subagent mend what makes a check fail, round after round, until it passes.
 * @input check The command that must exit 0
 * @input [rounds=5] The most subagents to start
 */
export default async function () {
  const rounds = Number(inputs.rounds);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error("rounds must be a whole number from 1.");
  const tried: string[] = [];
  for (;;) {
    const { exitCode, stdout, stderr } = await tools.run_shell({ command: inputs.check, timeout: 600 });
    if (exitCode === 0) return `\`${inputs.check}\` passes. Rounds of fixing: ${tried.length}.`;
    const output = `${stdout}${stderr}`.slice(-6000);
    if (tried.length === rounds) throw new Error(`\`${inputs.check}\` still fails after round ${rounds}:\n${output}`);
    const report = await tools.task({
      description: `Fix, round ${tried.length + 1}`,
      prompt: [
        `\`${inputs.check}\` exits ${exitCode}. Mend the cause. Do not weaken the check or its tests.`,
        `The end of its output:\n${output}`,
        ...tried.map((earlier) => `An earlier round was not enough. It reported:\n${earlier}`),
      ].join("\n\n"),
    });
    tried.push(String(report).slice(0, 1000));
  }
}
