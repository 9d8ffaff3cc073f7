import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf } from "#guards/errors.ts";
import type { HeldChange } from "../confinement.ts";
import { type GitSettings, isHarmless, parseSettings, withSettings } from "./git-settings.ts";
import { isWithin, realPathOf } from "./paths.ts";

const LOCK_WAIT_MS = 2000;

/** A repository's real config. It takes a command's changes key by key, so the user's own edits meanwhile stay. */
export class GitConfigFile {
  readonly #git: string;
  readonly #path: string;
  readonly #scratch: string;

  /** `scratch` is a folder that is no easier for a command to write than the file itself. */
  constructor(git: string, path: string, scratch: string) {
    this.#git = git;
    this.#path = path;
    this.#scratch = scratch;
  }

  /** Of the differences between two texts, saves the harmless ones and gives the rest. */
  async take(before: string, after: string, roots: readonly string[]): Promise<HeldChange[]> {
    if (before === after) return [];
    const held: HeldChange[] = [];
    const [old, now] = [parseSettings(this.#git, before), parseSettings(this.#git, after)];
    const path = this.#path;
    // `git mv` records a submodule's new place. Anywhere else, it would aim the user's next checkout at their files.
    const staysInside = (key: string, value: string): boolean => {
      const tree = key === "core.worktree" && old.has(key) && realPathOf(resolve(dirname(path), value));
      return Boolean(tree && !/\/\.(git|agent)(\/|$)/.test(tree) && roots.some((root) => isWithin(tree, root)));
    };
    const harmless: GitSettings = new Map();
    for (const key of new Set([...old.keys(), ...now.keys()])) {
      const [was, values] = [old.get(key) ?? [], now.get(key) ?? []];
      if (Bun.deepEquals(was, values)) continue;
      const judged = values.length > 0 ? values : was;
      if (judged.every((value) => isHarmless(key, value) || staysInside(key, value))) harmless.set(key, values);
      else {
        const text = (all: string[]): string => all.map((value) => `${key} = ${value}\n`).join("");
        const apply = (): Promise<void> => this.#save(new Map([[key, values]]));
        held.push({ what: `the git setting ${key}`, path, before: text(was), after: text(values), apply });
      }
    }
    if (harmless.size > 0) await this.#save(harmless);
    return held;
  }

  /** Under git's own lock, but in place: replacing the file would unmount its mask for the commands that still run. */
  async #save(changes: GitSettings): Promise<void> {
    const path = this.#path;
    const lock = `${path}.lock`;
    for (const end = Date.now() + LOCK_WAIT_MS; ; await Bun.sleep(20)) {
      try {
        closeSync(openSync(lock, "wx"));
        break;
      } catch (error) {
        if (codeOf(error) !== "EEXIST") throw error;
        if (Date.now() > end) throw new Error(`${lock} exists. If no git is running, remove it and try again.`);
      }
    }
    try {
      writeFileSync(path, withSettings(this.#git, readFileSync(path, "utf8"), changes, this.#scratch));
    } finally {
      rmSync(lock, { force: true });
    }
  }
}
