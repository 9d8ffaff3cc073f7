import { basename, dirname, join } from "node:path";
import type { PathRules } from "../confinement.ts";
import { folderEvents } from "./folder-events.ts";
import { isWithin, realPathOf, statOf } from "./paths.ts";
import { levelOf, type Mask, Survey } from "./survey.ts";

export type { Mask } from "./survey.ts";

/** Finds the paths that rules restrict. A name is judged again only when it changes, or the rules are new ones. */
export class MaskFinder {
  readonly #surveys = new WeakMap<PathRules, Map<string, Survey>>();

  /** In the given folders. A folder's mask comes before those inside it. */
  inside(roots: readonly string[], rules: PathRules): Mask[] {
    return [...new Set(roots)]
      .filter((root) => !roots.some((other) => other !== root && isWithin(root, other)))
      .flatMap((path) => this.#under({ path, folder: true, level: "open" }, rules));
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
      if (folder && level !== "hidden")
        for (const mask of this.#under({ path, folder, level }, rules)) masks.push(mask);
    }
    return masks;
  }

  #under(top: Mask, rules: PathRules): Mask[] {
    const surveys = this.#surveys.get(rules) ?? new Map<string, Survey>();
    const key = `${top.level} ${top.path}`;
    const survey = surveys.get(key) ?? new Survey(top, rules, folderEvents());
    this.#surveys.set(rules, surveys.set(key, survey));
    return survey.masks();
  }
}
