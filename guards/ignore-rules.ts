// What .gitignore files leave out, as git decides it. Letter case counts on every system, as it does for ripgrep.
import ignore, { type Ignore } from "ignore";
import { within } from "./paths.ts";

interface Layer {
  folder: string;
  patterns: Ignore;
}

/** The ignore files in force in one folder. Paths are absolute. */
export class IgnoreRules {
  /** The nearest first, since it decides. */
  readonly #layers: readonly Layer[];

  constructor(layers: readonly Layer[] = []) {
    this.#layers = layers;
  }

  /** These rules, and over them those of one more file, whose patterns start at `folder`. */
  with(folder: string, text: string | undefined): IgnoreRules {
    if (!text) return this;
    const patterns = ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
    return new IgnoreRules([{ folder, patterns }, ...this.#layers]);
  }

  ignores(path: string, isFolder: boolean): boolean {
    for (const { folder, patterns } of this.#layers) {
      const name = within(folder, path);
      if (!name) continue;
      const subject = isFolder ? `${name}/` : name;
      let answer = patterns.test(subject);
      if (this.#layers.length > 1 && (answer.ignored || answer.unignored)) {
        const parents = name.split("/");
        const base = parents.pop() ?? "";
        // Nothing in an ignored folder can be taken back.
        if (this.ignores(path.slice(0, -base.length - 1), true)) return true;
        keepFolders(patterns, parents);
        answer = patterns.test(subject);
      }
      if (answer.ignored || answer.unignored) return answer.ignored;
    }
    return false;
  }
}

/** The library ignores all that is in a folder which its patterns ignore, so it must be told when a nearer file takes that folder back. */
function keepFolders(patterns: Ignore, names: readonly string[]): void {
  let folder = "";
  for (const name of names) {
    folder += `${name}/`;
    if (patterns.ignores(folder)) patterns.add(`!/${folder.replace(/[\\*?[]/g, "\\$&")}`);
  }
}
