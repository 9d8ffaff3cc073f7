// The files that Gemini CLI may take a path argument to mean.
import { existsSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import { withSlashes } from "#guards/paths.ts";

/** It drops NUL characters and a leading `@`, and decodes `%20`: in some tools more than once. */
export function readings(given: string, cwd: string): string[] {
  const clean = given.replaceAll("\0", "");
  const named = [clean, clean.replace(/^@[\\/]*(?=.)/, ""), clean.replace(/^file:\/\//, "")];
  // A set's loop also visits what is added during it.
  const found = new Set(named.map((path) => resolve(cwd, path)));
  for (const path of found) found.add(resolve(decoded(path)));
  return [...found];
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path).replaceAll("\0", "");
  } catch {
    return path;
  }
}

/** When a relative path names no file, `replace` edits one in any folder whose path ends that way. */
export function searchedFor(given: string, cwd: string): string[] {
  if (isAbsolute(given) || readings(given, cwd).some((path) => existsSync(path))) return [];
  const ending = withSlashes(given.replaceAll("\0", "").replace(/^@[\\/]*/, ""));
  const glob = new Bun.Glob(`**/${basename(ending).replace(/[^\w.-]/g, "?")}`);
  return [...glob.scanSync({ cwd, dot: true, absolute: true })].filter((path) => withSlashes(path).endsWith(ending));
}
