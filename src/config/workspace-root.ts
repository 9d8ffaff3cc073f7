// Which workspace a folder belongs to, for hooks and the audit trail.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { within } from "#guards/paths.ts";

function nearestWith(name: string, folder: string): string | undefined {
  if (existsSync(join(folder, name))) return folder;
  return dirname(folder) === folder ? undefined : nearestWith(name, dirname(folder));
}

/** The repository's root or, outside one, the nearest folder with an `.agent`. The home folder is never that root. */
export function workspaceOf(folder: string, home: string): string {
  const roots = [nearestWith(".git", folder), nearestWith(".agent", folder)];
  return roots.find((root) => root !== undefined && root !== home) ?? folder;
}

/** Policies apply from the repository's root down to this folder. A model that moves elsewhere keeps those it began with. */
export function policyFolder(start: string, cwd: string, workspace: string): string {
  if (nearestWith(".git", start) !== workspace) return workspace;
  return within(start, cwd) !== undefined && nearestWith(".git", cwd) === workspace ? cwd : start;
}
