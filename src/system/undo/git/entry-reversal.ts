// Takes back changes to the refs, HEADs, stash and indexes of one repository that still exists.

import fs from "node:fs";
import { join } from "node:path";
import type { HistoryPlace } from "../store.ts";
import { differingPaths, type GitChange, type GitEntry, keptPath, positionOf } from "./change.ts";
import { PrivateGit } from "./private-git.ts";
import {
  branchOf,
  type GitState,
  idsIn,
  isHead,
  isIndex,
  isRemote,
  readState,
  STASH,
  tipsOf,
  workTreeOf,
} from "./state.ts";
import { RepositoryWriter } from "./writer.ts";

const MOST_NAMED = 8;

export interface EntryReversal {
  /** Why the repository must stay as it is, even with `force`. */
  obstacles: string[];
  /** What `force` would go over. */
  clashes: string[];
  /** What `apply` does, and what it cannot do. */
  notes: string[];
  apply(): void;
}

/** One entry for each name, from its first text to its last. */
export function netEntries(changes: readonly GitChange[]): GitEntry[] {
  const byName = new Map<string, GitEntry>();
  for (const entry of changes.flatMap(({ entries }) => entries)) {
    const earlier = byName.get(entry.name);
    const shared = earlier && (earlier.shared || entry.shared || earlier.after !== entry.before);
    byName.set(entry.name, earlier ? { ...earlier, after: entry.after, log: earlier.log ?? entry.log, shared } : entry);
  }
  return [...byName.values()].filter(({ before, after }) => before !== after);
}

export async function planEntries(
  place: HistoryPlace,
  repository: string,
  changes: readonly GitChange[],
): Promise<EntryReversal> {
  const kept = changes.map(({ id }) => keptPath(place, id));
  using git = new PrivateGit(place, [repository, ...kept]);
  const now = readState(repository);
  const entries = changes.flatMap((change) => change.entries);
  const obstacles: string[] = [];
  const steps: GitEntry[] = [];
  for (const { name, before, after, log, shared } of netEntries(changes)) {
    if (isIndex(name)) continue;
    const target = name === STASH ? earlierStash(now.get(name), entries) : before;
    if (now.get(name) === target) continue;
    if (name !== STASH && (shared || now.get(name) !== after)) obstacles.push(`${nameOf(name)} has changed since`);
    steps.push({ name, before: now.get(name), after: target, log });
  }
  const indexes: IndexStep[] = [];
  for (const [name, edits] of Map.groupBy(entries, (entry) => entry.name)) {
    if (isIndex(name)) indexes.push(...(await planIndex(place, git, now, name, edits)));
  }
  const target = new Map(now);
  for (const { name, after } of steps) after === undefined ? target.delete(name) : target.set(name, after);
  const names = [...steps, ...indexes].map(({ name }) => name);
  if (obstacles.length === 0) obstacles.push(...movedHeads(now, names, changes.at(-1)?.heads ?? {}));
  const lock = [...names, ...(steps.length > 0 ? ["packed-refs"] : [])]
    .map((name) => join(repository, `${name}.lock`))
    .find((path) => fs.existsSync(path));
  if (lock) obstacles.push(`git is at work there (if it is not, delete ${lock})`);
  const isStep = (name: string): boolean => names.includes(name);
  if (!(await git.holds(tipsOf(target, isStep), tipsOf(now)))) obstacles.push("commits that it needs have been pruned");
  const described = [...new Set([...steps.map(describe), ...indexes.map(() => "restored the index")])];
  const more = described.length > MOST_NAMED ? [`${described.length - MOST_NAMED} more`] : [];
  return {
    obstacles,
    clashes: indexes.flatMap(({ clash }) => (clash ? `${clash} was staged since` : [])),
    notes: [
      ...(described.length > 0 ? [[...described.slice(0, MOST_NAMED), ...more].join(", ")] : []),
      ...(await pushedNotes(git, changes, steps, now, target)),
    ],
    apply() {
      const writer = new RepositoryWriter(repository);
      for (const folder of kept) writer.addPacks(join(folder, "objects", "pack"));
      writer.change(steps, now, target);
      for (const { name, bytes } of indexes) if (target.has(`${workTreeOf(name)}HEAD`)) writer.write(name, bytes);
    },
  };
}

/** The stash without the entries that the changes added, and with those that they dropped. Later entries stay on top. */
function earlierStash(now: string | undefined, entries: readonly GitEntry[]): string | undefined {
  const linesOf = (text: string | undefined): string[] => text?.match(/.+\n/g) ?? [];
  let lines = linesOf(now);
  for (const entry of entries.filter(({ name }) => name === STASH).toReversed()) {
    const [before, after] = [linesOf(entry.before), linesOf(entry.after)];
    const old = before.filter((line) => lines.includes(line) || !after.includes(line));
    lines = [...old, ...lines.filter((line) => !before.includes(line) && !after.includes(line))];
  }
  return lines.join("") || undefined;
}

interface IndexStep {
  name: string;
  /** Undefined when there was no index. */
  bytes: Buffer | undefined;
  /** A path that the user has staged again. */
  clash?: string;
}

/** What the user has staged meanwhile at other paths stays staged. */
async function planIndex(
  place: HistoryPlace,
  git: PrivateGit,
  state: GitState,
  name: string,
  edits: readonly GitEntry[],
): Promise<IndexStep[]> {
  const pathOf = (copy: string | undefined): string | undefined => copy && keptPath(place, copy);
  const [current, first] = [state.get(name), pathOf(edits[0]?.before)];
  const whole = (clash?: string): IndexStep[] => [{ name, bytes: first ? fs.readFileSync(first) : undefined, clash }];
  const now = await git.listIndex(current).catch(() => undefined);
  if (!now) return whole();
  const target = new Map(now);
  let clash: string | undefined;
  let earliest = now;
  for (const edit of edits.toReversed()) {
    const [before, after] = await Promise.all([git.listIndex(pathOf(edit.before)), git.listIndex(pathOf(edit.after))]);
    for (const path of differingPaths(before, after)) {
      const [listed, old] = [target.get(path), before.get(path)];
      if (listed !== after.get(path) && listed !== old) clash ??= Buffer.from(path, "latin1").toString();
      old === undefined ? target.delete(path) : target.set(path, old);
    }
    earliest = before;
  }
  const paths = differingPaths(now, target);
  if (paths.length === 0) return [];
  if (!current || differingPaths(earliest, target).length === 0) return whole(clash);
  return [
    {
      name,
      bytes: await git.editedIndex(current, new Map(paths.map((path) => [path, target.get(path) ?? ""]))),
      clash,
    },
  ];
}

/** An index belongs with the commit that was checked out, and a branch must not go from under a work tree. */
function movedHeads(now: GitState, names: readonly string[], heads: GitChange["heads"]): string[] {
  const concerns = (head: string): boolean =>
    names.some((name) =>
      name.startsWith("refs/") ? name === branchOf(now.get(head)) : workTreeOf(name) === workTreeOf(head),
    );
  return [...now.keys()]
    .filter((name) => isHead(name) && concerns(name) && positionOf(now, name) !== heads[name])
    .map((head) => `${nameOf(head)} has moved since`);
}

async function pushedNotes(
  git: PrivateGit,
  changes: readonly GitChange[],
  steps: readonly GitEntry[],
  now: GitState,
  target: GitState,
): Promise<string[]> {
  const pushed = [...new Set(changes.flatMap((change) => change.pushed))].map((name) =>
    name.replace("refs/remotes/", ""),
  );
  if (pushed.length > 0) return [`the push to ${pushed.join(", ")} stays, since undo cannot change a remote`];
  const remote = tipsOf(now, isRemote);
  if (remote.length === 0) return [];
  const notes: string[] = [];
  // Commits that came from a remote were not pushed there.
  const fetched = changes.flatMap((change) => change.fetched);
  for (const { name, before, after } of steps.filter((step) => step.name.startsWith("refs/heads/"))) {
    const known = [...(after ? idsIn(after) : tipsOf(target, (each) => !isRemote(each))), ...fetched];
    const [all, local] = await Promise.all([
      git.commits(idsIn(before), known),
      git.commits(idsIn(before), [...known, ...remote]),
    ]);
    if (local.length < all.length)
      notes.push(`commits taken off ${nameOf(name)} have been pushed, and stay on the remote`);
  }
  return notes;
}

function describe({ name, before, after }: GitEntry): string {
  if (workTreeOf(name) && !isHead(name)) return `restored the work tree ${name.split("/")[1]}`;
  if (!name.startsWith("refs/") && !isHead(name)) return `restored ${nameOf(name)}`;
  if (name === STASH) return "restored the stash";
  if (after === undefined) return `removed ${nameOf(name)}`;
  const where = branchOf(after)?.replace("refs/heads/", "") ?? after.slice(0, 7);
  return before === undefined ? `restored ${nameOf(name)}` : `moved ${nameOf(name)} to ${where}`;
}

function nameOf(name: string): string {
  if (name === STASH) return "the stash";
  if (name.startsWith("refs/")) return name.replace("refs/heads/", "the branch ").replace("refs/tags/", "the tag ");
  if (workTreeOf(name)) return `the work tree ${name.split("/")[1]}`;
  return name === "HEAD" ? name : "the state of a merge or rebase";
}
