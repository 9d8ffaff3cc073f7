// What the editor offers after a / or an @.

import { readdir } from "node:fs/promises";
import {
  type AutocompleteItem,
  type AutocompleteProvider,
  type AutocompleteSuggestions,
  fuzzyFilter,
} from "@earendil-works/pi-tui";
import { synopsis } from "#conversation/commands/result.ts";
import type { CommandTable } from "#conversation/commands/table.ts";
import { SKIPPED_NAMES } from "#system/files/searcher.ts";
import { printable } from "#text/printable.ts";
import { locate, type PathRoots } from "./paths.ts";

const MOST_OFFERS = 50;
const COMMAND_NAME = /^\/[\w:.-]*$/;
const COMMAND_WORD = /^\/([\w-]+) +(\S*)$/;
const MENTION = /(?<![\w@])@(?:"[^"]*|[^\s"]*)$/;

export class Completion implements AutocompleteProvider {
  /** The text that the last suggestions were made for. They are asynchronous, so it may be out of date. */
  offeredFor = "";

  constructor(
    private readonly commands: () => Promise<CommandTable>,
    private readonly files: FileNames,
  ) {}

  /** Whether Tab has something to complete here. */
  applies(lines: string[], line: number, column: number): boolean {
    const before = lines[line]?.slice(0, column) ?? "";
    return MENTION.test(before) || (line === 0 && (COMMAND_NAME.test(before) || COMMAND_WORD.test(before)));
  }

  async getSuggestions(
    lines: string[],
    line: number,
    column: number,
    { force }: { force?: boolean },
  ): Promise<AutocompleteSuggestions | null> {
    const message = lines.join("\n");
    const before = lines[line]?.slice(0, column) ?? "";
    const offers =
      (await this.#paths(before)) ??
      (line === 0 && before.startsWith("/") ? commandParts(await this.commands(), before, force) : null);
    this.offeredFor = message;
    return offers;
  }

  applyCompletion(lines: string[], cursorLine: number, column: number, { value }: AutocompleteItem, prefix: string) {
    const line = lines[cursorLine] ?? "";
    const continues = value.endsWith("/") || line[column] === " ";
    const before = line.slice(0, column - prefix.length) + value + (continues ? "" : " ");
    return { lines: lines.with(cursorLine, before + line.slice(column)), cursorLine, cursorCol: before.length };
  }

  async #paths(before: string): Promise<AutocompleteSuggestions | null> {
    const prefix = MENTION.exec(before)?.[0];
    if (prefix === undefined) return null;
    const typed = prefix.replace(/^@"?/, "");
    const paths = await this.files.matching(typed);
    // With a whole name typed, Enter sends.
    if (paths.includes(typed) && typed === prefix.slice(1)) return null;
    return { prefix, items: paths.slice(0, MOST_OFFERS).map((path) => ({ value: mentionOf(path), label: path })) };
  }
}

function commandParts(table: CommandTable, before: string, asked = false): AutocompleteSuggestions | null {
  if (COMMAND_NAME.test(before)) {
    const named = table.list().filter(({ name }) => name.startsWith(before.slice(1).toLowerCase()));
    const items = named.map((command) => ({
      value: `/${command.name}`,
      label: printable(synopsis(command)),
      description: printable(command.help),
    }));
    return { prefix: before, items };
  }
  const [, name = "", prefix = ""] = COMMAND_WORD.exec(before) ?? [];
  const words = table.words(name);
  if (words.includes(prefix) || (!prefix && !asked)) return null;
  return { prefix, items: words.filter((word) => word.startsWith(prefix)).map((value) => ({ value, label: value })) };
}

/** The quote stays open after a folder, so that typing can go on inside it. */
function mentionOf(path: string): string {
  if (!path.includes(" ")) return `@${path}`;
  return path.endsWith("/") ? `@"${path}` : `@"${path}"`;
}

const MOST_RANKED = 2000;
const LISTING_MS = 3000;

/** The paths that an @ can be completed to. */
export class FileNames {
  constructor(
    private readonly roots: PathRoots,
    private readonly list: (signal: AbortSignal) => Promise<readonly string[]>,
  ) {}

  /** Prefix matches in the typed folder, then fuzzy matches anywhere in the workspace. */
  async matching(typed: string): Promise<string[]> {
    const near = await this.#inFolder(typed);
    const browsing = typed === "" || /^(\/|~\/|\.\.?\/)|\/$/.test(typed);
    // When the listing fails, every file is still reached folder by folder.
    const all = browsing ? [] : await this.list(AbortSignal.timeout(LISTING_MS)).catch(() => []);
    const far = ranked(all, typed);
    return [...new Set([...near, ...far])].filter((path) => printable(path) === path && !/[\n\t"]/.test(path));
  }

  async #inFolder(typed: string): Promise<string[]> {
    const folder = typed.slice(0, typed.lastIndexOf("/") + 1);
    const start = typed.slice(folder.length).toLowerCase();
    const entries = await readdir(locate(folder, this.roots), { withFileTypes: true }).catch(() => []);
    return entries
      .filter(({ name }) => name.toLowerCase().startsWith(start) && !SKIPPED_NAMES.includes(name))
      .filter(({ name }) => start !== "" || !name.startsWith("."))
      .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""))
      .sort();
  }
}

function ranked(paths: readonly string[], typed: string): string[] {
  const wanted = typed.toLowerCase();
  const containing = paths.filter((path) => path.toLowerCase().includes(wanted));
  return fuzzyFilter(containing.length > 0 ? containing.slice(0, MOST_RANKED) : [...paths], typed, (path) => path);
}
