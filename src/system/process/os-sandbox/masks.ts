import type { Dirent } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { PathRules } from "../confinement.ts";
import { entriesOf, isWithin, realPathOf, statOf } from "./paths.ts";

/** "open" undoes "read-only" for something inside such a folder. */
export type Level = "hidden" | "read-only" | "open";

export interface Mask {
  path: string;
  folder: boolean;
  level: Level;
}

/** Judged by their own names only: they are large, and tools fill them. */
const NOT_ENTERED = new Set(["node_modules", ".venv", "venv", "site-packages", "__pycache__"]);
/** A folder changed this lately could change again without getting a new time stamp. */
const SETTLED_MS = 2000;

interface Findings {
  stamp: string | undefined;
  masks: Mask[];
  subfolders: Mask[];
}

/** Finds the paths that rules restrict. A folder is judged again only when it changes, or the rules are new ones. */
export class MaskFinder {
  readonly #remembered = new WeakMap<PathRules, Map<string, Findings>>();

  /** In the given folders. A folder's mask comes before those inside it. */
  inside(roots: readonly string[], rules: PathRules): Mask[] {
    const masks: Mask[] = [];
    for (const root of new Set(roots)) {
      if (roots.some((other) => other !== root && isWithin(root, other))) continue;
      this.#walk({ path: root, folder: true, level: "open" }, rules, masks);
    }
    return masks;
  }

  /** At and under the places that the rules name outside the workspace. */
  outside(rules: PathRules): Mask[] {
    const masks: Mask[] = [];
    for (const named of new Set(rules.outside)) {
      const path = realPathOf(named);
      if (!path) continue;
      const folder = statOf(path)?.isDirectory() ?? false;
      const link = join(realPathOf(dirname(named)) ?? dirname(named), basename(named));
      const levels = [levelOf(path, folder, rules), levelOf(link, folder, rules)];
      const level = levels.includes("hidden") ? "hidden" : levels.includes("read-only") ? "read-only" : "open";
      if (level !== "open") masks.push({ path, folder, level });
      if (folder && level !== "hidden") this.#walk({ path, folder, level }, rules, masks);
    }
    return masks;
  }

  #walk(top: Mask, rules: PathRules, masks: Mask[]): void {
    const remembered = this.#remembered.get(rules) ?? new Map<string, Findings>();
    this.#remembered.set(rules, remembered);
    const queue = [top];
    for (const folder of queue) {
      const stats = statOf(folder.path);
      if (!stats?.isDirectory()) continue;
      const stamp = `${folder.level} ${stats.ino} ${stats.ctimeMs}`;
      let findings = remembered.get(folder.path);
      if (findings?.stamp !== stamp) {
        const settled = Date.now() - stats.ctimeMs > SETTLED_MS;
        findings = { stamp: settled ? stamp : undefined, ...judge(folder, entriesOf(folder.path), rules) };
        remembered.set(folder.path, findings);
      }
      for (const mask of findings.masks) masks.push(mask);
      for (const subfolder of findings.subfolders) queue.push(subfolder);
    }
  }
}

function judge(parent: Mask, entries: Dirent[], rules: PathRules): Omit<Findings, "stamp"> {
  const masks: Mask[] = [];
  const subfolders: Mask[] = [];
  for (const entry of entries) {
    // What a link leads to is judged under its own name.
    if (entry.isSymbolicLink() || (entry.name === ".git" && rules.may("read", parent.path, true))) continue;
    const [path, folder] = [join(parent.path, entry.name), entry.isDirectory()];
    const found = { path, folder, level: levelOf(path, folder, rules) };
    if (found.level !== parent.level) masks.push(found);
    if (folder && found.level !== "hidden" && !NOT_ENTERED.has(entry.name)) subfolders.push(found);
  }
  return { masks, subfolders };
}

function levelOf(path: string, folder: boolean, rules: PathRules): Level {
  if (!rules.may("read", path, folder)) {
    // A folder with an exception inside stays in view, and what is denied in it is hidden piece by piece.
    return folder && !NOT_ENTERED.has(basename(path)) && rules.hasExceptionIn?.(path) ? "read-only" : "hidden";
  }
  const changeable = rules.may("modify", path, folder) || (folder && rules.may("create", path, folder));
  return changeable ? "open" : "read-only";
}
