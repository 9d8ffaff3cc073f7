import { dirname, join, resolve } from "node:path";
import { ancestorsOf, entriesOf, realPathOf, statOf, textOf } from "./paths.ts";

export interface Repository {
  /** The top of the working tree. */
  top: string;
  gitFolder: string;
  /** Differs from `gitFolder` in a linked worktree. */
  commonFolder: string;
}

/** The repository that holds `folder`, found without running git. */
export function repositoryOf(folder: string): Repository | undefined {
  const top = [folder, ...ancestorsOf(folder)].find((candidate) => statOf(join(candidate, ".git")));
  if (!top) return undefined;
  const dotGit = join(top, ".git");
  if (statOf(dotGit)?.isDirectory()) {
    return statOf(join(dotGit, "HEAD")) && { top, gitFolder: dotGit, commonFolder: dotGit };
  }
  const named = /^gitdir: (.+)/.exec(textOf(dotGit))?.[1];
  const gitFolder = named && realPathOf(resolve(top, named));
  if (!gitFolder) return undefined;

  // A command can write a `.git` file that names any folder, so the folder must name this one in return.
  const leadsTo = (text: string | undefined) => text && realPathOf(resolve(gitFolder, text.trim()));
  if (leadsTo(textOf(join(gitFolder, "gitdir"))) === dotGit) {
    const commonFolder = dirname(dirname(gitFolder));
    const linked = dirname(gitFolder) === join(commonFolder, "worktrees") && statOf(join(commonFolder, "HEAD"));
    return linked ? { top, gitFolder, commonFolder } : undefined;
  }
  const submoduleTop = /^\s*worktree = (.+)/m.exec(textOf(join(gitFolder, "config")))?.[1];
  return leadsTo(submoduleTop) === top ? { top, gitFolder, commonFolder: gitFolder } : undefined;
}

/** The paths that decide which programs the user's own git runs. Not all exist. */
export function controlPaths({ top, gitFolder, commonFolder }: Repository): string[] {
  const pointer = join(top, ".git") === gitFolder ? [] : [join(top, ".git")];
  const own = ["commondir", "gitdir", "config.worktree"].map((name) => join(gitFolder, name));
  const shared = [commonFolder, ...submoduleFolders(join(commonFolder, "modules"))];
  return [...pointer, ...own, ...shared.flatMap((folder) => [join(folder, "hooks"), join(folder, "config")])];
}

function submoduleFolders(folder: string): string[] {
  if (statOf(join(folder, "HEAD"))) return [folder, ...submoduleFolders(join(folder, "modules"))];
  const subfolders = entriesOf(folder).filter((entry) => entry.isDirectory());
  return subfolders.flatMap((entry) => submoduleFolders(join(folder, entry.name)));
}
