import { decodeAs, decodeUtf8, likelyEncodings } from "#text/decode.ts";

const SAMPLE_NAMES = 200;

/** macOS writes UTF-8 without saying so, and Windows its own code page, which is guessed from all the names together. */
export function decodeNames(names: readonly Uint8Array[]): string[] {
  const unicode = names.map(decodeUtf8);
  const others = names.filter((_, at) => unicode[at] === undefined).slice(0, SAMPLE_NAMES);
  const sample = Uint8Array.from(others.flatMap((name) => [...name.subarray(0, 1024), 0x0a]));
  const page = others.length > 0 ? codePageOf(sample) : "";
  return names.map((name, at) => unicode[at] ?? decodeAs(page, name));
}

/** Outside East Asia, ZIP files use the code pages of MS-DOS, which chardet does not know. */
function codePageOf(sample: Uint8Array): string {
  const guess = likelyEncodings(sample).find((name) => name !== "windows-1251") ?? "";
  if (/^(GBK|Shift_JIS|Big5|EUC-)/.test(guess) && !decodeAs(guess, sample).includes("\ufffd")) return guess;
  return /[А-я]{4}/.test(decodeAs("cp866", sample)) ? "cp866" : "cp437";
}
