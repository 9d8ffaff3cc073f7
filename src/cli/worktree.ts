// `--worktree NAME`: the session's workspace is a git worktree of its own.
import { join, relative } from "node:path";
import { trustHolders } from "#config/imported-files.ts";
import { readTrust, updateTrust } from "#config/trust.ts";
import { findFolders } from "#guards/config/folders.ts";
import { openWorktree } from "#system/copy/worktree.ts";
import type { Invocation } from "./invocation.ts";
import { complain } from "./process.ts";

/** Gives the worktree's folder, and makes it if there is none. */
export async function worktreeFolder(name: string, { flags, env }: Omit<Invocation, "words">): Promise<string> {
  const folders = findFolders(flags.workspace ?? ".", env);
  const { from, top, workspace, isNew } = await openWorktree(name, folders.workspace, env);
  const moved = (path: string): string => join(top, relative(from, path));
  // Trust is by content, so it carries over only for files that are the same there.
  for (const holder of isNew ? trustHolders(folders) : []) {
    const files = Object.entries(readTrust(folders.config, holder).files).map(([path, digest]) => [
      moved(path),
      digest,
    ]);
    if (files.length > 0)
      updateTrust(folders.config, moved(holder), () => ({ files: Object.fromEntries(files), answers: [] }));
  }
  complain(`Working in ${isNew ? "the new" : "the"} worktree ${workspace}. Its branch is ${name}.`);
  return workspace;
}
