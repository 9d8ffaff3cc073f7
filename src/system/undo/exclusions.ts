import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { IgnoreRules } from "#guards/ignore-rules.ts";
import { within } from "#guards/paths.ts";
import { isRebuildable } from "#guards/rebuildable.ts";
import { exists, folderOf, nameOf } from "./disk-state.ts";
import type { Objects } from "./objects.ts";

/** What git would leave out in one folder: whatever is ignored and not tracked. */
export class Exclusions {
  readonly repository: Repository | undefined;
  readonly #rules: IgnoreRules;

  constructor(rules = new IgnoreRules(), repository?: Repository) {
    this.#rules = rules;
    this.repository = repository;
  }

  /** What a workspace inherits from the repository around it. One that is itself ignored inherits nothing. */
  static above(workspace: string, objects: Objects): Exclusions {
    const way: string[] = [];
    for (let folder = workspace; !fs.existsSync(join(folder, ".git")); folder = dirname(folder)) {
      if (dirname(folder) === folder) return new Exclusions();
      way.unshift(dirname(folder));
    }
    let rules = new Exclusions();
    for (const folder of way) rules = rules.enter(folder, [".git", ".gitignore"], objects);
    return rules.#rules.ignores(workspace, true) ? new Exclusions() : rules;
  }

  enter(folder: string, names: readonly string[], objects: Objects): Exclusions {
    let rules: Exclusions = this;
    if (names.includes(".git") && fs.existsSync(join(folder, ".git"))) {
      const repository = new Repository(folder, objects);
      rules = new Exclusions(new IgnoreRules(), repository).#with(folder, repository.excludeFile);
    }
    return names.includes(".gitignore") ? rules.#with(folder, join(folder, ".gitignore")) : rules;
  }

  excludes(path: string, isFolder: boolean): boolean {
    return this.#rules.ignores(path, isFolder) && !this.repository?.tracks(path);
  }

  /** A folder that holds a tracked file is source, whatever its name. */
  isRebuildable(folder: string): boolean {
    return looksRebuildable(folder) && !this.repository?.tracks(folder);
  }

  #with(folder: string, file: string): Exclusions {
    return new Exclusions(this.#rules.with(folder, smallText(file)), this.repository);
  }
}

class Repository {
  readonly excludeFile: string;
  readonly #top: string;
  readonly #index: string;
  readonly #objects: Objects;
  #tracked: ReadonlySet<string> | undefined;

  constructor(top: string, objects: Objects) {
    // In a submodule or a linked work tree, .git is a file that names the real folder.
    const own = resolve(top, /^gitdir: (.+)/.exec(smallText(join(top, ".git")))?.[1] ?? ".git");
    this.excludeFile = resolve(own, smallText(join(own, "commondir")).trim(), "info", "exclude");
    this.#index = join(own, "index");
    this.#top = top;
    this.#objects = objects;
  }

  /** True also of a folder that holds a tracked file. */
  tracks(path: string): boolean {
    this.#tracked ??= this.#objects.trackedIn(this.#index);
    return this.#tracked.has(within(this.#top, path) ?? "");
  }
}

export function looksRebuildable(folder: string): boolean {
  return isRebuildable(folderOf(folder), nameOf(folder), exists);
}

/** The exclusions of each folder in a workspace, each read once. */
export class WorkspaceExclusions {
  readonly #workspace: string;
  readonly #objects: Objects;
  readonly #byFolder = new Map<string, Exclusions>();

  constructor(workspace: string, objects: Objects) {
    this.#workspace = workspace;
    this.#objects = objects;
  }

  /** Those that apply to `path`, which must be below the workspace. */
  around(path: string): Exclusions {
    const folder = folderOf(path);
    let rules = this.#byFolder.get(folder);
    if (rules) return rules;
    const above = folder === this.#workspace ? Exclusions.above(folder, this.#objects) : this.around(folder);
    rules = above.enter(folder, [".git", ".gitignore"], this.#objects);
    this.#byFolder.set(folder, rules);
    return rules;
  }
}

function smallText(file: string): string {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < 1024 * 1024 ? new TextDecoder().decode(fs.readFileSync(file)) : "";
  } catch {
    return "";
  }
}
