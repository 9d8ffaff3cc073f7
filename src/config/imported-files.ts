// The files of other agents that a workspace must be trusted for, as it must for those in `.agent`.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export const SHARED_SERVERS = ".mcp.json";
export const OTHERS_ROLES = [".claude/agents", ".gemini/agents"];
export const IMPORTED_FILES = [SHARED_SERVERS, ...OTHERS_ROLES];

/** The workspace and the folders above it, up to the repository's root. Outside a repository, the workspace alone. */
export function projectFolders(workspace: string): string[] {
  const folders = [workspace];
  for (let folder = workspace; !existsSync(join(folder, ".git")); folders.push(folder)) {
    if (dirname(folder) === folder) return [workspace];
    folder = dirname(folder);
  }
  return folders;
}

/** The folders that hold anything to trust, from far to near. What other agents keep in the home folder is the user's own. */
export function trustHolders({ workspace, home }: { workspace: string; home: string }): string[] {
  const holds = (folder: string): boolean =>
    [".agent", ...(folder === home ? [SHARED_SERVERS] : IMPORTED_FILES)].some((name) => existsSync(join(folder, name)));
  return projectFolders(workspace).filter(holds).reverse();
}
