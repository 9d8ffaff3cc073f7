// What undo covers of a repository, read from the files of its git folder.

import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { statsOf } from "../disk-state.ts";

/**
 * Texts by their names in the git folder: every ref, loose or packed; each work tree's HEAD; and the files of a merge,
 * rebase or bisection under way. An index has its path for a text, and the stash a line for each entry, oldest first.
 */
export type GitState = Map<string, string>;

export const STASH = "refs/stash";

const OWN_FILES =
  /^(?:HEAD|index|(?:MERGE|CHERRY_PICK|REVERT|REBASE)_HEAD|MERGE_(?:MSG|MODE|RR|AUTOSTASH)|SQUASH_MSG|BISECT_[A-Z_]+|gitdir|commondir|locked)$/;
const OWN_FOLDERS = ["refs", "rebase-merge", "rebase-apply", "sequencer", "reftable"];
const OBJECT_ID = /\b(?:[0-9a-f]{64}|[0-9a-f]{40})\b/g;

export const isIndex = (name: string): boolean => /^(?:worktrees\/[^/]+\/)?index$/.test(name);
export const isHead = (name: string): boolean => /^(?:worktrees\/[^/]+\/)?HEAD$/.test(name);
/** A record of what another repository holds, which undo cannot change. */
export const isRemote = (name: string): boolean => /^refs\/(?:remotes|prefetch)\//.test(name);

/** The start of the names that belong to the same work tree: "worktrees/NAME/", or "" for the main one. */
export function workTreeOf(name: string): string {
  return /^worktrees\/[^/]+\//.exec(name)?.[0] ?? "";
}

export function isRepository(folder: string): boolean {
  return statsOf(join(folder, "HEAD")) !== undefined && statsOf(join(folder, "objects")) !== undefined;
}

/** The nearest folder at or above `folder` that holds a `.git`. */
export function topAbove(folder: string): string | undefined {
  if (fs.existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : topAbove(dirname(folder));
}

/** The git folder, with its objects and shared refs, of the work tree whose top is `top`. */
export function gitFolderOf(top: string): string {
  const own = resolve(top, /^gitdir: (.+)/.exec(nameIn(join(top, ".git")))?.[1] ?? ".git");
  const common = resolve(own, nameIn(join(own, "commondir")));
  return fs.existsSync(common) ? fs.realpathSync(common) : common;
}

/** The git folder of the repository that a workspace is in, whatever its name. */
export function gitFolderAround(workspace: string): string {
  return gitFolderOf(topAbove(workspace) ?? workspace);
}

/** The repositories in a git folder: itself as "", and those of its submodules by their paths in it. */
export function repositoriesIn(folder: string, name = ""): string[] {
  const below = (parent: string): string[] =>
    entriesIn(join(folder, parent)).flatMap((entry) =>
      entry.isDirectory() ? repositoriesIn(folder, join(parent, entry.name)) : [],
    );
  if (isRepository(join(folder, name))) return [name, ...below(join(name, "modules"))];
  return name === "" ? [] : below(name);
}

export function readState(folder: string): GitState {
  const state: GitState = new Map();
  for (const [, id, name] of (textOf(join(folder, "packed-refs")) ?? "").matchAll(/^([0-9a-f]+) (refs\/.+)$/gm)) {
    if (name && !name.includes("..")) state.set(Buffer.from(name, "latin1").toString(), `${id}\n`);
  }
  const linked = entriesIn(join(folder, "worktrees")).filter((entry) => entry.isDirectory());
  for (const prefix of ["", ...linked.map(({ name }) => `worktrees/${name}/`)]) {
    const files = entriesIn(join(folder, prefix)).filter((entry) => entry.isFile() && OWN_FILES.test(entry.name));
    const names = [
      ...files.map(({ name }) => prefix + name),
      ...OWN_FOLDERS.flatMap((name) => filesBelow(folder, prefix + name)),
    ];
    for (const name of names) {
      const text = isIndex(name) ? join(folder, name) : textOf(join(folder, name));
      if (text !== undefined) state.set(name, text);
    }
  }
  const latest = state.get(STASH)?.trim();
  if (latest) {
    // The first field is the entry before, which changes when that one is dropped.
    const entries = textOf(join(folder, "logs", STASH))?.replace(/^\S+ /gm, "");
    state.set(STASH, entries || `${latest} unknown <> 0 +0000\tstash\n`);
  }
  return state;
}

/** The commit that a HEAD or a ref leads to. Undefined on an unborn branch. */
export function commitOf(state: GitState, name: string): string | undefined {
  const text = state.get(name);
  return idsIn(text?.startsWith("ref: ") ? state.get(branchOf(text) ?? "") : text)[0];
}

/** The ref that a HEAD with this text names. Undefined when it is detached. */
export function branchOf(head: string | undefined): string | undefined {
  return head?.startsWith("ref: ") ? Buffer.from(head.slice(5), "latin1").toString().trim() : undefined;
}

export function idsIn(text: string | undefined): string[] {
  return text?.match(OBJECT_ID) ?? [];
}

/** What the HEADs and those refs that pass `wanted` point at. */
export function tipsOf(state: GitState, wanted: (name: string) => boolean = () => true): string[] {
  const refs = [...state].filter(([name]) => (name.startsWith("refs/") || isHead(name)) && wanted(name));
  return [...new Set(refs.flatMap(([, text]) => idsIn(text)))];
}

/** One character for each byte. Undefined unless a regular file is there. */
export function textOf(path: string): string | undefined {
  return statsOf(path)?.isFile() ? fs.readFileSync(path, "latin1") : undefined;
}

/** The top of a work tree, given the start of its names. */
export function topOf(folder: string, workTree: string): string {
  if (workTree === "") return dirname(folder);
  return dirname(resolve(folder, workTree, nameIn(join(folder, workTree, "gitdir"))));
}

function nameIn(file: string): string {
  return Buffer.from(textOf(file) ?? "", "latin1")
    .toString()
    .trim();
}

function entriesIn(folder: string): fs.Dirent[] {
  return statsOf(folder)?.isDirectory() ? fs.readdirSync(folder, { withFileTypes: true }) : [];
}

function filesBelow(folder: string, name: string): string[] {
  return entriesIn(join(folder, name)).flatMap((entry) => {
    if (entry.isDirectory()) return filesBelow(folder, `${name}/${entry.name}`);
    return entry.isFile() && !entry.name.endsWith(".lock") ? `${name}/${entry.name}` : [];
  });
}
