import { decode, decodeLoosely, encode, likelyEncodings } from "#text/decode.ts";
import { refusePlaceholders } from "#text/placeholders.ts";
import { imageTypeOf } from "./image.ts";
import { endOf, isAllCrlf, splitLines, usualEnd, withoutEnd } from "./lines.ts";

const BOM = "\ufeff";

/** A file's text, with all that is needed to store new text the way the file's owner does. */
export class TextFile {
  readonly name: string;
  /** Without the BOM, with line ends as they are stored. */
  readonly stored: string;
  readonly #bytes: Uint8Array;
  readonly #bom: string;
  readonly #encoding: string;

  /** With no bytes, a new file. */
  constructor(name: string, bytes: Uint8Array = new Uint8Array()) {
    const decoded = decode(bytes);
    if (!decoded) throw notText(name, bytes);
    this.name = name;
    this.#encoding = decoded.encoding;
    this.#bom = decoded.text.startsWith(BOM) ? BOM : "";
    this.stored = decoded.text.slice(this.#bom.length);
    this.#bytes = bytes;
  }

  /** As programs see it: lines that all end in CRLF end in LF. */
  get text(): string {
    return isAllCrlf(this.stored) ? this.stored.replaceAll("\r\n", "\n") : this.stored;
  }

  /** `text`, except for UTF-8 with a stray byte, which is shown as what it is but kept in another encoding. */
  get shown(): string {
    const damaged = this.#encoding !== "UTF-8" && likelyEncodings(this.#bytes)[0] === "UTF-8";
    return damaged ? decodeLoosely(this.#bytes) : this.text;
  }

  /** The bytes for a program's new `text`, given this file's line ends. */
  rewrite(text: string): Uint8Array {
    if (text === this.text) return this.encode(this.stored);
    if (isAllCrlf(this.stored)) return this.encode(text.replace(/\r?\n/g, "\r\n"));
    const lostMixedEnds = this.stored.includes("\r\n") && !text.includes("\r\n");
    return this.encode(lostMixedEnds ? withEndsOf(this.stored, text) : text);
  }

  /** The bytes for a new `stored`, in this file's encoding and with its BOM. */
  encode(stored: string): Uint8Array {
    refusePlaceholders(this.name, this.stored, stored);
    const bringsBom = stored.startsWith(BOM) && !this.stored.startsWith(BOM);
    const bytes = encode(bringsBom ? stored : this.#bom + stored, this.#encoding);
    if (bytes) return bytes;
    throw new Error(
      `${this.name} is stored as ${this.#encoding}, which cannot hold ${this.#firstMisfit(stored)}. ` +
        "Write that character as an escape, or leave it out.",
    );
  }

  #firstMisfit(text: string): string {
    const character = [...new Set(text)].find((each) => !encode(each, this.#encoding)) ?? "";
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
    return `${JSON.stringify(character)} (U+${code})`;
  }
}

function notText(name: string, bytes: Uint8Array): Error {
  const cure = imageTypeOf(bytes) ? "It is an image: look at it with view_image." : "Use a command on it.";
  return new Error(`${name} is a binary file, and this tool handles only text. ${cure}`);
}

/** Gives each line of `text` the end that it had in `old`, and new lines the usual one. */
function withEndsOf(old: string, text: string): string {
  const usual = usualEnd(old);
  const earlier = Map.groupBy(splitLines(old).reverse(), withoutEnd);
  const lines = splitLines(text).map((line) => {
    if (!endOf(line)) return line;
    const content = withoutEnd(line);
    return content + (endOf(earlier.get(content)?.pop() ?? "") || usual);
  });
  return lines.join("");
}
