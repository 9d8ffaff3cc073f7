// A previewed page's files, as `data:` addresses: its frame can load nothing else.

import type { WorkspaceFiles } from "#platform/browser/engine.ts";
import { imageTypeOf } from "#system/files/image.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import { decode } from "#text/decode.ts";

const MOST_BYTES = 32 * MEGABYTE;
const MOST_REFERENCES = 5000;
/** Only for resolving references; never requested. */
const ROOT = "https://workspace.invalid";
const NOTHING = "data:,";
const TYPES: ReadonlyMap<string, string> = new Map([
  ["svg", "image/svg+xml"],
  ["js", "text/javascript;charset=utf-8"],
  ["mjs", "text/javascript;charset=utf-8"],
]);
/** A comment or a plain string is matched too, so that what is inside it is passed over. */
const CSS_REFERENCE =
  /\/\*.*?(?:\*\/|$)|(@import\s*)?(?:url\(\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'()]+))\s*\)|"([^"\n]*)"|'([^'\n]*)')/gis;

export class Assets {
  /** What was referred to, and is not in the workspace. */
  readonly missing = new Set<string>();
  readonly #files: Pick<WorkspaceFiles, "read">;
  #bytes = 0;
  #references = 0;

  constructor(files: Pick<WorkspaceFiles, "read">) {
    this.#files = files;
  }

  async text(path: string): Promise<string> {
    return textOf(this.#counted(await this.#files.read(path)));
  }

  /** `referrers` ends with the file that holds the reference, after the style sheets that imported it. */
  async address(reference: string, referrers: readonly string[], kind?: "style"): Promise<string> {
    if (/^\s*(data:|#|$)/i.test(reference)) return reference;
    if (++this.#references > MOST_REFERENCES) throw tooLarge(`${MOST_REFERENCES} references to files`);
    const { path, hash } = resolve(reference, referrers.at(-1) ?? "");
    if (path && referrers.includes(path)) return NOTHING;
    const bytes = path && (await this.#files.read(path).catch(() => undefined));
    if (!path || !bytes) {
      this.missing.add(path ?? reference.trim());
      return NOTHING;
    }
    if (kind === "style") {
      const css = await this.css(textOf(this.#counted(bytes)), [...referrers, path]);
      return `data:text/css;charset=utf-8;base64,${this.#counted(new TextEncoder().encode(css), 0).toBase64()}`;
    }
    const type = imageTypeOf(bytes) ?? TYPES.get(path.split(".").at(-1)?.toLowerCase() ?? "");
    return `data:${type ?? "application/octet-stream"};base64,${this.#counted(bytes).toBase64()}${hash}`;
  }

  async css(text: string, referrers: readonly string[]): Promise<string> {
    let result = "";
    let done = 0;
    for (const match of text.matchAll(CSS_REFERENCE)) {
      const [whole, importing = "", double, single, bare, ...strings] = match;
      const reference = double ?? single ?? bare ?? (importing ? (strings[0] ?? strings[1]) : undefined);
      if (reference === undefined || /^\s*(data:|#)/i.test(reference)) continue;
      const address = await this.address(reference, referrers, importing ? "style" : undefined);
      result += `${text.slice(done, match.index)}${importing && "@import "}url("${address}")`;
      done = match.index + whole.length;
    }
    return result + text.slice(done);
  }

  /** `added` is what the total does not hold yet. Each level of `@import` grows its text, so that is bounded too. */
  #counted(bytes: Uint8Array, added = bytes.length): Uint8Array {
    this.#bytes += added;
    if (this.#bytes > MOST_BYTES || bytes.length > 2 * MOST_BYTES)
      throw tooLarge(`${MOST_BYTES / MEGABYTE} MB of files`);
    return bytes;
  }
}

function tooLarge(limit: string): Error {
  return new Error(`This page has over ${limit}, too much to preview. Download the workspace, and open it there.`);
}

function textOf(bytes: Uint8Array): string {
  return (decode(bytes)?.text ?? "").replace(/^\ufeff/, "");
}

/** No path for an address outside the workspace. */
function resolve(reference: string, from: string): { path?: string; hash?: string } {
  const url = URL.parse(reference, `${ROOT}/${from.split("/").map(encodeURIComponent).join("/")}`);
  if (url?.origin !== ROOT) return {};
  try {
    return { path: decodeURIComponent(url.pathname.slice(1)).normalize("NFC"), hash: url.hash };
  } catch {
    return { path: url.pathname.slice(1), hash: url.hash };
  }
}
