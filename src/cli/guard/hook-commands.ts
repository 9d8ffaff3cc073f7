// The `guard` actions that go with a host's hooks: goal, todo and log.

import { workspaceOf } from "#config/workspace-root.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { changeOf, type PlanCommand } from "#integrations/hooks/plan-commands.ts";
import { readTrail, type TrailEntry, unsentNotice } from "#log/trail.ts";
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
  const entries = readTrail(here.data, workspaceOf(here.workspace, here.home));
  const unsent = unsentNotice(here.data);
  if (unsent) complain(unsent);
  const shown = entries.slice(-Number(count));
  if (shown.length < entries.length)
    complain(`The last ${shown.length} of ${entries.length} entries. For all, run guard log ${entries.length}.`);
  if (entries.length === 0 && !flags.json) stdout("No call has been judged in this workspace yet.\n");
  stdout(shown.map((entry) => `${flags.json ? JSON.stringify(entry) : rowOf(entry)}\n`).join(""));
  return 0;
}

function rowOf({ time, host, decision, tool, subject, rule, reason }: TrailEntry): string {
  const head = `${time.slice(0, 19)}Z  ${decision.padEnd(5)}  ${host}  ${tool}  ${subject}`.trimEnd();
  return printable(rule ? `${head}\n    ${reason} [${rule}]` : head);
}
