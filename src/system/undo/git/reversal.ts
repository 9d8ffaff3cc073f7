// Takes back what a turn did to repositories, around the restoring of its files.

import fs from "node:fs";
import { basename, dirname } from "node:path";
import { messageOf } from "#guards/errors.ts";
import { shownFrom } from "#guards/paths.ts";
import { realPath } from "#system/files/atomic-write.ts";
import type { HistoryPlace } from "../store.ts";
import { type GitChange, keptPath } from "./change.ts";
import { netEntries, planEntries } from "./entry-reversal.ts";
import { isIndex, isRemote, isRepository, readState } from "./state.ts";
import { type GitNote, GitWatch } from "./watch.ts";
import { RepositoryWriter } from "./writer.ts";

export interface GitReversal {
  /** Sentences on what the user has done since. With any, the turn should stay as it is. Empty with `force`. */
  edited: string[];
  /** Gives what it changed, which the opposite step takes back, and sentences on what it did and what it left. */
  apply(restoreFiles: () => Promise<unknown>, progress?: Progress): Promise<{ changes: GitChange[]; notes: string[] }>;
}

/** Hears of a git folder before it is changed, and of the changes afterwards, so that a kill can be recovered from. */
type Progress = (step: { note: GitNote } | { git: GitChange[] }) => void;

/** Changes a repository, whose copy `watch` takes first. Gives what it did, in phrases. */
type Step = (watch: GitWatch) => string[] | Promise<string[]>;

interface RepositoryPlan {
  repository: string;
  /** Why it stays as it is. */
  obstacles: string[];
  clashes: string[];
  beforeFiles?: Step;
  /** For a repository whose place is there only once the files are back. */
  afterFiles?: Step;
}

/** Touches no repository. Even with `force`, one in which the user has moved a ref since stays as it is. */
export async function planGitReversal(
  place: HistoryPlace,
  changes: readonly GitChange[],
  force: boolean,
): Promise<GitReversal> {
  const plans: RepositoryPlan[] = [];
  // A submodule's repository lies inside another, so it is changed before that one goes, and after it comes back.
  const inward = [...Map.groupBy(changes, ({ repository }) => repository)].sort(([a], [b]) => a.length - b.length);
  for (const [repository, own] of inward) plans.push(await planRepository(place, repository, own));
  const said = (plan: RepositoryPlan, phrase: string): string => `${titleOf(place, plan.repository)}: ${phrase}.`;
  const edited = plans.flatMap((plan) =>
    (plan.obstacles.length > 0 ? plan.obstacles : plan.clashes).map((phrase) => said(plan, phrase)),
  );

  async function apply(restoreFiles: () => Promise<unknown>, progress?: Progress): ReturnType<GitReversal["apply"]> {
    const watch = new GitWatch(place, { onWatch: (note) => progress?.({ note }) });
    const made: GitChange[] = [];
    const notes = plans.flatMap((plan) => (plan.obstacles.length > 0 ? said(plan, leftBecause(plan.obstacles)) : []));
    const free = plans.filter(({ obstacles }) => obstacles.length === 0);
    async function take(plan: RepositoryPlan, step: Step | undefined): Promise<void> {
      try {
        for (const phrase of (await step?.(watch)) ?? []) notes.push(said(plan, phrase));
      } finally {
        const git = await watch.changes();
        made.push(...git);
        if (step) progress?.({ git });
      }
    }
    try {
      try {
        for (const plan of free.toReversed()) await take(plan, plan.beforeFiles);
        await restoreFiles();
      } catch (error) {
        await (await planGitReversal(place, made, true)).apply(async () => {}, progress);
        throw error;
      }
      for (const plan of free) {
        await take(plan, plan.afterFiles).catch((error) => notes.push(said(plan, leftBecause([messageOf(error)]))));
      }
      return { changes: made, notes };
    } finally {
      watch.close();
    }
  }

  return { edited: force ? [] : edited, apply };
}

async function planRepository(
  place: HistoryPlace,
  repository: string,
  changes: readonly GitChange[],
): Promise<RepositoryPlan> {
  const plan: RepositoryPlan = { repository, obstacles: [], clashes: [] };
  const first = changes.find(({ whole }) => whole);
  const earlier = first ? changes.slice(0, changes.indexOf(first)) : changes;
  const later: Step = (watch) => reverseEntries(place, repository, earlier, watch);
  if (!isInPlace(repository)) return { ...plan, afterFiles: first ? bringingBack(place, first, later) : later };
  if (first) {
    const since = changes.slice(changes.findLastIndex(({ whole }) => whole));
    if (!isAsCreated(repository, since)) return { ...plan, obstacles: ["the repository has changed since"] };
    return {
      ...plan,
      beforeFiles: (watch) => remove(repository, watch),
      afterFiles: bringingBack(place, first, later),
    };
  }
  const { obstacles, clashes, notes, apply } = await planEntries(place, repository, changes);
  const beforeFiles: Step = (watch) => {
    watch.watch(repository);
    apply();
    return notes;
  };
  return { repository, obstacles, clashes, beforeFiles };
}

async function reverseEntries(
  place: HistoryPlace,
  repository: string,
  changes: readonly GitChange[],
  watch: GitWatch,
): Promise<string[]> {
  if (changes.length === 0) return [];
  if (!isInPlace(repository)) return [leftBecause(["the repository is no longer there"])];
  const { obstacles, clashes, notes, apply } = await planEntries(place, repository, changes);
  if (obstacles.length + clashes.length > 0) return [leftBecause([...obstacles, ...clashes])];
  if (!watch.isWatching(repository)) watch.watch(repository);
  apply();
  return notes;
}

/** `first` is the first change that created or removed the repository, and `earlier` takes back those before it. */
function bringingBack(place: HistoryPlace, { repository, id, whole }: GitChange, earlier: Step): Step | undefined {
  if (whole === "created") return undefined;
  return async (watch) => {
    // It may have come back with a folder that was moved.
    if (isInPlace(repository)) return earlier(watch);
    if (whole === "lost") return ["the deleted repository could not be brought back: it was too large to copy"];
    if (realPath(repository) !== repository) return [leftBecause(["a link has taken the place of its folder"])];
    watch.watch(repository);
    new RepositoryWriter(repository).create(keptPath(place, id, "repository"));
    return ["brought the repository back", ...(await earlier(watch))];
  };
}

function remove(repository: string, watch: GitWatch): string[] {
  if (!watch.watch(repository)) return ["the new repository stays, since it is too large to copy"];
  fs.rmSync(repository, { recursive: true });
  return ["removed the new repository"];
}

/** Whether the refs are those that the changes left, the first of which created the repository. */
function isAsCreated(repository: string, changes: readonly GitChange[]): boolean {
  const left = new Map(netEntries(changes).map(({ name, after }) => [name, after]));
  const same = ([name, text]: [string, string]): boolean => isIndex(name) || isRemote(name) || left.get(name) === text;
  return changes[0]?.whole === "created" && [...readState(repository)].every(same);
}

/** Undo never writes through a link that has taken a folder's place. */
function isInPlace(repository: string): boolean {
  return isRepository(repository) && realPath(repository) === repository;
}

function leftBecause(reasons: readonly string[]): string {
  return `left as it is, because ${reasons.join(", and ")}`;
}

function titleOf({ workspace }: HistoryPlace, repository: string): string {
  const top = basename(repository) === ".git" ? dirname(repository) : repository;
  return top === workspace ? "Git" : `Git in ${shownFrom(workspace, top)}`;
}
