// Finds what a command changed only in the home's private layer, though it was meant to last: settings and programs.

import { readlinkSync, rmSync } from "node:fs";
import { basename, delimiter, dirname, join, relative, resolve } from "node:path";
import { firstNames } from "#text/lists.ts";
import type { Environment } from "../environment.ts";
import { entriesOf, isWithin, realPathOf, statOf } from "./paths.ts";

/** Settings lie near the top of a home, as `~/.config/git/config` does. */
const DEEPEST_SETTING = 3;
const SETTING = /^\.(config|ssh)\/|(^|\/)(config|settings|credentials)[^/]*$|(rc|\.(conf|toml|ya?ml|properties))$/;
const MERE_STATE = /^\.cache(\/|$)|^\.config\/configstore\/|history$|hsts$|hst$|\.(lock|log)$/;
/** Where a project keeps links to installed things. */
const LINK_FOLDERS = [".", "node_modules", ".venv/bin", "venv/bin", "vendor"];
const MOST_NAMED = 5;

export class PrivateChanges {
  readonly #home: string;
  /** The layer itself: it holds exactly what was written. */
  readonly #upper: string;
  /** The folders of PATH, relative to the home. */
  readonly #onPath: string[];
  readonly #reported = new Set<string>();

  constructor(home: string, upper: string, { PATH = "" }: Environment) {
    this.#home = home;
    this.#upper = upper;
    const folders = PATH.split(delimiter).map((folder) => realPathOf(folder) ?? folder);
    this.#onPath = folders.filter((folder) => isWithin(folder, home)).map((folder) => relative(home, folder));
  }

  /** Before the layer is mounted. What an earlier session put over the user's own files would hide their later edits. */
  dropOverrides(): void {
    for (const name of this.list()) {
      const isFile = !statOf(join(this.#upper, name))?.isDirectory();
      const overrides = statOf(join(this.#home, name)) || (isFile && (!name.includes("/") || SETTING.test(name)));
      if (overrides) rmSync(join(this.#upper, name), { recursive: true, force: true });
      else this.#reported.add(this.#stamp(name));
    }
  }

  /** Relative to the home. */
  list(): string[] {
    return [...new Set([...this.#near(""), ...this.#onPath.flatMap((folder) => this.#installed(folder))])];
  }

  /** Of what has not been reported yet. */
  notices(roots: readonly string[]): string[] {
    const isNew = (key: string): boolean => !this.#reported.has(key) && Boolean(this.#reported.add(key));
    const changed = this.list().filter((name) => isNew(this.#stamp(name)));
    const links = roots.flatMap((root) => this.#linksInto(root)).filter(isNew);
    const cure = "For a real change, the user can run the command themselves, or add the folder to sandbox.writable.";
    const notices: string[] = [];
    if (changed.length > 0) {
      const names = firstNames(
        changed.map((name) => `~/${name}`),
        MOST_NAMED,
      );
      notices.push(
        `Changed only in the sandbox's private copy of the home folder, not for the user: ${names}. ${cure}`,
      );
    }
    if (links.length > 0) {
      notices.push(
        `These links lead to files that exist only in the sandbox, and are broken outside it: ${firstNames(links, MOST_NAMED)}. ${cure}`,
      );
    }
    return notices;
  }

  #stamp(name: string): string {
    const stats = statOf(join(this.#upper, name));
    return stats?.isDirectory() ? name : `${name} ${stats?.ctimeMs}`;
  }

  #near(folder: string, depth = 1): string[] {
    return entriesOf(join(this.#upper, folder)).flatMap((entry) => {
      const name = join(folder, entry.name);
      if (MERE_STATE.test(name)) return [];
      if (!entry.isDirectory()) {
        // An overlay records a deletion as a device.
        const lasting = depth === 1 || entry.isCharacterDevice() || basename(folder) === "bin" || SETTING.test(name);
        return lasting ? name : [];
      }
      if (name[0] !== "." && !statOf(join(this.#home, name))) return name;
      return depth < DEEPEST_SETTING ? this.#near(name, depth + 1) : [];
    });
  }

  /** Programs in a folder of PATH, and new packages beside it. */
  #installed(bin: string): string[] {
    const inside = (folder: string): string[] =>
      entriesOf(join(this.#upper, folder)).map((entry) => join(folder, entry.name));
    const lib = join(dirname(bin), "lib");
    const packages = [join(lib, "node_modules"), ...inside(lib).map((python) => join(python, "site-packages"))]
      .flatMap(inside)
      .filter((name) => !name.endsWith("__pycache__") && !statOf(join(this.#home, name)));
    return [...inside(bin).filter((name) => !statOf(join(this.#upper, name))?.isDirectory()), ...packages];
  }

  #linksInto(root: string): string[] {
    return LINK_FOLDERS.flatMap((name) => {
      const folder = join(root, name);
      return entriesOf(folder).flatMap((entry) => {
        const link = join(folder, entry.name);
        if (!entry.isSymbolicLink() || realPathOf(link) || !statOf(link)) return [];
        const target = resolve(folder, readlinkSync(link));
        const inHome = relative(this.#home, target);
        const isPrivate = isWithin(target, this.#home) && statOf(join(this.#upper, inHome));
        return isPrivate ? `${relative(root, link)} (to ~/${inHome})` : [];
      });
    });
  }
}
