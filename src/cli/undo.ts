// `undo` and `redo`.

import { setting, settingsFile } from "#config/settings.ts";
import { undoWords } from "#conversation/transcript/wording.ts";
import { undoEntry } from "#conversation/undo-entry.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { shownFrom } from "#guards/paths.ts";
import { storedIds } from "#log/folder.ts";
import { Marks } from "#log/marks.ts";
import type { HistoryPlace } from "#system/undo/store.ts";
import { redoTurn, type UndoResult, undoTurn } from "#system/undo/undo.ts";
import { findHistory } from "#system/undo/workspaces.ts";
import { printable, shortened } from "#text/printable.ts";
import type { Invocation } from "./invocation.ts";
import { complain, EXIT, stdout } from "./process.ts";

const MOST_LISTED = 20;
const UNDO = { name: "undo" as "undo" | "redo", opposite: "redo", reverse: undoTurn };
const REDO: typeof UNDO = { name: "redo", opposite: "undo", reverse: redoTurn };

export const undo = (invocation: Invocation): Promise<number> => step(UNDO, invocation);
export const redo = (invocation: Invocation): Promise<number> => step(REDO, invocation);

/** The history of the workspace, or of the nearest folder above it that has one. */
export function historyPlace({ flags, env }: Invocation): HistoryPlace {
  const { workspace, data, config } = findFolders(flags.workspace ?? ".", env);
  const megabytes = setting("history_size", { env, file: settingsFile(config) });
  return findHistory({ workspace, data, env, megabytes });
}

/** `--session` may give only the start of an id. */
export function sessionNamed({ flags: { session } }: Invocation, { workspace }: HistoryPlace): string | undefined {
  const [only, another] = session ? storedIds(workspace).filter((id) => id.startsWith(session)) : [];
  return only && !another ? only : session;
}

async function step(direction: typeof UNDO, invocation: Invocation): Promise<number> {
  const { flags, words } = invocation;
  const { name, reverse } = direction;
  if (words.length > 0) throw new ConfigError(`${name} takes no arguments. Run it again for each further turn.`);
  const place = historyPlace(invocation);
  const { workspace, data } = place;
  const result = await reverse(place, { session: sessionNamed(invocation, place), force: flags.force });
  // Only the process that has the session open can write its log, so leave a mark for it to log.
  if (result.status === "done" && storedIds(workspace).includes(result.turn.session)) {
    new Marks(data, result.turn.session).add("undo", {
      ...undoEntry(name, result, workspace),
      id: crypto.randomUUID(),
    });
  }
  if (flags.json) stdout(`${JSON.stringify({ type: name, ...result })}\n`);
  if (result.status === "running") {
    const { label } = result.turn;
    complain(
      `${label.trim() ? `"${shortened(label, 60)}"` : "A turn"} is still running. Wait for it or stop it, then ${name}.`,
    );
    return EXIT.error;
  }
  if (result.status === "edited") {
    complain(refusal(direction, result, workspace));
    return EXIT.error;
  }
  if (flags.json) return EXIT.ok;
  const said =
    result.status === "done" ? undoWords(undoEntry(name, result, workspace)).en : `There is nothing to ${name}.`;
  stdout(printable(`${said}\n`));
  return EXIT.ok;
}

function refusal(
  { name, opposite }: typeof UNDO,
  { edited, git = [] }: UndoResult & { status: "edited" },
  workspace: string,
): string {
  const names = edited.slice(0, MOST_LISTED).map((path) => shownFrom(workspace, path));
  if (edited.length > MOST_LISTED) names.push(`${edited.length - MOST_LISTED} more`);
  const files = names.length > 0 ? `: ${name} would lose an edit made since to ${names.join(", ")}` : "";
  const force = git.length > 0 ? "goes ahead with the files, and keeps your commits" : "goes ahead";
  const back = names.length > 0 ? `, and cst-ptc ${opposite} then brings the edit back` : "";
  return [`Nothing was changed${files}.`, ...git, `cst-ptc ${name} --force ${force}${back}.`].join(" ");
}
