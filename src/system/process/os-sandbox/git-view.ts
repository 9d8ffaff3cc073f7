import { dirname, join, relative, resolve } from "node:path";
import type { Launch, PathRules } from "../confinement.ts";
import type { Mask } from "./masks.ts";
import { ancestorsOf, entriesOf, isWithin, realPathOf, statOf, systemProgram, textOf } from "./paths.ts";
import { KEPT_MODE, type Stamp, stampOf, stampText } from "./placeholders.ts";
import { type Repository, repositoryOf } from "./repository.ts";

const QUERY_MS = 10_000;
/** File times lag the clock by up to this much. */
const CLOCK_TICK_MS = 20;
/** Of `ls-files --stage --debug -z`, for a plain file with no conflict: its mode, name, time and size. */
const ENTRY = /(100\d{3}) \w+ 0\t([^\0]+)\0.*\n +mtime: (\d+):.*\n.*\n.*\n +size: (\d+)/g;

/** Gives the command that runs `argv` in `cwd` with no network, and no writes but those that `flags` allow. */
export type ReadOnlyCommand = (argv: string[], cwd: string, flags: string[]) => string[] | Promise<string[]>;

export interface GitMask extends Mask {
  /** The file in the sandbox's store that stands in for it, if not the usual one. */
  cover?: string;
  /** The file is in the index, or the folder holds one that is. */
  tracked: boolean;
  repository?: Repository;
  /** The tracked files in a hidden folder, relative to it. */
  files?: string[];
  /** How the index knows each of them, or under "" the file itself, where git will trust that. */
  recorded?: Map<string, Stamp>;
}

interface Index {
  stamp: string;
  /** Files and their folders, relative to the top. */
  tracked: Set<string>;
  files: string[];
  /** By the masked paths that were asked about. */
  recorded: Map<string, Map<string, Stamp>>;
}

/** What git knows of masked paths. Git is only ever asked inside a sandbox, as a repository's settings name programs. */
export class GitView {
  readonly #readOnlyCommand: ReadOnlyCommand;
  readonly #indexes = new Map<string, Index>();
  readonly #excludesFiles = new Map<string, string>();

  constructor(readOnlyCommand: ReadOnlyCommand) {
    this.#readOnlyCommand = readOnlyCommand;
  }

  /** Marks the tracked masks. Of those, each that `lifts` picks gives way to masks on just its untracked parts. */
  async review(masks: Mask[], env: Launch["env"], lifts: (mask: Mask) => boolean): Promise<GitMask[]> {
    const reviewed: GitMask[] = [];
    const repositories = new Map<string, Repository | undefined>();
    for (const mask of masks) {
      const folder = dirname(mask.path);
      if (!repositories.has(folder)) repositories.set(folder, repositoryOf(folder));
      const repository = repositories.get(folder);
      if (!repository || mask.level === "open" || (mask.level === "read-only" && !lifts(mask))) {
        reviewed.push({ ...mask, tracked: false });
        continue;
      }
      const { tracked, files } = await this.#index(repository, env);
      const isTracked = (path: string) => tracked.has(relative(repository.top, path));
      for (const part of lifts(mask) ? untrackedParts(mask, isTracked) : [mask]) {
        const prefix = `${relative(repository.top, part.path)}/`;
        const holds = part.folder && isTracked(part.path);
        const inside = holds
          ? files.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length))
          : undefined;
        reviewed.push({ ...part, tracked: isTracked(part.path), repository, files: inside });
      }
    }
    return reviewed;
  }

  /** The text of an excludes file: the user's own, then the hidden untracked paths. Empty when there are none. */
  async excludes(masks: GitMask[], env: Launch["env"], rules: PathRules): Promise<string> {
    const lines: string[] = [];
    let first: Repository | undefined;
    const hidden = masks.filter(({ level, tracked }) => level === "hidden" && !tracked);
    const loaded = (rules.loading?.loaded ?? []).map((path) => ({ path, repository: repositoryOf(dirname(path)) }));
    for (const { path, repository } of [...hidden, ...loaded]) {
      if (!repository) continue;
      first ??= repository;
      lines.push(
        `/${relative(repository.top, path)
          .replace(/[\\*?[ ]/g, "\\$&")
          .replace(/[\r\n]/g, "?")}`,
      );
    }
    if (!first) return "";
    const own = realPathOf(await this.#excludesFile(first, env));
    const readable = own && rules.may("read", own, false) && !masks.some((mask) => hides(mask, own));
    return `${readable ? textOf(own) : ""}\n${lines.join("\n")}\n`;
  }

  /**
   * Has the stand-ins of hidden tracked files match the index, so that git neither reads nor replaces them. Gives the
   * files that do not match it themselves. `flags` let git write a repository's index.
   */
  async matchIndexes(
    masks: GitMask[],
    env: Launch["env"],
    flags: (repository: Repository) => string[],
  ): Promise<string[]> {
    const hidden = masks.filter(({ level, tracked }) => tracked && level === "hidden");
    await this.#ageIndexes(hidden, env, flags);
    const edited: string[] = [];
    for (const group of Map.groupBy(hidden, ({ repository }) => repository?.top).values()) {
      const repository = group[0]?.repository;
      if (!repository) continue;
      const paths = group.map(({ path }) => relative(repository.top, path));
      const entries = await this.#recorded(repository, env, paths);
      for (const mask of group) {
        mask.recorded = new Map();
        for (const file of mask.files ?? [""]) {
          const path = join(mask.path, file);
          const [real, recorded] = [stampOf(path), entries.get(relative(repository.top, path))];
          if (!recorded) continue;
          mask.recorded.set(file, recorded);
          if (!real || stampText(real) !== stampText(recorded)) edited.push(path);
        }
      }
    }
    return edited;
  }

  async #recorded(repository: Repository, env: Launch["env"], paths: string[]): Promise<Map<string, Stamp>> {
    const { recorded } = await this.#index(repository, env);
    const key = paths.join("\0");
    const known = recorded.get(key);
    if (known) return known;
    const listing = ["--literal-pathspecs", "ls-files", "--stage", "--debug", "-z", "--", ...paths];
    const written = stampOf(join(repository.gitFolder, "index"))?.seconds ?? 0;
    const entries = new Map<string, Stamp>();
    for (const [, mode = "", file = "", seconds, size] of (await this.#ask(repository, env, listing)).matchAll(ENTRY)) {
      const stamp = { size: Number(size), seconds: Number(seconds), mode: Number.parseInt(mode, 8) & KEPT_MODE };
      // A size of 0 is git's mark for an entry whose file it must read.
      if (stamp.size > 0 && stamp.seconds < written) entries.set(file, stamp);
    }
    recorded.set(key, entries);
    return entries;
  }

  /**
   * Git distrusts the time of a file that is as new as the index, and reads it, which fails on a placeholder. So such an
   * index is first written again, a second later, by a git that sees the real files.
   */
  async #ageIndexes(masks: GitMask[], env: Launch["env"], flags: (repository: Repository) => string[]): Promise<void> {
    for (const { path, repository, files = [""] } of masks) {
      if (!repository) continue;
      const secondOf = (file: string): number => Math.floor((statOf(file)?.mtimeMs ?? 0) / 1000);
      const newest = files.reduce((most, file) => Math.max(most, secondOf(join(path, file))), 0);
      const wait = (newest + 1) * 1000 + CLOCK_TICK_MS - Date.now();
      if (newest < secondOf(join(repository.gitFolder, "index")) || wait > 1000 + CLOCK_TICK_MS) continue;
      await Bun.sleep(Math.max(wait, 0));
      await this.#ask(repository, env, ["update-index", "-q", "--refresh", "--force-write-index"], flags(repository));
    }
  }

  async #index(repository: Repository, env: Launch["env"]): Promise<Index> {
    const stats = statOf(join(repository.gitFolder, "index"));
    const stamp = `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
    const known = this.#indexes.get(repository.top);
    if (known?.stamp === stamp) return known;
    const tracked = new Set<string>();
    const files = [...new Set((await this.#ask(repository, env, ["ls-files", "-z"])).split("\0"))].filter(Boolean);
    for (const file of files) {
      tracked.add(file);
      if (!tracked.has(dirname(file))) for (const folder of ancestorsOf(file)) tracked.add(folder);
    }
    const index: Index = { stamp, tracked, files, recorded: new Map() };
    this.#indexes.set(repository.top, index);
    return index;
  }

  async #excludesFile(repository: Repository, env: Launch["env"]): Promise<string> {
    const known = this.#excludesFiles.get(repository.top);
    if (known) return known;
    const named = (await this.#ask(repository, env, ["config", "--path", "core.excludesFile"])).trim();
    const usual = join(env.XDG_CONFIG_HOME || join(env.HOME ?? "/", ".config"), "git/ignore");
    const file = resolve(repository.top, named || usual);
    this.#excludesFiles.set(repository.top, file);
    return file;
  }

  async #ask({ top }: Repository, env: Launch["env"], args: string[], flags: string[] = []): Promise<string> {
    const git = systemProgram("git", env);
    if (!git) return "";
    const argv = await this.#readOnlyCommand([git, "-c", "core.fsmonitor=false", ...args], top, flags);
    const child = Bun.spawn(argv, { cwd: top, env, stderr: "ignore", timeout: QUERY_MS, killSignal: "SIGKILL" });
    const { promise: late, resolve: giveUp } = Promise.withResolvers<string>();
    const timer = setTimeout(giveUp, QUERY_MS, "");
    return Promise.race([new Response(child.stdout).text(), late]).finally(() => clearTimeout(timer));
  }
}

/** `env` with more git settings, after any that it already holds. */
export function withGitSettings(env: Launch["env"], settings: Record<string, string>): Launch["env"] {
  const added = { ...env };
  for (const [key, value] of Object.entries(settings)) {
    const count = Number(added.GIT_CONFIG_COUNT) || 0;
    added[`GIT_CONFIG_KEY_${count}`] = key;
    added[`GIT_CONFIG_VALUE_${count}`] = value;
    added.GIT_CONFIG_COUNT = String(count + 1);
  }
  return added;
}

function hides(mask: Mask, path: string): boolean {
  return mask.level === "hidden" && isWithin(path, mask.path);
}

function untrackedParts(mask: Mask, isTracked: (path: string) => boolean): Mask[] {
  if (!isTracked(mask.path)) return [mask];
  if (!mask.folder) return [];
  return entriesOf(mask.path)
    .filter((entry) => !entry.isSymbolicLink())
    .map((entry) => ({ ...mask, path: join(mask.path, entry.name), folder: entry.isDirectory() }))
    .flatMap((part) => untrackedParts(part, isTracked));
}
