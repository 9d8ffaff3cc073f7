// For a sandbox that cannot mount a copy of git's hooks and config. What a command has written there that could run a
// program is taken back when it ends, and held for the user.

import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "#guards/errors.ts";
import type { Aftermath } from "../confinement.ts";
import type { Environment } from "../environment.ts";
import type { WriteLimits } from "../writes.ts";
import { GitConfigFile } from "./git-config-file.ts";
import { changedHooks, type Hooks, readHooks } from "./git-hooks.ts";
import { isWithin, statOf, systemProgram, textOf } from "./paths.ts";

export class GitRollback {
  /** By path, as each was just before a command first wrote it. What only the user changes is never noted. */
  readonly #hooks = new Map<string, Hooks>();
  readonly #configs = new Map<string, string>();
  #git: string | undefined;
  #roots: readonly string[] = [];

  /** `limits`, which the write monitor consults before every write, now also noting the old state of `controls`. */
  watching(limits: WriteLimits, controls: readonly string[], roots: readonly string[], env: Environment): WriteLimits {
    this.#git ??= systemProgram("git", env);
    this.#roots = roots;
    const watched = controls.filter((path) => ["hooks", "config"].includes(basename(path)));
    const note = (path: string): void => {
      const control = watched.find((candidate) => isWithin(path, candidate));
      if (!control) return;
      if (basename(control) === "config") this.#configs.set(control, this.#configs.get(control) ?? textOf(control));
      else if (!this.#hooks.has(control)) this.#hooks.set(control, readHooks(control));
    };
    return {
      ...limits,
      refuses(path, write) {
        note(path);
        return limits.refuses(path, write);
      },
    };
  }

  async settle(): Promise<Aftermath> {
    const aftermath: Aftermath = { notices: [], held: [] };
    const [hooks, configs] = [[...this.#hooks], [...this.#configs]];
    this.#hooks.clear();
    this.#configs.clear();
    // A repository that was moved or deleted is left alone.
    const isThere = ([path]: [string, unknown]): boolean => statOf(join(dirname(path), "HEAD")) !== undefined;
    try {
      for (const [folder, before] of hooks.filter(isThere)) {
        if (statOf(folder)?.isSymbolicLink()) throw new Error(`${folder} is now a link. Check where it leads.`);
        const after = readHooks(folder);
        for (const { apply } of changedHooks(folder, after, before)) await apply();
        aftermath.held.push(...changedHooks(folder, before, after));
      }
      for (const [path, before] of configs.filter(isThere)) {
        if (!this.#git) continue;
        if (!statOf(path)?.isFile()) throw new Error(`${path} is no longer a plain file. Check what is there.`);
        const after = textOf(path);
        writeFileSync(path, before);
        aftermath.held.push(
          ...(await new GitConfigFile(this.#git, path, dirname(path)).take(before, after, this.#roots)),
        );
      }
    } catch (error) {
      aftermath.notices.push(
        `A command changed git's hooks or config, and that could not be saved: ${messageOf(error)}`,
      );
    }
    return aftermath;
  }
}
