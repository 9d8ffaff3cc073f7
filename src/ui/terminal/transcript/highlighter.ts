import { codePieces } from "#text/code-pieces.ts";
import type { Look } from "../look.ts";

interface Library {
  getLanguage(name: string): unknown;
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
}

/** Longer code stays plain, since it is painted anew for every piece that streams in. */
const LONGEST_CODE = 20_000;

/** Paints code. The grammars load on first use: until `onLoaded`, code is plain. */
export class Highlighter {
  #library: Library | undefined;
  #loading: Promise<void> | undefined;

  constructor(
    private readonly look: Look,
    private readonly onLoaded: () => void,
  ) {}

  /** `code` must be safe to print. Each line opens and closes its own colours. */
  lines(code: string, language: string | undefined): string[] {
    if (!language || code.length > LONGEST_CODE) return code.split("\n");
    this.#loading ??= this.#load();
    if (!this.#library?.getLanguage(language)) return code.split("\n");
    return codePieces(this.#library.highlight(code, { language, ignoreIllegals: true }).value)
      .map(({ text, role }) => (role ? this.look.paint[role](text) : text))
      .join("")
      .split("\n");
  }

  async #load(): Promise<void> {
    // The cast keeps out the library's declarations, which would bring a browser's globals into the whole project.
    this.#library = (await import("highlight.js/lib/common" as string)).default;
    this.onLoaded();
  }
}
