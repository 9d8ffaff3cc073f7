// The one place where the bytes of a file, a command or a page become text.
// chardet guesses and iconv-lite converts. Both are large, so they load only for bytes that are not UTF-8.
import type * as Chardet from "chardet";
import type * as Iconv from "iconv-lite";

/** As far as git looks for a NUL. */
const SNIFFED_BYTES = 8000;
/** What may be guessed, in the order that settles a tie. ripgrep and browsers know these names too. */
const GUESSES = ["GB18030", "Shift_JIS", "Big5", "EUC-JP", "EUC-KR", "windows-1251", "windows-1252"];
/** What chardet gives to an encoding that merely could hold the bytes. */
const NO_EVIDENCE = 10;
const SAMPLE_BYTES = 2048;

const chardet = (): typeof Chardet => require("chardet");
const iconv = (): typeof Iconv => require("iconv-lite");

/**
 * A file's text, BOM included, and an encoding that turns it back into the very same bytes: a wrong guess shows the
 * wrong letters, but loses no byte. Undefined for a binary file. `quotes` are texts that the file is said to hold.
 */
export function decode(
  bytes: Uint8Array,
  quotes: readonly string[] = [],
): { text: string; encoding: string } | undefined {
  const utf8 = decodeUtf8(bytes);
  if (utf8 !== undefined)
    return utf8.slice(0, SNIFFED_BYTES).includes("\0") ? undefined : { text: utf8, encoding: "UTF-8" };
  const clues = quotes.flatMap((quote) => quote.match(/\P{ASCII}+/gu) ?? []);
  let best: { text: string; encoding: string } | undefined;
  for (const encoding of likelyEncodings(bytes)) {
    const text = decodeAs(encoding, bytes);
    const back = encode(text, encoding);
    if (back?.length !== bytes.length || back.some((byte, at) => byte !== bytes[at]) || text.includes("\0")) continue;
    if (clues.every((clue) => text.includes(clue))) return { text, encoding };
    best ??= { text, encoding };
  }
  return best;
}

/** For text that is only read. Bytes that make no character become U+FFFD. */
export function decodeLoosely(bytes: Uint8Array): string {
  const text = decodeUtf8(bytes) ?? decodeAs(likelyEncodings(bytes)[0] ?? "UTF-8", bytes);
  return text.replace(/^\ufeff/, "");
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

/** For bytes that are not UTF-8, the likeliest first. None for binary data; otherwise the last holds any bytes. */
export function likelyEncodings(bytes: Uint8Array): string[] {
  const [first, second] = bytes;
  if (first === 0xff && second === 0xfe) return ["UTF-16LE", "latin1"];
  if (first === 0xfe && second === 0xff) return ["UTF-16BE", "latin1"];
  if (bytes.includes(0)) return [];
  // Output that was cut inside a character is still UTF-8, but chardet wants ten sound characters for each broken one.
  const foreign = new TextDecoder().decode(bytes.subarray(0, 2 ** 20)).replace(/\p{ASCII}+/gu, "");
  if (foreign && foreign.replaceAll("\ufffd", "").length >= foreign.length * 0.66) return ["UTF-8", "latin1"];
  // chardet takes source code for English, and has no opinion on a few characters. So it gets only the other words, repeated.
  const from = Math.max(bytes.findIndex((byte) => byte > 0x7f) - 20, 0);
  const words =
    decodeAs("latin1", bytes.subarray(from, from + 64 * SAMPLE_BYTES)).match(/\w{0,20}[\x80-\xff][!-\xff]*/g) ?? [];
  const sample = `${words.join(" ")} `;
  const matches = chardet().analyse(
    iconv().encode(sample.padEnd(SAMPLE_BYTES, sample).slice(0, 2 * SAMPLE_BYTES), "latin1"),
  );
  const confidence = new Map<string, number>(
    matches.map(({ name, confidence }) => [name.replace(/^ISO-8859-1$/, "windows-1252"), confidence]),
  );
  // Western text has such bytes only here and there.
  const western = /[\x80-\xff]{4}/.test(sample) ? NO_EVIDENCE : NO_EVIDENCE + 1;
  confidence.set("windows-1252", Math.max(confidence.get("windows-1252") ?? 0, western));
  const ranked = GUESSES.filter((name) => confidence.get(name)).sort(
    (a, b) => (confidence.get(b) ?? 0) - (confidence.get(a) ?? 0),
  );
  // GB18030 only adds to GBK, but a program that reads GBK fails on what it adds.
  return [...ranked.flatMap((name) => (name === "GB18030" ? ["GBK", name] : name)), "latin1"];
}
