// `history`, `restore` and `diff`.

import { basename, dirname, join, resolve } from "node:path";
import { isatty } from "node:tty";
import { ConfigError } from "#guards/config/config-error.ts";
import { shownFrom, within } from "#guards/paths.ts";
import { realPath } from "#system/files/atomic-write.ts";
import { byPath } from "#system/files/file-system.ts";
import { netChanges, onlyFolder } from "#system/undo/change.ts";
import { topAbove } from "#system/undo/git/state.ts";
import { Objects } from "#system/undo/objects.ts";
import { patchOf } from "#system/undo/patch.ts";
import type { HistoryPlace } from "#system/undo/store.ts";
import { restoreAsTurn } from "#system/undo/undo.ts";
import { type UndoStep, undoSteps, type Version, versionsOf } from "#system/undo/versions.ts";
import { localTime } from "#text/figures.ts";
import { firstNames } from "#text/lists.ts";
import { printable, shortened } from "#text/printable.ts";
import { columns } from "./columns.ts";
import type { Invocation } from "./invocation.ts";
import { complain, EXIT, stdout } from "./process.ts";
import { historyPlace, sessionNamed } from "./undo.ts";

const QUOTE = "To send these words as a prompt, put them in quotes.";
const AUTHORS: Record<Version["by"], string> = {
  user: "you, before",
  files: "a file tool, in",
  command: "a command, in",
  atomic: "atomic, in",
  undo: "undo of",
  redo: "redo of",
  restore: "restore",
};

export function history(invocation: Invocation): number {
  const [given, extra] = invocation.words;
  if (extra !== undefined) throw new ConfigError(`history takes one path at most. ${QUOTE}`);
  const { json } = invocation.flags;
  if (given === undefined) {
    const place = historyPlace(invocation);
    const steps = undoSteps(place);
    if (json) printLines(steps.map((step) => stepRecord(step, place)));
    else stdout(steps.length > 0 ? columns(steps.map(stepRow)) : "There is nothing to undo.\n");
    return EXIT.ok;
  }
  const { versions } = fileHistory(invocation, given);
  const rows = versions.map(({ id, at, by, label }) => [id, localTime(at), `${AUTHORS[by]} ${titled(label)}`]);
  if (json) printLines(versions.map(({ id, at, by, label }) => ({ id, time: new Date(at).toISOString(), by, label })));
  else stdout(rows.length > 0 ? columns(rows) : printable(`${noVersions(given)}\n`));
  return EXIT.ok;
}

export async function restore(invocation: Invocation): Promise<number> {
  const [given, id, extra] = invocation.words;
  if (!given || !id || extra !== undefined) {
    throw new ConfigError(`restore takes a path and an id from cst-ptc history PATH. ${QUOTE}`);
  }
  const { place, path, versions } = fileHistory(invocation, given);
  if (versions.length === 0) throw new ConfigError(noVersions(given));
  const [version, another] = versions.filter((each) => each.id.startsWith(id.toLowerCase()));
  if (!version || another) {
    const problem = another ? `More than one version of ${given} starts with` : `${given} has no version`;
    throw new ConfigError(`${problem} ${id}. cst-ptc history ${given} lists them.`);
  }
  const name = shownFrom(place.workspace, path);
  const { left } = await restoreAsTurn(place, `${name} ${version.id}`, [{ path, state: version.state }]);
  if (left[0]) {
    complain(`${name} was not restored: ${left[0].why}.`);
    return EXIT.error;
  }
  stdout(printable(`Restored ${name} to ${version.id}. cst-ptc undo takes that back.\n`));
  return EXIT.ok;
}

/** Only the patch goes to stdout. Its paths start at the top of the repository, as `git apply` wants them. */
export async function diff(invocation: Invocation): Promise<number> {
  if (invocation.words.length > 0) throw new ConfigError(`diff takes no arguments. ${QUOTE}`);
  const place = historyPlace(invocation);
  const session = sessionNamed(invocation, place);
  const steps = session === undefined ? undoSteps(place).slice(0, 1) : undoSteps(place, session).reverse();
  const changes = netChanges(steps.flatMap((step) => step.changes)).filter((change) => !onlyFolder(change));
  const top = topAbove(place.workspace) ?? place.workspace;
  const [objects, forPerson] = [new Objects(place), isatty(1)];
  const omitted: string[] = [];
  for (const change of changes.sort(byPath)) {
    const name = change.ignored ? undefined : within(top, change.path);
    const patch = name ? await patchOf(change, name, objects, !forPerson) : undefined;
    if (patch) stdout(forPerson ? printable(patch.toString()) : patch);
    else if (name) complain(`${name} is left out: it is too large, or no copy of it was kept.`);
    else omitted.push(shownFrom(place.workspace, change.path));
  }
  if (omitted[0]) complain(`Left out, as ignored or outside the workspace: ${firstNames(omitted, 5)}.`);
  if (steps.some(({ uncovered }) => uncovered)) complain("A command ran with no record, so its changes are missing.");
  else if (changes.length === 0) complain(`No file was changed${session ? " in that session" : " by the last turn"}.`);
  return EXIT.ok;
}

/** A path starts at `--workspace`, or else at the current folder. A link with no versions stands for its target. */
function fileHistory(
  invocation: Invocation,
  given: string,
): { place: HistoryPlace; path: string; versions: Version[] } {
  const place = historyPlace(invocation);
  const spelled = resolve(invocation.flags.workspace ?? ".", given);
  const own = join(realPath(dirname(spelled)), basename(spelled));
  const versions = versionsOf(place, own);
  if (versions.length > 0) return { place, path: own, versions };
  return { place, path: realPath(own), versions: versionsOf(place, realPath(own)) };
}

function noVersions(given: string): string {
  return `No version of ${given} is kept. A file has versions once the agent has changed it.`;
}

function filesOf({ changes }: UndoStep): string[] {
  return changes.filter((change) => !onlyFolder(change)).map(({ path }) => path);
}

function stepRecord(step: UndoStep, { workspace }: HistoryPlace): object {
  const { at, session, label, changesGit, uncovered } = step;
  const changed = filesOf(step).map((path) => shownFrom(workspace, path));
  return { time: new Date(at).toISOString(), session, label, changed: changed.sort(), git: changesGit, uncovered };
}

function stepRow(step: UndoStep): string[] {
  const count = filesOf(step).length;
  const what = `${count} ${count === 1 ? "file" : "files"}${step.changesGit ? ", git" : ""}`;
  return [localTime(step.at), step.session, what, titled(step.label)];
}

function titled(label: string): string {
  return label.trim() ? `"${shortened(label, 60)}"` : "a turn";
}

function printLines(records: readonly object[]): void {
  stdout(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}
