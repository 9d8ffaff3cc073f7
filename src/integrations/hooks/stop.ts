// The stop event: a goal's check decides whether the work is done.

import { CHECK_SECONDS } from "#agent/dispatch/proof.ts";
import type { Fields } from "#guards/fields.ts";
import { fieldsOf } from "#guards/fields.ts";
import { selfCommand } from "#system/process/self.ts";
import { plainOutput } from "#text/printable.ts";
import { optionalText } from "./event.ts";
import type { HookContext } from "./host.ts";

const MOST_RETURNS = 3;
const MOST_OUTPUT = 4000;

interface Proof {
  outcome: "passed" | "failed" | "refused";
  detail: string;
}

/** Whether the host is stopping again after it was sent back. */
export function wasSentBack(event: Fields): boolean {
  return event.stop_hook_active === true || Number(event.loop_count) > 0;
}

/** `flags` choose the policy. */
export async function stop(context: HookContext, flags: readonly string[]): Promise<Fields | undefined> {
  const { host, event, state } = context;
  const { goal } = state;
  const interrupted = event.status === "aborted" || event.status === "error";
  if (!goal?.check || goal.phase !== "active" || interrupted) return undefined;
  const gaveUp = state.returns > MOST_RETURNS;
  if (gaveUp && wasSentBack(event)) return undefined;

  const { outcome, detail } = await prove(goal.check, flags, context.folders.workspace);
  const decision = outcome === "passed" ? "pass" : "deny";
  await context.audit({
    tool: "stop",
    subject: goal.check,
    decision,
    rule: "goal-check",
    reason: detail.split("\n")[0],
  });
  const count = outcome === "failed" ? (gaveUp ? 0 : state.returns) + 1 : 0;
  state.note({ type: "returns", count });
  if (outcome === "passed") {
    state.note({ type: "goal", goal: { ...goal, phase: "complete" } });
    return undefined;
  }
  if (outcome === "refused" || count > MOST_RETURNS) return host.notice(`The goal is not proven. ${detail}`);
  return host.sendBack(`${detail}\nThe goal is not met until this check passes. Mend the cause, then finish.`);
}

/**
 * The model chose the check, and the host will neither ask about it nor confine it. So it runs as a program of
 * `cst-ptc run`: under the rules, the approval mode and the OS sandbox.
 */
async function prove(check: string, flags: readonly string[], cwd: string): Promise<Proof> {
  const program = `await tools.create_goal(${JSON.stringify({ objective: "Check", check, todos: ["Check"] })});
const ran = await tools.run_shell(${JSON.stringify({ command: check, timeout: CHECK_SECONDS })});
const output = (ran.stdout + ran.stderr).trimEnd();
return { exitCode: ran.exitCode, output: output.slice(-${MOST_OUTPUT}), cut: output.length > ${MOST_OUTPUT} };`;
  const argv = [...selfCommand(), "run", "-", "--json", ...flags];
  const child = Bun.spawn(argv, { cwd, stdin: Buffer.from(program), stderr: "pipe" });
  process.on("exit", () => child.kill());
  const [events, complaint] = await Promise.all([new Response(child.stdout).text(), new Response(child.stderr).text()]);
  const result = events
    .split("\n")
    .map(fieldsOf)
    .findLast(({ type }) => type === "result");
  if (!result?.ok) {
    const why = optionalText(fieldsOf(result?.error), "message") ?? complaint.trim();
    return { outcome: "refused", detail: `The check \`${check}\` could not run. ${why}` };
  }
  const { exitCode, output, cut } = fieldsOf(result.value);
  if (exitCode === 0) return { outcome: "passed", detail: "The check passed." };
  const shown = `${cut ? "[earlier output left out]\n" : ""}${plainOutput(String(output))}`;
  return { outcome: "failed", detail: `The check \`${check}\` failed with exit code ${exitCode}.\n${shown}`.trimEnd() };
}
