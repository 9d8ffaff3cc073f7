// Brings a private copy's changes into the workspace, which may have changed since the copy was made.
import { basename, dirname, join } from "node:path";
import type { Effect } from "#guards/effect.ts";
import type { FileChange } from "#system/files/changes.ts";
import { versionAt } from "#system/files/version.ts";
import type { Workspace } from "#system/files/workspace.ts";
import type { CopyChange } from "./copy.ts";
import { mergeText } from "./merge-text.ts";
import { EXECUTABLE, type FileState, LINK, PLAIN, sameState } from "./tree.ts";

const MOST_NAMED = 10;

/** What the workspace has at a path, and is to have. A text says why the two sides clash there. */
type Outcome = { now?: FileState; merged?: FileState } | string;

/** What merging would do, for the guards. */
export function mergeEffects(changes: readonly CopyChange[]): Effect[] {
  return changes.flatMap(({ path, before, after }): Effect[] => {
    const deletes = before && (!after || before.mode === LINK || after.mode === LINK);
    const kinds = [deletes && "delete", (after || !before) && "write"] as const;
    return kinds.flatMap((kind) => (kind ? { kind, path: spelled(path) } : []));
  });
}

/** A bare "~" would mean the home folder. */
function spelled(name: string): string {
  return name.startsWith("~") ? `./${name}` : name;
}

/** All or nothing. Gives the paths that it changed, and throws if any clashes. */
export async function mergeChanges(changes: readonly CopyChange[], workspace: Workspace): Promise<string[]> {
  const deleted = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  const found = new Map<string, FileState | string | undefined>();
  for (const { path } of changes) found.set(path, await stateNow(path, workspace, deleted));
  const outcomes = new Map(changes.map((change) => [change.path, outcomeOf(change, found.get(change.path))]));
  followRenames(changes, found, outcomes);

  const clashes = [...outcomes].flatMap(([path, outcome]) => (typeof outcome === "string" ? `${path} ${outcome}` : []));
  if (clashes.length > 0) {
    const more = clashes.length > MOST_NAMED ? `; and ${clashes.length - MOST_NAMED} more` : "";
    throw new Error(
      `Nothing was merged: ${clashes.slice(0, MOST_NAMED).join("; ")}${more}. Make the change by hand from the diff, or run the task again.`,
    );
  }
  const steps = [...outcomes].flatMap(([path, outcome]) => (typeof outcome === "string" ? [] : stepsTo(path, outcome)));
  await workspace.apply(steps.toSorted((a, b) => Number(b.kind === "delete") - Number(a.kind === "delete")));
  return [...new Set(steps.map(({ path }) => path))];
}

/** The file counts as seen, so the write is refused only if it changes again after this. */
async function stateNow(
  name: string,
  workspace: Workspace,
  deleted: ReadonlySet<string>,
): Promise<FileState | string | undefined> {
  const { files, root, seen, staging } = workspace;
  const path = join(root, name);
  for (let folder = dirname(name); folder !== "."; folder = dirname(folder)) if (deleted.has(folder)) return undefined;
  const folder = await files.realPath(dirname(path)).catch(() => undefined);
  if (!folder || join(folder, basename(path)) !== path) return "is under what is no longer a folder";
  if (!staging.holds(path)) seen.saw(path, await versionAt(files, path));
  const entry = await files.entry(path);
  if (!entry) return undefined;
  if (entry.kind === "link") return { mode: LINK, bytes: Buffer.from((await files.readLink?.(path)) ?? "") };
  if (entry.kind !== "file") return "is a folder or a device in the workspace";
  return { mode: entry.mode & 0o100 ? EXECUTABLE : PLAIN, bytes: Buffer.from((await workspace.readBytes(path)) ?? []) };
}

function outcomeOf({ before, after, problem }: CopyChange, now: FileState | string | undefined): Outcome {
  if (typeof now === "string") return now;
  if (problem) return problem;
  if (sameState(now, before) || sameState(now, after)) return { now, merged: after };
  if (!before) return "was created on both sides";
  if (!now) return "was deleted or moved in the workspace";
  if (!after) return "has changed in the workspace, and the attempt deletes it";
  if ([before, now, after].some(({ mode }) => mode === LINK)) return "is a link, and has changed on both sides";
  const bytes = mergeText(before.bytes, now.bytes, after.bytes);
  const mode = after.mode === before.mode ? now.mode : after.mode;
  return typeof bytes === "string" ? bytes : { now, merged: { mode, bytes } };
}

/** A file that the copy only moved takes the workspace's edits with it. */
function followRenames(
  changes: readonly CopyChange[],
  found: ReadonlyMap<string, FileState | string | undefined>,
  outcomes: Map<string, Outcome>,
): void {
  const created = new Set(changes.filter(({ path, before }) => !before && found.get(path) === undefined));
  for (const { path, before, after, problem } of changes) {
    const now = found.get(path);
    if (after || problem || typeof now !== "object" || sameState(now, before)) continue;
    const [moved, another] = [...created].filter((change) => sameState(change.after, before));
    if (!moved || another) continue;
    created.delete(moved);
    outcomes.set(path, { now }).set(moved.path, { merged: now });
  }
}

function stepsTo(name: string, { now, merged }: Exclude<Outcome, string>): FileChange[] {
  if (sameState(now, merged)) return [];
  const path = spelled(name);
  const removal: FileChange[] =
    now && (!merged || now.mode === LINK || merged.mode === LINK) ? [{ kind: "delete", path }] : [];
  if (!merged) return removal;
  if (merged.mode === LINK) return [...removal, { kind: "link", path, target: merged.bytes.toString() }];
  const executable = now?.mode === merged.mode ? undefined : merged.mode === EXECUTABLE;
  return [...removal, { kind: "write", path, bytes: merged.bytes, executable }];
}
