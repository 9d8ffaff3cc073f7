// A draft is a file that exists only while a change is being made. A kill can leave one behind.
import { dirname, join } from "node:path";
import type { FileSystem } from "./file-system.ts";

export const DRAFT_GLOB = ".cst-*.tmp";

/** A younger draft may belong to a session that is still at work. */
const ABANDONED_AFTER_MS = 10 * 60 * 1000;

export function draftBeside(path: string): string {
  return join(dirname(path), `.cst-${Date.now()}-${crypto.randomUUID()}.tmp`);
}

export function isDraft(name: string): boolean {
  return name.startsWith(".cst-") && name.endsWith(".tmp");
}

/** Never fails: tidying up is no reason to refuse a change. */
export async function removeAbandonedDrafts(files: FileSystem, folder: string): Promise<void> {
  for (const { name } of await files.list(folder).catch(() => [])) {
    const madeAt = /^\.cst-(\d+)-[\da-f-]{36}\.tmp$/.exec(name)?.[1];
    if (madeAt && Date.now() - Number(madeAt) > ABANDONED_AFTER_MS) {
      await files.remove(join(folder, name)).catch(() => {});
    }
  }
}
