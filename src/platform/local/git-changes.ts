// `git status` and `git diff` for the user. A repository's config can name programs, and none of them runs.

import { commandEnvironment } from "#system/process/environment.ts";
import { withGitSettings } from "#system/process/os-sandbox/git-view.ts";
import { findGit } from "#system/undo/objects.ts";
import type { Setup } from "./setup.ts";

const MOST_BYTES = 2 ** 21;
const SETTINGS = {
  "core.fsmonitor": "false",
  "core.hooksPath": "/dev/null",
  "core.quotePath": "false",
  "color.status": "false",
  "diff.autoRefreshIndex": "false",
};
/** A partial clone would fetch what it lacks, through a program of the config's choosing. */
const VARIABLES = {
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_LITERAL_PATHSPECS: "1",
};
/** Looking inside a submodule would run git under that one's config. */
const NOT_IN_SUBMODULES = "--ignore-submodules=dirty";
const DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", NOT_IN_SUBMODULES];

interface Git {
  program: string;
  cwd: string;
  env: Record<string, string>;
  signal?: AbortSignal;
}

export async function gitChanges(
  { folders, env }: Pick<Setup, "folders" | "env">,
  path?: string,
  signal?: AbortSignal,
): Promise<{ status: string; diff: string }> {
  const program = findGit(env);
  if (!program) throw new Error("git is not installed. Install it to see the changes.");
  const plain = withGitSettings({ ...commandEnvironment(env, []), ...VARIABLES }, SETTINGS);
  const git = await withoutFilters({ program, cwd: folders.workspace, env: plain, signal });
  const where = ["--", path || "."];
  const status = await output(git, ["status", "--short", NOT_IN_SUBMODULES, ...where]);
  return { status, diff: await output(git, [...DIFF, await baseOf(git), ...where]) };
}

/** No flag turns filters off, so each one that is configured is emptied. */
async function withoutFilters(git: Git): Promise<Git> {
  const keys = await output(git, ["config", "--list", "--name-only", "-z"]);
  const filters = keys.split("\0").filter((key) => key.startsWith("filter."));
  if (Buffer.byteLength(keys) >= MOST_BYTES || filters.some((key) => key.includes("\uFFFD")))
    throw new Error("This repository's git config cannot be read safely. Look at .git/config, and mend it.");
  const emptied = filters.map((key) => [key, key.endsWith(".required") ? "false" : ""]);
  return { ...git, env: withGitSettings(git.env, Object.fromEntries(emptied)) };
}

/** Before the first commit, the empty tree. */
async function baseOf(git: Git): Promise<string> {
  const head = output(git, ["rev-parse", "--verify", "HEAD"]);
  return (await head.catch(() => output(git, ["hash-object", "-t", "tree", "/dev/null"]))).trim();
}

async function output({ program, cwd, env, signal }: Git, args: string[]): Promise<string> {
  signal?.throwIfAborted();
  const child = Bun.spawn([program, "--no-pager", ...args], {
    cwd,
    env,
    signal,
    stderr: "pipe",
    maxBuffer: MOST_BYTES,
  });
  const [bytes, complaint, exitCode] = await Promise.all([child.stdout.bytes(), child.stderr.text(), child.exited]);
  signal?.throwIfAborted();
  const text = new TextDecoder().decode(bytes.subarray(0, MOST_BYTES));
  if (bytes.length >= MOST_BYTES) return `${text}\n[… cut here, for its size. Name a path to see the rest.]\n`;
  if (exitCode === 0) return text;
  if (/not a git repository/i.test(complaint))
    throw new Error(`${cwd} is not in a git repository. Run git init first.`);
  throw new Error(`git ${args[0]} failed: ${complaint.trim()}`);
}
