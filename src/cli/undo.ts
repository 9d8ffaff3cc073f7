// `undo` and `redo`.

import { undoEntry } from "#conversation/history-actions.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { within } from "#guards/paths.ts";
import { storedIds } from "#log/folder.ts";
import { Marks } from "#log/marks.ts";
import { redoTurn, type TurnName, undoTurn } from "#system/undo/undo.ts";
import { printable } from "#text/printable.ts";
import type { Invocation } from "./invocation.ts";
import { complain, EXIT, stdout } from "./process.ts";

const MOST_LISTED = 20;
const UNDO = { name: "undo" as "undo" | "redo", past: "Undid", opposite: "redo", reverse: undoTurn };
const REDO: typeof UNDO = { name: "redo", past: "Redid", opposite: "undo", reverse: redoTurn };

export const undo = (invocation: Invocation) => step(UNDO, invocation);
export const redo = (invocation: Invocation) => step(REDO, invocation);

async function step({ name, past, opposite, reverse }: typeof UNDO, { flags, words, env }: Invocation) {
  if (words.length > 0) throw new ConfigError(`${name} takes no arguments. Run it again for each further turn.`);
  const { workspace, data } = findFolders(flags.workspace ?? ".", env);
  const ids = storedIds(workspace);
  const [only, another] = ids.filter((id) => flags.session && id.startsWith(flags.session));
  const session = only && !another ? only : flags.session;
  const result = await reverse({ workspace, data, env }, { session, force: flags.force });
  // Only the process that has the session open can write its log, so leave a mark for it to log.
  if (result.status === "done" && ids.includes(result.turn.session))
    new Marks(data, result.turn.session).add("undo", {
      ...undoEntry(name, result, workspace),
      id: crypto.randomUUID(),
    });
  const names = (paths: string[]) => listed(paths.map((path) => within(workspace, path) ?? path));
  if (flags.json) stdout(`${JSON.stringify({ type: name, ...result })}\n`);
  if (result.status === "running") {
    complain(`${titled(result.turn)} is still running. Wait for it or stop it, then ${name}.`);
    return EXIT.error;
  }
  if (result.status === "edited") {
    const cure = `cst-ptc ${name} --force goes ahead, and cst-ptc ${opposite} then brings the edit back.`;
    complain(
      `Nothing was changed: ${name} would lose an edit made since to ${names(result.edited).join(", ")}. ${cure}`,
    );
    return EXIT.error;
  }
  if (flags.json) return EXIT.ok;
  if (result.status === "nothing") {
    stdout(`There is nothing to ${name}.\n`);
    return EXIT.ok;
  }
  const lines = [
    `${past} ${titled(result.turn)}.`,
    ...names(result.restored).map((path) => `  restored ${path}`),
    ...names(result.removed).map((path) => `  removed ${path}`),
    ...names(result.skipped).map((path) => `  skipped ${path} (too large, unreadable, or moved in from elsewhere)`),
    ...(result.uncovered ? ["A command in that turn ran with no snapshot, so what it changed stays."] : []),
  ];
  stdout(printable(`${lines.join("\n")}\n`));
  return EXIT.ok;
}

function titled({ label }: TurnName): string {
  const line = label.trim().replace(/\s+/g, " ");
  if (!line) return "a turn";
  return `"${line.length > 60 ? `${line.slice(0, 60)}…` : line}"`;
}

function listed(names: string[]): string[] {
  if (names.length <= MOST_LISTED) return names;
  return [...names.slice(0, MOST_LISTED), `${names.length - MOST_LISTED} more`];
}
