import type { PathEffect } from "./effect.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import { child } from "./links.ts";
import type { Machine } from "./machine.ts";
import { pathsLike, within } from "./paths.ts";
import { wildcards } from "./policy/wildcards.ts";
import { findRepository } from "./shell/repository.ts";

/** Large, and not the project's own files. */
const SKIPPED = [".git", "node_modules"];

/** A recursive read, perhaps of only the files whose names match. */
type DeepRead = PathEffect & { only?: RegExp };

/** `names` may hold `*` and `?`. */
export function narrowed(read: PathEffect, names: readonly string[]): DeepRead {
  return { ...read, only: wildcards(names.map((name) => name.replaceAll("?", "*"))) };
}

/** What a search leaves out: what is ignored, and the dot-files that no `!` line takes back. */
interface Filter {
  /** The names of the ignore files. ripgrep heeds `.gitignore` only inside a repository. */
  files: readonly string[];
  ignored: IgnoreRules;
  /** The `!` lines of the search's own ignore files, which outrank every `.gitignore`, and those of all of them. */
  forced: IgnoreRules;
  shown: IgnoreRules;
}

const OWN_IGNORE_FILES = [".ignore", ".rgignore"];

/** The files whose contents a recursive read of `top` would reach. */
export function filesUnder(top: DeepRead, machine: Machine): Generator<PathEffect> {
  const none = new IgnoreRules();
  let filter: Filter = { files: [], ignored: none, forced: none, shown: none };
  if (top.deep !== "visible" && top.deep !== "unignored") return walk(top, machine, filter);
  const repository = findRepository(top.real, machine);
  filter.files = repository ? [".gitignore", ...OWN_IGNORE_FILES] : OWN_IGNORE_FILES;
  const { dirname } = pathsLike(top.real);
  const above: string[] = [];
  for (let each = top.real; repository && within(repository.top, each); each = dirname(each))
    above.unshift(dirname(each));
  for (const folder of above) filter = withFolder(filter, folder, machine);
  // A folder that is named is searched even if it is ignored.
  return walk(top, machine, filter.ignored.ignores(top.real, true) ? { ...filter, ignored: none } : filter);
}

function withFolder(outer: Filter, folder: string, machine: Machine): Filter {
  let { ignored, forced, shown } = outer;
  for (const file of outer.files) {
    const text = machine.readText(child(folder, file));
    const takenBack = text?.match(/(?<=^!).+/gm)?.join("\n");
    ignored = ignored.with(folder, text);
    shown = shown.with(folder, takenBack);
    if (file !== ".gitignore") forced = forced.with(folder, takenBack);
  }
  return { files: outer.files, ignored, forced, shown };
}

function* walk(top: DeepRead, machine: Machine, outer: Filter): Generator<PathEffect> {
  const filter = withFolder(outer, top.real, machine);
  for (const { name, kind } of machine.list(top.real)) {
    if (kind === "link" || SKIPPED.includes(name)) continue;
    const entry = { ...top, path: child(top.path, name), real: child(top.real, name), folder: kind === "folder" };
    const fits = (rules: IgnoreRules): boolean => rules.ignores(entry.real, entry.folder);
    if (top.deep === "visible" && name.startsWith(".") && !fits(filter.shown)) continue;
    if (fits(filter.ignored) && !fits(filter.forced)) continue;
    if (entry.folder) yield* walk(entry, machine, filter);
    else if (top.only?.test(name) ?? true) yield entry;
  }
}
