// Commands get a private copy of a repository's hooks and config. Afterwards the harmless settings are saved in the real
// one, and the rest is held for the user. So the user's own git never sees a program that they have not approved.

import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf, messageOf } from "#guards/errors.ts";
import type { Aftermath, HeldChange } from "../confinement.ts";
import type { Directive } from "./directives.ts";
import { type GitSettings, isHarmless, parseSettings, withSettings } from "./git-settings.ts";
import { entriesOf, isWithin, madeFolder, realPathOf, statOf, textOf } from "./paths.ts";

/**
 * Git replaces its config by renaming, which fails on a mounted file. But it follows a link first, so a link is mounted
 * there. It leads into the copy of the hooks, and is relative so that a copied repository does not share it.
 */
const CONFIG_COPY = ".config";
const LINK = "config-link";
/** A terminal or a background job may still use an older copy. */
const MOST_KEPT = 8;
const LARGEST_HOOK = 2 ** 26;
const LOCK_WAIT_MS = 2000;

/** The holder's private folder: as this process, bubblewrap and a command each reach it. */
export interface Store {
  host: string;
  holder: string;
  command: string;
}

type Hook = { link: string } | { bytes: Buffer; mode: number };

interface Contents {
  config: string;
  /** By path in the hooks folder. */
  hooks: Map<string, Hook>;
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
  flags: string[];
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
      flags: copies.flatMap(({ gitFolder, name }) => [
        "--bind",
        join(this.#store.holder, name),
        join(gitFolder, "hooks"),
      ]),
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
        await this.#settleConfig(copy, before.config, roots, aftermath.held);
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

  async #settleConfig(copy: Copy, before: string, roots: readonly string[], held: HeldChange[]): Promise<void> {
    if (before === copy.seen.config) return;
    const [old, now] = [parseSettings(this.#git, before), parseSettings(this.#git, copy.seen.config)];
    const path = join(copy.gitFolder, "config");
    // `git mv` records a submodule's new place. Anywhere else, it would aim the user's next checkout at their files.
    const staysInside = (key: string, value: string): boolean => {
      const tree = key === "core.worktree" && old.has(key) && realPathOf(resolve(copy.gitFolder, value));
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
        const apply = (): Promise<void> => this.#save(path, new Map([[key, values]]));
        held.push({ what: `the git setting ${key}`, path, before: text(was), after: text(values), apply });
      }
    }
    if (harmless.size > 0) await this.#save(path, harmless);
  }

  /** Under git's own lock, but in place: replacing the file would unmount its mask for the commands that still run. */
  async #save(path: string, changes: GitSettings): Promise<void> {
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
      writeFileSync(path, withSettings(this.#git, readFileSync(path, "utf8"), changes, this.#store.host));
    } finally {
      rmSync(lock, { force: true });
    }
  }
}

/** Git never runs these. */
const isSample = (name: string): boolean => name.endsWith(".sample");

/** Files and links, relative to `folder`. */
function hookNames(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (entry.isDirectory()) return hookNames(join(folder, entry.name)).map((name) => join(entry.name, name));
    return isSample(entry.name) ? [] : entry.name;
  });
}

function stampOf(folder: string): string {
  const stamps = hookNames(folder).map((name) => {
    const stats = statOf(join(folder, name));
    return [name, stats?.ino, stats?.size, stats?.ctimeMs];
  });
  return JSON.stringify(stamps);
}

function readHooks(folder: string): Map<string, Hook> {
  const hooks = new Map<string, Hook>();
  for (const name of hookNames(folder)) {
    const path = join(folder, name);
    const stats = statOf(path);
    if (stats?.isSymbolicLink()) hooks.set(name, { link: readlinkSync(path) });
    if (!stats?.isFile()) continue;
    // A background job could swap it for a link or a pipe meanwhile.
    const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const { dev, size, mode } = fstatSync(fd);
      if (size > LARGEST_HOOK) throw new Error(`the hook ${name} is over ${LARGEST_HOOK / 2 ** 20} MB.`);
      if (dev === stats.dev) hooks.set(name, { bytes: readFileSync(fd), mode: mode & 0o777 });
    } finally {
      closeSync(fd);
    }
  }
  return hooks;
}

function writeHook(path: string, hook: Hook | undefined): void {
  rmSync(path, { force: true, recursive: true });
  if (!hook) return;
  mkdirSync(dirname(path), { recursive: true });
  if ("link" in hook) symlinkSync(hook.link, path);
  else {
    writeFileSync(path, hook.bytes, { flag: "wx" });
    chmodSync(path, hook.mode);
  }
}

/** Removals come first, so that a file is never written through a link that its folder replaces. */
function changedHooks(folder: string, before: Contents["hooks"], after: Contents["hooks"]): HeldChange[] {
  const shown = (hook: Hook | undefined): string => {
    if (!hook) return "";
    return "link" in hook ? `A link to ${hook.link}\n` : hook.bytes.toString();
  };
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => !name.endsWith(".lock") && !Bun.deepEquals(before.get(name), after.get(name)))
    .map((name) => ({
      what: `${after.has(name) ? "" : "the removal of "}the git hook ${name}`,
      path: join(folder, name),
      before: shown(before.get(name)),
      after: shown(after.get(name)),
      apply: async () => writeHook(join(folder, name), after.get(name)),
    }));
}
