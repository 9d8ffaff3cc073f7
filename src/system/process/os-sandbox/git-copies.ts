// Commands get a private copy of a repository's hooks and config. Afterwards the harmless settings are saved in the real
// one, and the rest is held for the user. So the user's own git never sees a program that they have not approved.

import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "#guards/errors.ts";
import type { Aftermath } from "../confinement.ts";
import type { Bind } from "./binds.ts";
import type { Directive } from "./directives.ts";
import { GitConfigFile } from "./git-config-file.ts";
import { changedHooks, type Hooks, isSample, readHooks, stampOf, writeHook } from "./git-hooks.ts";
import { entriesOf, madeFolder, statOf, textOf } from "./paths.ts";

/**
 * Git replaces its config by renaming, which fails on a mounted file. But it follows a link first, so a link is mounted
 * there. It leads into the copy of the hooks, and is relative so that a copied repository does not share it.
 */
const CONFIG_COPY = ".config";
const LINK = "config-link";
/** A terminal or a background job may still use an older copy. */
const MOST_KEPT = 8;

/** The holder's private folder: as this process, bubblewrap and a command each reach it. */
export interface Store {
  host: string;
  holder: string;
  command: string;
}

interface Contents {
  config: string;
  hooks: Hooks;
}

interface Copy {
  gitFolder: string;
  /** Its folder in the store. */
  name: string;
  /** Git-only lines may see keys, so they never share a copy that a script can write. */
  onlyGit: boolean;
  /** Of the real files when it was made. Undefined once it differs from them. */
  origin: string | undefined;
  /** What it held when it was last looked at. */
  seen: Contents;
  stamp: string;
}

export interface CopyMounts {
  /** The hooks folders that need no read-only mask. */
  replaced: string[];
  binds: Bind[];
  directives: Directive[];
}

export class GitCopies {
  readonly #git: string;
  readonly #store: Store;
  #copies: Copy[] = [];
  #made = 0;

  constructor(git: string, store: Store) {
    this.#git = git;
    this.#store = store;
    symlinkSync(`hooks/${CONFIG_COPY}`, join(store.host, LINK));
  }

  /** For the git folders among `controls`. One whose hooks or config is a link stays read-only. */
  mounts(controls: readonly string[], onlyGit: boolean): CopyMounts {
    const copies = controls
      .filter((path) => basename(path) === "hooks" && madeFolder(path) === path)
      .map((hooks) => dirname(hooks))
      .filter((gitFolder) => statOf(join(gitFolder, "config"))?.isFile())
      .map((gitFolder) => this.#copyOf(gitFolder, onlyGit));
    return {
      replaced: copies.map(({ gitFolder }) => join(gitFolder, "hooks")),
      binds: copies.map(({ gitFolder, name }) => ({
        flag: "--bind",
        source: join(this.#store.holder, name),
        path: join(gitFolder, "hooks"),
      })),
      directives: copies.flatMap(({ gitFolder }): Directive[] => [
        ["source", join(this.#store.command, LINK)],
        ["link", join(gitFolder, "config")],
      ]),
    };
  }

  /** Saves what is harmless of all that commands have changed since the last time. */
  async settle(roots: readonly string[]): Promise<Aftermath> {
    const aftermath: Aftermath = { notices: [], held: [] };
    for (const copy of this.#copies) {
      const folder = join(this.#store.host, copy.name);
      const stamp = stampOf(folder);
      if (stamp === copy.stamp) continue;
      const before = copy.seen;
      copy.stamp = stamp;
      copy.origin = undefined;
      try {
        const hooks = readHooks(folder);
        const config = hooks.get(CONFIG_COPY);
        hooks.delete(CONFIG_COPY);
        copy.seen = { hooks, config: config && "bytes" in config ? config.bytes.toString() : before.config };
        aftermath.held.push(...changedHooks(join(copy.gitFolder, "hooks"), before.hooks, hooks));
        const file = new GitConfigFile(this.#git, join(copy.gitFolder, "config"), this.#store.host);
        aftermath.held.push(...(await file.take(before.config, copy.seen.config, roots)));
      } catch (error) {
        aftermath.notices.push(`The changes to git's config in ${copy.gitFolder} were not saved: ${messageOf(error)}`);
      }
    }
    return aftermath;
  }

  #copyOf(gitFolder: string, onlyGit: boolean): Copy {
    const [hooks, config] = [join(gitFolder, "hooks"), textOf(join(gitFolder, "config"))];
    const origin = `${stampOf(hooks)}\n${config}`;
    const own = this.#copies.filter((copy) => copy.gitFolder === gitFolder);
    const last = own.findLast((copy) => copy.onlyGit === onlyGit);
    if (last?.origin === origin && last.stamp === stampOf(join(this.#store.host, last.name))) return last;

    // Always a new folder: in one that a command can write, a link could redirect these writes.
    const name = `git-${++this.#made}`;
    const folder = join(this.#store.host, name);
    const seen = { config, hooks: readHooks(hooks) };
    seen.hooks.delete(CONFIG_COPY);
    mkdirSync(folder);
    for (const [path, hook] of seen.hooks) writeHook(join(folder, path), hook);
    for (const entry of entriesOf(hooks)) {
      if (entry.isFile() && isSample(entry.name)) copyFileSync(join(hooks, entry.name), join(folder, entry.name));
    }
    writeFileSync(join(folder, CONFIG_COPY), config);
    const copy = { gitFolder, name, onlyGit, origin, seen, stamp: stampOf(folder) };
    // The first ones are kept, since a terminal that has lived through so many was most likely started early.
    this.#copies = [...this.#copies.filter((old) => own.length < MOST_KEPT || old !== own[2]), copy];
    return copy;
  }
}
