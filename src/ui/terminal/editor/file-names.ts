// The paths that an @ can be completed to.
import { readdir } from "node:fs/promises";
import { fuzzyFilter } from "@earendil-works/pi-tui";
import { SKIPPED_NAMES } from "#system/files/searcher.ts";
import { printable } from "#text/printable.ts";
import { locate, type Places } from "./paths.ts";

const MOST_RANKED = 2000;
const LISTING_MS = 3000;

export class FileNames {
  constructor(
    private readonly places: Places,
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
    const entries = await readdir(locate(folder, this.places), { withFileTypes: true }).catch(() => []);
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
