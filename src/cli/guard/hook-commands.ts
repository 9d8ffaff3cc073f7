// The `guard` actions that go with a host's hooks: goal, todo and log.
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { type AuditEntry, readAudit } from "#integrations/hooks/audit.ts";
import { changeOf, type PlanCommand } from "#integrations/hooks/plan-commands.ts";
import { workspaceOf } from "#integrations/hooks/workspace.ts";
import { printable } from "#text/printable.ts";
import type { Invocation } from "../invocation.ts";
import { complain, stdout } from "../process.ts";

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

const USUAL_COUNT = "50";

/** `guard log [COUNT]`: the latest entries of this workspace's audit trail. */
export function log({ words, flags, env }: Invocation): number {
  const count = words.join(" ") || USUAL_COUNT;
  if (!/^[1-9]\d*$/.test(count)) throw new ConfigError(`"${count}" is not a count. Try guard log 200.`);
  const here = findFolders(flags.workspace ?? ".", env);
  const entries = readAudit({ ...here, workspace: workspaceOf(here.workspace, here.home) });
  const shown = entries.slice(-Number(count));
  if (shown.length < entries.length)
    complain(`The last ${shown.length} of ${entries.length} entries. For all, run guard log ${entries.length}.`);
  if (entries.length === 0 && !flags.json) stdout("No hook has judged a call in this workspace yet.\n");
  stdout(shown.map((entry) => `${flags.json ? JSON.stringify(entry) : rowOf(entry)}\n`).join(""));
  return 0;
}

function rowOf({ time, host, decision, tool, subject, rule, reason }: AuditEntry): string {
  const head = `${time.slice(0, 19)}Z  ${decision.padEnd(5)}  ${host}  ${tool}  ${subject}`.trimEnd();
  return printable(rule ? `${head}\n    ${reason} [${rule}]` : head);
}
