import { dirname, join } from "node:path";
import { IgnoreRules } from "#guards/ignore-rules.ts";
import type { Workspace } from "./workspace.ts";

/** A name that only a rule for every name matches. */
const ANY_NAME = "\u0001";

/** Finds and reads a workspace's ignore files, on the way down to one folder. Paths are absolute, with no link in them. */
export class IgnoreFiles {
  readonly #files: Workspace["files"];
  readonly #rules: IgnoreRules;
  /** The nearest first. */
  readonly #paths: readonly string[];
  #isOff = false;

  constructor(files: Workspace["files"], rules = new IgnoreRules(), paths: readonly string[] = []) {
    this.#files = files;
    this.#rules = rules;
    this.#paths = paths;
  }

  /** Ignores nothing, whatever files it meets. */
  static off(files: Workspace["files"]): IgnoreFiles {
    const off = new IgnoreFiles(files);
    off.#isOff = true;
    return off;
  }

  /**
   * What `start` inherits from its repository or workspace. A folder asked for by name inherits nothing if it is
   * ignored, or if all that is in it is, as by `build/*` or a `*` in its own .gitignore.
   */
  static async above(start: string, workspace: Workspace): Promise<IgnoreFiles> {
    const none = new IgnoreFiles(workspace.files);
    const way = await wayDownTo(start, workspace);
    let rules = none;
    for (const folder of way) {
      const isEmptied = (by: IgnoreFiles): boolean =>
        folder !== way[0] &&
        folder !== workspace.root &&
        by.ignores(join(folder, ANY_NAME), false) &&
        !rules.ignores(join(dirname(folder), ANY_NAME), false);
      if (rules.ignores(folder, true) || isEmptied(rules)) rules = none;
      const inside = await rules.enter(folder);
      if (isEmptied(inside)) return IgnoreFiles.off(workspace.files);
      if (folder !== start) rules = inside;
    }
    return rules;
  }

  /** As `above`, but a folder below `start` that a pattern names is not ignored either. */
  static async toward(start: string, named: string, workspace: Workspace): Promise<IgnoreFiles> {
    const inherited = await IgnoreFiles.above(start, workspace);
    if (!named) return inherited;
    const folder = join(start, named, ".").replace(/[/\\]$/, "");
    if ((await workspace.files.entry(folder).catch(() => undefined))?.kind !== "dir") return inherited;
    const names = named.split("/");
    if (names.includes(".git") || names.includes(".agent") || (await workspace.files.realPath(folder)) !== folder)
      return inherited;
    if (names.includes("node_modules")) return IgnoreFiles.off(workspace.files);
    const there = await IgnoreFiles.above(folder, workspace);
    // A folder inherits the ignore files above it, unless it is ignored.
    let rules = inherited;
    for (let at = start, rest = names.slice(0, -1); rest.length > 0; at = join(at, rest.shift() ?? ""))
      rules = await rules.enter(at);
    return there.#isOff || there.#paths.length < rules.#paths.length ? IgnoreFiles.off(workspace.files) : inherited;
  }

  get isOff(): boolean {
    return this.#isOff;
  }

  get isEmpty(): boolean {
    return this.#paths.length === 0;
  }

  get nearestGitignore(): string | undefined {
    return this.#paths.find((file) => file.endsWith(".gitignore"));
  }

  /** `names`, when the folder has been listed, saves looking for files that are not there. */
  async enter(folder: string, names?: readonly string[]): Promise<IgnoreFiles> {
    if (this.#isOff) return this;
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
