// Git goes on tracking a file that an ignore rule matches, so searches must find it too.
import { join } from "node:path";
import { repositoryOf } from "#system/process/os-sandbox/repository.ts";
import { findProgram } from "#system/process/platform.ts";
import { changeStamp } from "./change-stamp.ts";

/** `core.fsmonitor` is the one configured program that listing the index can run. A partial clone must fetch nothing. */
const LIST = ["-c", "core.fsmonitor=false", "-c", `core.excludesFile=`, "ls-files", "-z", "--cached", "--ignored"];
const ENV = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "", GIT_OPTIONAL_LOCKS: "0", GIT_CONFIG_NOSYSTEM: "1" };
const MOST_MS = 10_000;

/** Gives the absolute paths of such files in the repository that holds a folder. Git is asked again when the index or the top ignore files change. */
export function trackedIgnoredFiles(): (folder: string) => Promise<readonly string[]> {
  const known = new Map<string, { stamp: string; paths: Promise<string[]> }>();
  return async (folder) => {
    const repository = repositoryOf(folder);
    if (!repository) return [];
    const { top, gitFolder, commonFolder } = repository;
    const stamp = [join(gitFolder, "index"), join(top, ".gitignore"), join(commonFolder, "info", "exclude")]
      .map(changeStamp)
      .join();
    if (known.get(top)?.stamp !== stamp) known.set(top, { stamp, paths: list(top, gitFolder) });
    return known.get(top)?.paths ?? [];
  };
}

/** Without git, or with an index that it cannot read, nothing counts as tracked. */
async function list(top: string, gitFolder: string): Promise<string[]> {
  const git = findProgram("git", process.env);
  if (!git) return [];
  const child = Bun.spawn([git, ...LIST, "--exclude-standard"], {
    cwd: top,
    env: { ...ENV, GIT_DIR: gitFolder, GIT_WORK_TREE: top },
    stdin: "ignore",
    stderr: "ignore",
    timeout: MOST_MS,
    windowsHide: true,
  });
  const names = (await child.stdout.text()).split("\0").slice(0, -1);
  return [...new Set(names)].map((name) => join(top, name));
}
