// A git worktree for a whole session, on a branch of its own, beside the repository.
import { mkdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { messageOf } from "#guards/errors.ts";
import { within } from "#guards/paths.ts";
import { defined, type Environment } from "#system/process/environment.ts";
import { realPathOf, statOf } from "#system/process/os-sandbox/paths.ts";
import { type Repository, repositoryOf } from "#system/process/os-sandbox/repository.ts";
import { clone } from "./clone.ts";

export interface Worktree {
  /** The top of the repository that it was asked for from, and its own. */
  from: string;
  top: string;
  /** The folder in it that matches the given workspace. */
  workspace: string;
  isNew: boolean;
}

/** Runs git, and gives its output. */
type Git = (cwd: string, ...args: string[]) => string;

/** Finds the worktree of this name, or makes it from the workspace as it stands. */
export async function openWorktree(name: string, workspace: string, env: Environment): Promise<Worktree> {
  const repository = repositoryOf(workspace);
  if (!repository)
    throw new ConfigError(`--worktree needs a git repository, and ${workspace} is in none. Run git init, and commit.`);
  const git = gitWith(env);
  const from = repository.top;
  if (name.startsWith("-") || !succeeds(() => git(from, "check-ref-format", `refs/heads/${name}`)))
    throw new ConfigError(`--worktree takes a branch's name, such as fix-login, and "${name}" is none.`);
  const top = join(worktreesFolder(repository), name);
  const isNew = !statOf(top);
  if (isNew) await create(name, from, top, git);
  const found = repositoryOf(realPathOf(top) ?? top);
  if (found?.commonFolder !== repository.commonFolder || found.gitFolder === found.commonFolder)
    throw new ConfigError(`${top} is not a worktree of this repository. Move it away, or choose another name.`);
  if (!statOf(join(found.gitFolder, "index")))
    throw new ConfigError(
      `${top} is still being made, or was left half made. If so, run git worktree remove --force on it.`,
    );
  return { from, top: found.top, workspace: join(found.top, relative(from, workspace)), isNew };
}

/** The same from every worktree of a repository. */
function worktreesFolder({ top, commonFolder }: Repository): string {
  return `${basename(commonFolder) === ".git" ? dirname(commonFolder) : top}.worktrees`;
}

async function create(name: string, from: string, top: string, git: Git): Promise<void> {
  if (!succeeds(() => git(from, "rev-parse", "--verify", "HEAD")))
    throw new ConfigError("--worktree needs a commit to branch from. Make one first.");
  // Git makes a branch that only a remote has into a local one that tracks it.
  const refs = [`refs/heads/${name}`, `refs/remotes/*/${name}`];
  const branchExists = git(from, "for-each-ref", "--format=%(refname)", ...refs)
    .split("\n")
    .some((ref) => ref.endsWith(`/${name}`));
  let added = false;
  try {
    mkdirSync(dirname(top), { recursive: true });
    // Git still lists a worktree whose folder was deleted by hand.
    succeeds(() => git(from, "worktree", "remove", top));
    git(from, "worktree", "add", ...(branchExists ? [top, name] : ["--no-checkout", "-b", name, top]));
    added = true;
    const ignored = branchExists
      ? git(from, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
      : "";
    const wanted = new Set([".agent", ...ignored.split("\0")].flatMap((path) => (path ? join(from, path, ".") : [])));
    const leadsToWanted = (path: string): boolean =>
      [...wanted].some((kept) => within(kept, path) !== undefined || within(path, kept) !== undefined);
    const skips = (path: string): boolean => {
      // A submodule's `.git` file would lead to the original's repository.
      if (basename(path) === ".git") return dirname(path) === from || !statOf(path)?.isDirectory();
      if (/[/\\]\.agent[/\\](sessions|metrics)$/.test(path)) return true;
      return branchExists && (!leadsToWanted(path) || statOf(join(top, relative(from, path)))?.isDirectory() === false);
    };
    await clone({ from, to: top, skips });
    if (!branchExists) git(top, "reset", "--quiet");
  } catch (error) {
    if (added) succeeds(() => git(from, "worktree", "remove", "--force", top));
    if (added && !branchExists) succeeds(() => git(from, "branch", "-D", name));
    throw new ConfigError(`Cannot make the worktree ${top}: ${messageOf(error)}`);
  }
}

function gitWith(env: Environment): Git {
  const program = Bun.which("git", { PATH: env.PATH ?? "" });
  if (!program) throw new ConfigError("--worktree needs git, which is not on PATH. Install it.");
  return (cwd, ...args) => {
    const { success, stdout, stderr } = Bun.spawnSync([program, ...args], {
      cwd,
      env: defined(env),
      windowsHide: true,
    });
    if (!success) throw new Error(stderr.toString().trim().split("\n").at(-1));
    return stdout.toString();
  };
}

function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}
