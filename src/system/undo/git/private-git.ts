import fs from "node:fs";
import { dirname, join } from "node:path";
import { apart, bareEnvironment, findProgram } from "#system/process/platform.ts";
import { type HistoryPlace, historyPath, makePrivateFolder, ownedName, pathsIn } from "../store.ts";
import { textOf } from "./state.ts";

/** By path, the lines of `git ls-files --stage -v` without that path: one, or one for each side of a conflict. */
export type IndexListing = Map<string, string>;

/** A path below the folder where undo keeps what it needs of repositories. */
export function gitStorePath(place: HistoryPlace, ...parts: string[]): string {
  return historyPath(place, "repositories", ...parts);
}

/**
 * Git, run in an empty repository that borrows the objects of others. Their config and hooks are never read, so nothing
 * that they name can run, and nothing is written to them.
 */
export class PrivateGit {
  readonly #place: HistoryPlace;
  readonly #folder: string;
  readonly #sources: readonly string[];

  /** `sources` are git folders, or folders with only `objects` in them. */
  constructor(place: HistoryPlace, sources: readonly string[]) {
    this.#place = place;
    this.#folder = gitStorePath(place, "scratch", ownedName());
    this.#sources = sources;
  }

  [Symbol.dispose](): void {
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }

  /** Empty for no index. */
  async listIndex(index: string | undefined): Promise<IndexListing> {
    const listing: IndexListing = new Map();
    if (!index) return listing;
    for (const line of (await this.#run(["ls-files", "--stage", "-v", "-z"], "", index)).split("\0")) {
      const tab = line.indexOf("\t");
      const path = line.slice(tab + 1);
      if (tab > 0) listing.set(path, `${listing.get(path) ?? ""}${line.slice(0, tab)}\n`);
    }
    return listing;
  }

  /** Gives the bytes of `index` with these paths as listed. A path with no lines is taken out. */
  async editedIndex(index: string, edits: IndexListing): Promise<Buffer> {
    this.#prepare();
    const draft = join(this.#folder, "draft-index");
    fs.copyFileSync(index, draft);
    const none = "0".repeat(this.#isSha256() ? 64 : 40);
    const lines = [...edits].flatMap(([path, listed]) => [
      `0 ${none} 0\t${path}\0`,
      ...(listed.match(/\d.*/g) ?? []).map((line) => `${line}\t${path}\0`),
    ]);
    await this.#run(["update-index", "--no-split-index", "-z", "--index-info"], lines.join(""), draft);
    return fs.readFileSync(draft);
  }

  /** The commits that `tips` lead to and `known` do not. */
  commits(tips: readonly string[], known: readonly string[]): Promise<string[]> {
    return this.#walk([], tips, known);
  }

  /** The same with their trees and files. */
  objects(tips: readonly string[], known: readonly string[]): Promise<string[]> {
    return this.#walk(["--objects", "--no-object-names", "--missing=allow-any"], tips, known);
  }

  /** The objects that an index holds and the commit `head` does not. */
  staged(index: string, head: string | undefined): Promise<string[]> {
    const options = ["--objects", "--no-object-names", "--missing=allow-any", "--indexed-objects"];
    return this.#walk(options, [], head ? [`${head}^{tree}`] : [], index);
  }

  /** Whether each of `tips` is there with its whole history, as far back as `known`. */
  async holds(tips: readonly string[], known: readonly string[]): Promise<boolean> {
    if (tips.length === 0) return true;
    if ((await this.#run(["cat-file", "--batch-check"], `${tips.join("\n")}\n`)).includes(" missing")) return false;
    return this.commits(tips, known).then(Boolean, () => false);
  }

  async pack(ids: readonly string[], folder: string): Promise<void> {
    makePrivateFolder(folder);
    await this.#run(["pack-objects", "-q", "--missing=allow-any", join(folder, "pack")], `${ids.join("\n")}\n`);
  }

  async #walk(options: string[], tips: readonly string[], known: readonly string[], index?: string): Promise<string[]> {
    if (tips.length === 0 && !index) return [];
    const input = [...tips, ...known.map((id) => `^${id}`)].map((line) => `${line}\n`).join("");
    return (await this.#run(["rev-list", "--ignore-missing", ...options, "--stdin"], input, index)).match(/\w+/g) ?? [];
  }

  #isSha256(): boolean {
    return this.#sources.some((source) => /^\s*objectformat\s*=\s*sha256/im.test(textOf(join(source, "config")) ?? ""));
  }

  #prepare(): void {
    if (fs.existsSync(this.#folder)) return;
    const write = (name: string, text: string): void => {
      makePrivateFolder(dirname(join(this.#folder, name)));
      fs.writeFileSync(join(this.#folder, name), text);
    };
    const objects = this.#sources.map((source) => join(source, "objects")).filter((path) => fs.existsSync(path));
    write("objects/info/alternates", objects.map((path) => `${path}\n`).join(""));
    write("HEAD", "ref: refs/heads/unused\n");
    makePrivateFolder(join(this.#folder, "refs"));
    if (this.#isSha256()) write("config", "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n");
    const shallow = this.#sources.map((source) => textOf(join(source, "shallow")) ?? "").join("");
    if (shallow) write("shallow", shallow);
    // The larger part of a split index is in one of these.
    const workTrees = this.#sources.flatMap((source) => [source, ...pathsIn(join(source, "worktrees"))]);
    for (const folder of workTrees) {
      for (const name of fs.globSync("sharedindex.*", { cwd: folder })) {
        fs.copyFileSync(join(folder, name), join(this.#folder, name));
      }
    }
  }

  /** Input and output have one character for each byte. */
  async #run(args: string[], input: string, index?: string): Promise<string> {
    const git = findProgram("git", this.#place.env);
    if (!git) throw new Error("git is not installed");
    this.#prepare();
    const env = {
      ...bareEnvironment(),
      GIT_DIR: this.#folder,
      GIT_WORK_TREE: this.#folder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      ...(index && { GIT_INDEX_FILE: index }),
    };
    const stdin = input ? Buffer.from(input, "latin1") : "ignore";
    const child = Bun.spawn([git, ...args], { cwd: this.#folder, env, stdin, stderr: "pipe", ...apart() });
    const [output, complaint, code] = await Promise.all([
      new Response(child.stdout).arrayBuffer(),
      new Response(child.stderr).text(),
      child.exited,
    ]);
    if (code !== 0) throw new Error(`git ${args[0]} failed: ${complaint.trim().split("\n")[0] || `exit ${code}`}`);
    return Buffer.from(output).toString("latin1");
  }
}
