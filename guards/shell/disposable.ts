// Whether deleting a folder loses nothing, since a build or an install makes it again.
import { IgnoreRules } from "../ignore-rules.ts";
import { child } from "../links.ts";
import type { Machine } from "../machine.ts";
import { pathsLike, within } from "../paths.ts";
import { isRebuildable } from "../rebuildable.ts";
import { findRepository } from "./repository.ts";

/** Names of output and scratch folders. Some projects keep sources under them, so they count only where git ignores them. */
const OUTPUT =
  /^(\.?(dist|build|out|output|target|obj|bin|lib|cache|coverage|te?mp|vendor|generated|gradle|terraform|venv)|htmlcov|_site|Pods|DerivedData|test-results|playwright-report|storybook-static|\.nyc_output|\.angular|\.vite|\.astro|\.docusaurus|(cmake-)?build-.*|.*\.egg-info)$/;

/** True also for what is inside such a folder. `path` is absolute, and nothing at or above `cwd` counts. */
export function isDisposable(path: string, cwd: string, machine: Machine): boolean {
  const { dirname, basename } = pathsLike(path);
  const exists = (file: string): boolean => machine.kind(file) !== undefined;
  for (let folder = path; within(folder, cwd) === undefined && folder !== dirname(folder); folder = dirname(folder)) {
    const name = basename(folder);
    if (isRebuildable(dirname(folder), name, exists) || (OUTPUT.test(name) && isIgnored(folder, cwd, machine)))
      return true;
  }
  return false;
}

function isIgnored(folder: string, cwd: string, machine: Machine): boolean {
  const { dirname } = pathsLike(folder);
  const top = findRepository(dirname(folder), machine)?.top ?? cwd;
  const above: string[] = [];
  for (let each = folder; within(top, each); each = dirname(each)) above.unshift(dirname(each));
  const rules = above.reduce(
    (outer, each) => outer.with(each, machine.readText(child(each, ".gitignore"))),
    new IgnoreRules(),
  );
  return rules.ignores(folder, true);
}
