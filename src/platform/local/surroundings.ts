// What the model is told of this machine and repository. It comes before the first request, so it reads git's files
// and starts no program.
import fs from "node:fs";
import { basename, join, relative } from "node:path";
import type { Surroundings } from "#conversation/platform.ts";
import { findShell } from "#system/process/find-shell.ts";
import { statOf } from "#system/process/os-sandbox/paths.ts";
import { type Repository, repositoryOf } from "#system/process/os-sandbox/repository.ts";
import { firstNames } from "#text/lists.ts";
import type { Setup } from "./setup.ts";

const SYSTEMS: Record<string, string> = { darwin: "macOS", win32: "Windows", linux: "Linux" };
/** By the file or folder that git keeps while it goes on. */
const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase or am",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};
/** Comparing more tracked files than this, or hashing more bytes, would delay the request. */
const MOST_COMPARED = 500;
const MOST_HASHED = 2 ** 20;
const MOST_NAMED = 5;
const LONGEST_NAME = 200;

export function localSurroundings({ folders: { workspace }, env }: Pick<Setup, "folders" | "env">): Surroundings {
  const repository = repositoryOf(workspace);
  const facts = [
    `folder ${shown(workspace)}`,
    `${SYSTEMS[process.platform] ?? process.platform} ${process.arch}`,
    `shell ${shown(basename(findShell(env).path))}`,
    repository ? gitState(repository, workspace) : "no git repository",
  ];
  return { facts, changes: () => repository && unstaged(repository, workspace) };
}

/** A name from the disk is quoted if it could pass for more of the message. */
function shown(name: string): string {
  return /^[^\s;,"]{1,200}$/.test(name) ? name : JSON.stringify(name.slice(0, LONGEST_NAME).toWellFormed());
}

/** Undefined for what is missing, larger than `most`, or no regular file. */
function smallFile(path: string, most: number): Buffer | undefined {
  try {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= most ? fs.readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

function gitState({ top, gitFolder }: Repository, workspace: string): string {
  const head = String(smallFile(join(gitFolder, "HEAD"), 4096)).trim();
  // A repository that keeps its refs in a reftable names the branch `.invalid` here.
  const branch = /^ref: *refs\/heads\/(?!\.invalid$)(.+)$/.exec(head)?.[1];
  const detached = /^[\da-f]{40,}$/.test(head) ? `HEAD detached at ${head.slice(0, 10)}` : "repository";
  const operation = Object.entries(OPERATIONS).find(([name]) => fs.existsSync(join(gitFolder, name)))?.[1];
  return [
    `git ${branch ? `branch ${shown(branch)}` : detached}`,
    operation && `${operation} in progress`,
    top !== workspace && `top folder ${shown(relative(workspace, top))}`,
  ]
    .filter(Boolean)
    .join(", ");
}

interface IndexEntry {
  name: string;
  seconds: number;
  size: number;
  id: string;
  conflicted: boolean;
}

/** The tracked files that differ from the index. Undefined when that cannot be told quickly. */
function unstaged({ top, gitFolder, commonFolder }: Repository, workspace: string): string | undefined {
  const index = smallFile(join(gitFolder, "index"), MOST_COMPARED * 256);
  const config = String(smallFile(join(commonFolder, "config"), MOST_HASHED));
  const entries = index && !/objectformat|splitindex/i.test(config) ? indexEntries(index) : undefined;
  if (!entries) return undefined;
  const indexSeconds = Math.floor(fs.statSync(join(gitFolder, "index")).mtimeMs / 1000);
  const names = new Set<string>();
  let hashed = 0;
  for (const { name, seconds, size, id, conflicted } of entries) {
    const path = `${top}/${name}`;
    const stats = statOf(path);
    let same = !conflicted && stats?.size === size;
    // A file written in the same second as the index may have changed since, and kept its time.
    if (same && stats && (Math.floor(stats.mtimeMs / 1000) !== seconds || seconds >= indexSeconds)) {
      hashed += size;
      if (hashed > MOST_HASHED) return undefined;
      const bytes = smallFile(path, size) ?? "";
      same = new Bun.CryptoHasher("sha1").update(`blob ${size}\0`).update(bytes).digest("hex") === id;
    }
    if (!same) names.add(shown(relative(workspace, path)) + (conflicted ? " (conflict)" : stats ? "" : " (deleted)"));
  }
  return `Unstaged changes so far: ${firstNames([...names], MOST_NAMED) || "none"}`;
}

/** The regular files in an index of version 2 or 3, as gitformat-index(5) lays it out. */
function indexEntries(index: Buffer): IndexEntry[] | undefined {
  if (index.length < 12 || index.toString("latin1", 0, 4) !== "DIRC" || index.readUInt32BE(4) > 3) return undefined;
  const count = index.readUInt32BE(8);
  if (count > MOST_COMPARED) return undefined;
  const entries: IndexEntry[] = [];
  for (let i = 0, at = 12; i < count; i++) {
    if (at + 64 > index.length) return undefined;
    const flags = index.readUInt16BE(at + 60);
    const extended = flags & 0x4000 ? index.readUInt16BE(at + 62) : undefined;
    const start = at + (extended === undefined ? 62 : 64);
    const end = index.indexOf(0, start);
    const name = index.toString("utf8", start, end);
    if (end === -1 || name === "" || /(^|[/\\])\.\.([/\\]|$)/.test(name)) return undefined;
    // Git is told not to look at a file that is assumed unchanged, or left out of a sparse checkout.
    const ignored = flags & 0x8000 || (extended ?? 0) & 0x4000;
    if (!ignored && index.readUInt32BE(at + 24) >>> 12 === 0o10) {
      const [seconds, size] = [index.readUInt32BE(at + 8), index.readUInt32BE(at + 36)];
      entries.push({
        name,
        seconds,
        size,
        id: index.toString("hex", at + 40, at + 60),
        conflicted: (flags & 0x3000) > 0,
      });
    }
    at += (end - at + 8) & ~7;
  }
  return entries;
}
