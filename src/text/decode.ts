// The one place where the bytes of a file, a command or a page become text.
// chardet guesses and iconv-lite converts. Both are large, so they load only for bytes that are not UTF-8.
import type * as Chardet from "chardet";
import type * as Iconv from "iconv-lite";

/** As far as git looks for a NUL. */
const SNIFFED_BYTES = 8000;
const SAMPLE_BYTES = 2048;
/** The encodings that are read, in the order that settles a tie. chardet knows rarer ones, which a few bytes often seem to be. */
const ENCODINGS = [
  ...["UTF-8", "UTF-16LE", "UTF-16BE", "GB18030", "Shift_JIS", "Big5", "EUC-JP", "EUC-KR"],
  ...["windows-1251", "windows-1252", "ISO-8859-1"],
];

const chardet = (): typeof Chardet => require("chardet");
const iconv = (): typeof Iconv => require("iconv-lite");

/**
 * A file's text, BOM included, and an encoding that turns it back into the very same bytes: a wrong guess shows the
 * wrong letters, but loses no byte. Undefined for a binary file.
 */
export function decode(bytes: Uint8Array): { text: string; encoding: string } | undefined {
  const utf8 = decodeUtf8(bytes);
  if (utf8 !== undefined)
    return utf8.slice(0, SNIFFED_BYTES).includes("\0") ? undefined : { text: utf8, encoding: "UTF-8" };
  for (const encoding of likelyEncodings(bytes)) {
    const text = decodeAs(encoding, bytes);
    const back = encode(text, encoding);
    if (back?.length !== bytes.length || back.some((byte, at) => byte !== bytes[at]) || text.includes("\0")) continue;
    return { text, encoding };
  }
  return undefined;
}

/** For text that is only read. Bytes that make no character become U+FFFD. */
export function decodeLoosely(bytes: Uint8Array): string {
  const text = decodeUtf8(bytes) ?? decodeAs(likelyEncodings(bytes)[0] ?? "UTF-8", bytes);
  return text.replace(/^\ufeff/, "");
}

/** For bytes that were cut by count, as by `head -c` or `cut`: a broken character at either end of a line is still UTF-8. */
export function decodeTruncated(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  const isUtf8 = !text.includes("\ufffd") || !text.replace(/^\ufffd{1,3}(?!\ufffd)|\ufffd$/gm, "").includes("\ufffd");
  return isUtf8 ? text : decodeLoosely(bytes);
}

/** Undefined when the encoding cannot hold the text. */
export function encode(text: string, encoding: string): Uint8Array | undefined {
  if (!text.isWellFormed()) return undefined;
  if (encoding === "UTF-8") return new TextEncoder().encode(text);
  const bytes = iconv().encode(text, encoding);
  return decodeAs(encoding, bytes) === text ? bytes : undefined;
}

export function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function decodeAs(encoding: string, bytes: Uint8Array): string {
  return iconv().decode(bytes as Buffer, encoding, { stripBOM: false });
}

/** chardet's candidates for bytes that are not UTF-8, in its order, then one that holds any bytes. None for binary data. */
export function likelyEncodings(bytes: Uint8Array): string[] {
  const hasNul = bytes.includes(0);
  const names = chardet()
    .analyse(hasNul ? bytes.subarray(0, SAMPLE_BYTES) : nonAsciiWords(bytes))
    .filter(({ name, confidence }) => confidence > 0 && ENCODINGS.includes(name))
    .sort((a, b) => b.confidence - a.confidence || ENCODINGS.indexOf(a.name) - ENCODINGS.indexOf(b.name))
    .map(({ name }) => name);
  if (hasNul) return names.filter((name) => name.startsWith("UTF-16"));
  // Damaged UTF-8 is kept byte for byte, so that an edit cannot convert it to another encoding.
  if (names.includes("UTF-8")) return ["UTF-8", "latin1"];
  // GB18030 only adds to GBK, but a program that reads GBK fails on what it adds.
  return [...names.flatMap((name) => (name === "GB18030" ? ["GBK", name] : name)), "latin1"];
}

/** chardet takes source code for English, and has no opinion on a few characters. So it gets the other words, repeated. */
function nonAsciiWords(bytes: Uint8Array): Uint8Array {
  const from = Math.max(bytes.findIndex((byte) => byte > 0x7f) - 20, 0);
  const text = decodeAs("latin1", bytes.subarray(from, from + 64 * SAMPLE_BYTES));
  const words = `${text.match(/\w{0,20}[\x80-\xff][!-\xff]*/g)?.join(" ") ?? ""} `;
  return iconv().encode(words.padEnd(SAMPLE_BYTES, words).slice(0, 2 * SAMPLE_BYTES), "latin1");
}
