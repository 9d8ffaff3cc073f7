/**
 * Reviews the changes, and has a second subagent try to refute each finding.
 * @input [focus] What to look at most
 * @input [base=HEAD] The commit to compare with
 */
interface Finding {
  path: string;
  line: number;
  problem: string;
}

const FINDINGS = {
  type: "object",
  required: ["findings"],
  properties: {
    findings: {
      type: "array",
      items: {
        type: "object",
        required: ["path", "line", "problem"],
        properties: { path: { type: "string" }, line: { type: "integer" }, problem: { type: "string" } },
      },
    },
  },
};
const VERDICT = {
  type: "object",
  required: ["real", "reason"],
  properties: { real: { type: "boolean" }, reason: { type: "string" } },
};
const LONGEST_DIFF = 60_000;

async function git(...args: string[]) {
  const { exitCode, stdout, stderr } = await tools.run_command({ command: "git", args });
  if (exitCode !== 0) throw new Error(`git ${args.join(" ")} failed: ${stderr}`);
  return stdout.trim();
}

export default async function () {
  const diff = await git("diff", inputs.base, "--");
  const added = await git("ls-files", "--others", "--exclude-standard", "--", ":!.agent");
  if (!diff && !added) return `Nothing differs from ${inputs.base}.`;

  const { findings }: { findings: Finding[] } = await tools.task({
    description: "Review",
    agent: "explore",
    schema: FINDINGS,
    prompt: [
      `Review these changes for faults that would harm a user. Read the code around them. ${inputs.focus}`,
      diff.slice(0, LONGEST_DIFF),
      diff.length > LONGEST_DIFF && `That is only the start. git diff ${inputs.base} has the rest.`,
      added && `These files are new, so read them:\n${added}`,
    ]
      .filter(Boolean)
      .join("\n\n"),
  });

  const lines = await Promise.all(
    findings.map(async ({ path, line, problem }) => {
      const { real, reason } = await tools.task({
        description: `Verify ${path}:${line}`,
        agent: "explore",
        schema: VERDICT,
        prompt: `A reviewer says of ${path}:${line}: ${problem}\nRead the code and try to refute it. Is the fault real?`,
      });
      return `${real ? "Confirmed" : "Disputed"}: ${path}:${line}: ${problem}\n  ${reason}`;
    }),
  );
  return lines.sort().join("\n") || "The review found no fault.";
}
