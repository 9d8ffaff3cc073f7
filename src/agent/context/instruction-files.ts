// Which instruction files count in a folder, and the files that they import with `@path`.

import { withoutCodeBlocks } from "#text/fences.ts";
import type { NoteFiles } from "./notes.ts";

export const OWN_NOTES = "AGENTS.md";
/** Read in a folder that has no AGENTS.md. */
const OTHER_NOTES = [".claude/CLAUDE.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];
export const NOTE_NAMES = [OWN_NOTES, ...OTHER_NOTES];

const MOST_HOPS = 5;
const MOST_IMPORTS = 50;

/** A platform's files, by the names that a program would read them by. */
export interface NoteDisk {
  /** The user's own files: the first if it exists, or else the others. */
  usersOwn: readonly string[];
  /** For each folder that holds one of these paths, far to near, its files of `NOTE_NAMES` in that order. */
  over(paths: Iterable<string>): string[][];
  exists(name: string): boolean;
  /** The name of what the file `from` calls `written`. */
  resolve(from: string, written: string): string;
  /** Undefined when it may not be read. `importedBy` is the instruction file whose imports led to it. */
  read(name: string, importedBy?: string): Promise<string | undefined>;
  /** Tells the user why a file is left out. */
  complain(text: string): void;
}

export class InstructionFiles implements NoteFiles {
  readonly #disk: NoteDisk;
  /** By instruction file: the text of each file that it imports, directly or not. */
  readonly #imported = new Map<string, Map<string, string>>();

  constructor(disk: NoteDisk) {
    this.#disk = disk;
  }

  standing(): string[] {
    return [...this.#chosen(this.#disk.usersOwn), ...this.over(["."])];
  }

  over(paths: Iterable<string>): string[] {
    return this.#disk.over(paths).flatMap((group) => this.#chosen(group));
  }

  importsOf(name: string): string[] {
    return [...(this.#imported.get(name)?.keys() ?? [])];
  }

  async read(name: string): Promise<string | undefined> {
    this.#imported.delete(name);
    const rivals = this.#chosen(this.#groupOf(name));
    if (!rivals.includes(name)) return [...this.#imported.values()].find((texts) => texts.has(name))?.get(name);
    const text = await this.#disk.read(name);
    if (text === undefined) return undefined;
    // GEMINI.md is often a copy of CLAUDE.md, or a link to it.
    for (const earlier of rivals.slice(0, rivals.indexOf(name))) {
      if ((await this.#disk.read(earlier)) === text) return undefined;
    }
    this.#imported.set(name, await this.#readImports(name, text));
    return text;
  }

  /** The files of the standing folders that an AGENTS.md takes the place of. */
  shadowed(): string[] {
    const groups = [this.#disk.usersOwn, ...this.#disk.over(["."])];
    const [{ exists }, read] = [this.#disk, this.standing().flatMap((name) => [name, ...this.importsOf(name)])];
    return groups.flat().filter((name) => !read.includes(name) && exists(name));
  }

  #groupOf(name: string): readonly string[] {
    return [this.#disk.usersOwn, ...this.#disk.over([name])].find((group) => group.includes(name)) ?? [];
  }

  #chosen([own, ...others]: readonly string[]): string[] {
    return own && this.#disk.exists(own) ? [own] : others.filter((name) => this.#disk.exists(name));
  }

  async #readImports(root: string, rootText: string): Promise<Map<string, string>> {
    const disk = this.#disk;
    const texts = new Map<string, string>();
    const visit = async (from: string, text: string, hops: number): Promise<void> => {
      for (const written of mentions(text)) {
        const bare = written.replace(/[.,;:!?)\]*_"'。，]+$/, "");
        const name = [written, bare].map((path) => disk.resolve(from, path)).find((path) => disk.exists(path));
        // Most words after an @ are people, packages or decorators.
        if (!name && /\.md$/i.test(bare)) disk.complain(`${from} imports ${bare}, which does not exist.`);
        if (!name || name === root || texts.has(name)) continue;
        if (hops > MOST_HOPS || texts.size === MOST_IMPORTS) {
          disk.complain(`${name} was left out: imports go ${MOST_HOPS} deep, and to ${MOST_IMPORTS} files.`);
          continue;
        }
        const imported = await disk.read(name, root);
        if (imported?.includes("\0")) disk.complain(`${name} was left out: it is not text.`);
        else if (imported !== undefined) {
          texts.set(name, imported);
          await visit(name, imported, hops + 1);
        }
      }
    };
    await visit(root, rootText, 1);
    return texts;
  }
}

const SPAN_OR_COMMENT = /``[^\n]*?``|`[^`\n]*`|<!--[\s\S]*?(?:-->|$)/g;
const MENTION = /(?<=^|[\s(*_])@((?:\\ |[^\s#]){1,1024})/g;

/** The words after an @, outside code and comments. `\ ` stands for a space. */
function mentions(text: string): Set<string> {
  const prose = withoutCodeBlocks(text).replace(SPAN_OR_COMMENT, " ");
  return new Set([...prose.matchAll(MENTION)].map(([, path = ""]) => path.replaceAll("\\ ", " ")));
}
