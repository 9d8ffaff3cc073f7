// What git has not committed, for the user. A repository's config can name programs, and none of them runs.

import { resolve } from "node:path";
import { parsePatch } from "diff";
import type { FileDiff } from "#system/files/file-diff.ts";
import { commandEnvironment } from "#system/process/environment.ts";
import { withGitSettings } from "#system/process/os-sandbox/git-view.ts";
import { findGit } from "#system/undo/objects.ts";
import type { Setup } from "./setup.ts";

const MOST_BYTES = 2 ** 21;
const CUT = "[… the other files are left out for their size. Name a path to see them.]\n";
const SETTINGS = {
  "core.fsmonitor": "false",
  "core.hooksPath": "/dev/null",
  "core.quotePath": "false",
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
const PATHS = ["--relative", "--src-prefix=a/", "--dst-prefix=b/"];
const DIFF = ["diff", ...PATHS, "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", NOT_IN_SUBMODULES];

interface Git {
  program: string;
  cwd: string;
  env: Record<string, string>;
}

/** Paths are absolute. An untracked file, or folder, is named without its content. */
export async function gitDiffs({ folders, env }: Pick<Setup, "folders" | "env">, path?: string): Promise<FileDiff[]> {
  const program = findGit(env);
  if (!program) throw new Error("git is not installed. Install it to see the changes.");
  const plain = withGitSettings({ ...commandEnvironment(env, []), ...VARIABLES }, SETTINGS);
  const git = await withoutFilters({ program, cwd: folders.workspace, env: plain });
  const where = ["--", path || "."];
  const untracked = await output(git, [
    "ls-files",
    "-z",
    "--others",
    "--exclude-standard",
    "--directory",
    "--no-empty-directory",
    ...where,
  ]);
  const patch = await output(git, [...DIFF, await baseOf(git), ...where]);
  const absolute = (name: string): string => resolve(folders.workspace, name);
  const tracked = patch.split(/^(?=diff --git )/m).filter((file) => file.startsWith("diff --git "));
  const cut = patch.endsWith(CUT)
    ? [{ path: folders.workspace, kind: "modify" as const, patch: CUT, added: 0, removed: 0 }]
    : [];
  return [
    ...tracked.map((file) => fileDiffOf(file, absolute)),
    ...cut,
    ...untracked
      .split("\0")
      .slice(0, -1)
      .map(
        (name): FileDiff => ({
          path: absolute(name),
          kind: "create",
          patch: "Not tracked by git.\n",
          added: 0,
          removed: 0,
        }),
      ),
  ];
}

/** Only the header is parsed, since the hunks of the last file may have been cut. */
function fileDiffOf(file: string, absolute: (name: string) => string): FileDiff {
  const hunksAt = file.search(/^@@ /m);
  const [header, hunks] = hunksAt < 0 ? [file, ""] : [file.slice(0, hunksAt), file.slice(hunksAt)];
  const {
    oldFileName = "",
    newFileName = "",
    isCreate,
    isDelete,
    isRename,
    isBinary,
    oldMode,
    newMode,
  } = parsePatch(header)[0] ?? {};
  const [from, to] = [oldFileName, newFileName].map((name) => absolute(name.slice("a/".length))) as [string, string];
  const mode = oldMode && newMode ? `The mode changes from ${oldMode} to ${newMode}.\n` : "";
  return {
    path: isDelete ? from : to,
    kind: isCreate ? "create" : isDelete ? "delete" : isRename ? "move" : "modify",
    ...(isRename && { from }),
    patch: mode + (isBinary ? "A binary file.\n" : hunks),
    added: hunks.match(/(^|\n)\+/g)?.length ?? 0,
    removed: hunks.match(/(^|\n)-/g)?.length ?? 0,
  };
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

async function output({ program, cwd, env }: Git, args: string[]): Promise<string> {
  const child = Bun.spawn([program, "--no-pager", ...args], {
    cwd,
    env,
    stderr: "pipe",
    maxBuffer: MOST_BYTES,
  });
  const [bytes, complaint, exitCode] = await Promise.all([child.stdout.bytes(), child.stderr.text(), child.exited]);
  const text = new TextDecoder().decode(bytes.subarray(0, MOST_BYTES));
  if (bytes.length >= MOST_BYTES) return `${text}\n${CUT}`;
  if (exitCode === 0) return text;
  if (/not a git repository/i.test(complaint))
    throw new Error(`${cwd} is not in a git repository. Run git init first.`);
  throw new Error(`git ${args[0]} failed: ${complaint.trim()}`);
}
