import { describeFinding } from "#conversation/remote/findings.ts";
import type { Judgement } from "#guards/chain.ts";
import type { Finding } from "#guards/rule-evaluation.ts";
import { shellWord } from "#guards/shell/quoting.ts";
import { Checker } from "#platform/local/checker.ts";
import { guardStatus } from "#platform/local/guard-status.ts";
import { printable } from "#text/printable.ts";
import { type Invocation, loadGuardSetup } from "../invocation.ts";
import { stdout } from "../process.ts";

/** A folder's contents are judged one by one, and there can be thousands. */
const MOST_ALLOWED_PATHS = 20;

/** `guard check -- COMMAND…`: each thing that the line would do, and why it got its decision. */
export async function explain(invocation: Invocation): Promise<number> {
  const setup = await loadGuardSetup(invocation, "basic");
  const checker = new Checker(setup);
  const command = lineOf(invocation.words);
  const judgement = checker.judge({ tool: "run_shell", args: { command } });
  checker.sandbox.close();

  const isRoutine = ({ decision, effect }: Finding): boolean => decision === "allow" && effect?.kind === "path";
  const distinct = new Map(judgement.findings.map((finding) => [rowOf(finding, setup.folders.workspace), finding]));
  const omitted = new Set([...distinct.values()].filter(isRoutine).slice(MOST_ALLOWED_PATHS));
  const rows = [...distinct].filter(([, finding]) => !omitted.has(finding)).map(([row]) => row);
  if (omitted.size > 0) rows.push(`  allow  ${omitted.size} more paths`);
  stdout(
    printable(
      `${judgement.decision}: ${command}\n\n${rows.join("\n")}\n\n${summaryOf(judgement)}\nJudged with ${guardStatus(setup)}.\n`,
    ),
  );
  return 0;
}

/** One word is a whole line. Of several, the caller's shell has taken the quotes, so they are put back. */
function lineOf(words: readonly string[]): string {
  if (words.length === 1) return words.join("");
  return words.map((word) => shellWord(word, /^[^\s'"]+$/)).join(" ");
}

function rowOf(finding: Finding, workspace: string): string {
  const { decision, action, subject, rule, origin, reason } = describeFinding(finding, workspace);
  const head = `  ${decision.padEnd(5)}  ${action.padEnd(7)}  ${subject}`.trimEnd();
  if (decision === "allow" && rule === "mode" && action !== "run") return head;
  return `${head}\n${" ".repeat(18)}${reason} [${origin ? `${rule}, ${origin}` : rule}]`;
}

function summaryOf({ decision, rule, sandboxed, network, byHost }: Judgement): string {
  const reach = byHost ? "with the network host by host" : `${network ? "with" : "without"} the network`;
  const where = sandboxed ? `in the OS sandbox, ${reach}` : "with no OS sandbox";
  if (decision === "deny") return `Refused by the rule "${rule}".`;
  return decision === "ask" ? `It asks first, then runs ${where}.` : `It runs unasked, ${where}.`;
}
