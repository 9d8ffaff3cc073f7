import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "#guards/errors.ts";

/** Undefined for what is neither, such as a link that leads nowhere. */
export function kindOf(path: string): "file" | "folder" | undefined {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) return "folder";
    return stats.isFile() ? "file" : undefined;
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"].includes(codeOf(error))) return undefined;
    throw error;
  }
}

/**
 * The files that trust covers at or below `path`. Links are followed, as a process would follow them.
 * `depth` is how many folders deep it looks.
 */
export function* filesBelow(path: string, depth = Infinity, above: readonly string[] = []): Generator<string> {
  const kind = kindOf(path);
  if (kind === "file") yield path;
  if (kind !== "folder" || above.length === depth) return;
  const real = realpathSync(path);
  if (above.includes(real)) return;
  for (const name of readdirSync(path)) yield* filesBelow(join(path, name), depth, [...above, real]);
}
