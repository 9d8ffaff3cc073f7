import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { IgnoreRules } from "#guards/ignore-rules.ts";
import { within } from "#guards/paths.ts";
import type { Objects } from "./objects.ts";

/** What git would leave out in one folder: whatever is ignored and not tracked. */
export class Exclusions {
  /** The text of every rule in force, to tell when they have changed. */
  readonly text: string;
  readonly repository: Repository | undefined;
  readonly #rules: IgnoreRules;

  constructor(text = "", rules = new IgnoreRules(), repository?: Repository) {
    this.text = text;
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
      rules = new Exclusions(folder, new IgnoreRules(), repository).#with(folder, repository.excludeFile);
    }
    return names.includes(".gitignore") ? rules.#with(folder, join(folder, ".gitignore")) : rules;
  }

  async excludes(path: string, isFolder: boolean): Promise<boolean> {
    return this.#rules.ignores(path, isFolder) && !(await this.repository?.tracks(path));
  }

  #with(folder: string, file: string): Exclusions {
    const text = smallText(file);
    return new Exclusions(`${this.text}\0${text}`, this.#rules.with(folder, text), this.repository);
  }
}

class Repository {
  readonly excludeFile: string;
  readonly #top: string;
  readonly #index: string;
  readonly #objects: Objects;
  #tracked: Set<string> | undefined;

  constructor(top: string, objects: Objects) {
    // In a submodule or a linked work tree, .git is a file that names the real folder.
    const own = resolve(top, /^gitdir: (.+)/.exec(smallText(join(top, ".git")))?.[1] ?? ".git");
    this.excludeFile = resolve(own, smallText(join(own, "commondir")).trim(), "info", "exclude");
    this.#index = join(own, "index");
    this.#top = top;
    this.#objects = objects;
  }

  /** True also of a folder that holds a tracked file. */
  async tracks(path: string): Promise<boolean> {
    this.#tracked ??= await this.#list();
    return this.#tracked.has(within(this.#top, path) ?? "");
  }

  async #list(): Promise<Set<string>> {
    const tracked = new Set<string>();
    if (!fs.statSync(this.#index, { throwIfNoEntry: false })?.isFile()) return tracked;
    for (const name of await this.#objects.namesInIndex(this.#index).catch(() => [])) {
      for (let path = name; path !== "." && !tracked.has(path); path = dirname(path)) tracked.add(path);
    }
    return tracked;
  }
}

function smallText(file: string): string {
  try {
    const stats = fs.statSync(file);
    return stats.isFile() && stats.size < 1024 * 1024 ? new TextDecoder().decode(fs.readFileSync(file)) : "";
  } catch {
    return "";
  }
}
