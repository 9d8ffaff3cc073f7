import { changeOf, type PlanCommand } from "#integrations/hooks/plan-commands.ts";
import { printable } from "#text/printable.ts";
import type { Invocation } from "../invocation.ts";
import { stdout } from "../stdio.ts";

/** `guard goal` and `guard todo`. They write nothing, so they also work in a host's read-only sandbox. */
export function plan(action: PlanCommand["action"], { words, flags }: Invocation): number {
  const change = changeOf({ action, words, check: flags.check });
  const lines = change.type === "todos" ? change.todos.map(({ status, content }) => `${status}: ${content}`) : [];
  if (change.type === "goal") lines.push(`Goal: ${change.goal.objective}`);
  if (change.type === "goal" && change.goal.check) lines.push(`Check, run when you stop: ${change.goal.check}`);
  stdout(
    printable(`${lines.join("\n")}\nThe guard hook records this when an agent runs it as a command of its own.\n`),
  );
  return 0;
}
