import { dirname, join } from "node:path";
import { IgnoreRules } from "#guards/ignore-rules.ts";
import type { Workspace } from "./workspace.ts";

/** Finds and reads a workspace's ignore files, on the way down to one folder. Paths are absolute, with no link in them. */
export class IgnoreFiles {
  readonly #files: Workspace["files"];
  readonly #rules: IgnoreRules;
  /** The nearest first. */
  readonly #paths: readonly string[];

  constructor(files: Workspace["files"], rules = new IgnoreRules(), paths: readonly string[] = []) {
    this.#files = files;
    this.#rules = rules;
    this.#paths = paths;
  }

  /** What `start` inherits from its repository or workspace. An ignored folder asked for by name inherits nothing. */
  static async above(start: string, workspace: Workspace): Promise<IgnoreFiles> {
    const none = new IgnoreFiles(workspace.files);
    const way = await wayDownTo(start, workspace);
    let rules = none;
    for (const folder of way) {
      if (rules.ignores(folder, true)) rules = none;
      if (folder !== start) rules = await rules.enter(folder);
    }
    return rules;
  }

  get isEmpty(): boolean {
    return this.#paths.length === 0;
  }

  get nearestGitignore(): string | undefined {
    return this.#paths.find((file) => file.endsWith(".gitignore"));
  }

  /** `names`, when the folder has been listed, saves looking for files that are not there. */
  async enter(folder: string, names?: readonly string[]): Promise<IgnoreFiles> {
    if (names && !names.includes(".git") && !names.includes(".gitignore")) return this;
    let rules = this.#rules;
    const paths = [...this.#paths];
    for (const parts of [[".git", "info", "exclude"], [".gitignore"]] as const) {
      if (names && !names.includes(parts[0])) continue;
      const file = join(folder, ...parts);
      const entry = await this.#files.entry(file).catch(() => undefined);
      if (entry?.kind !== "file") continue;
      const text = new TextDecoder().decode(await this.#files.read(file).catch(() => new Uint8Array()));
      rules = rules.with(folder, text);
      paths.unshift(file);
    }
    return new IgnoreFiles(this.#files, rules, paths);
  }

  ignores(path: string, isFolder: boolean): boolean {
    return this.#rules.ignores(path, isFolder);
  }
}

/** The folders from the top of the repository, or else of the workspace, down to `start`. */
async function wayDownTo(start: string, { root, files }: Workspace): Promise<string[]> {
  const way: string[] = [];
  for (let folder = start; folder !== way[0]; folder = dirname(folder)) {
    way.unshift(folder);
    if (await files.entry(join(folder, ".git")).catch(() => undefined)) return way;
  }
  return way.slice(way.indexOf(root));
}
