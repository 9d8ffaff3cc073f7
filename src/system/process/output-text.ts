// A command's output as text, piece by piece.
import { decodeTruncated } from "#text/decode.ts";

/** In every encoding that is guessed, a byte below this is a whole character. */
const FIRST_TRAIL_BYTE = 0x30;
const MOST_HELD_BYTES = 65_536;
const MOST_PROGRESS_CHARACTERS = 1_000_000;

/** An unfinished word that is not ASCII waits for its end, since a piece may stop inside a character. */
export async function readText(stream: AsyncIterable<Uint8Array>, onText: (text: string) => void): Promise<void> {
  let held: Uint8Array = new Uint8Array();
  for await (const piece of stream) {
    const bytes = held.length > 0 ? Buffer.concat([held, piece]) : piece;
    const end = wholeLength(bytes);
    held = Uint8Array.from(bytes.subarray(end));
    if (end > 0) onText(decodeTruncated(bytes.subarray(0, end)));
  }
  if (held.length > 0) onText(decodeTruncated(held));
}

function wholeLength(bytes: Uint8Array): number {
  const word = bytes.findLastIndex((byte) => byte < FIRST_TRAIL_BYTE) + 1;
  if (bytes.subarray(word).every((byte) => byte < 0x80)) return bytes.length;
  if (bytes.length - word < MOST_HELD_BYTES) return word;
  // So long a word is cut where a character of UTF-8 begins.
  const lastStart = bytes.subarray(-4).findLastIndex((byte) => byte >> 6 !== 2);
  return bytes.length - 4 + Math.max(lastStart, 0);
}

/** Passes on the start of one command's output while it runs, and then says once that the rest is left out. */
export function limitedProgress(send: (text: string) => void): (text: string) => void {
  let room = MOST_PROGRESS_CHARACTERS;
  return (text) => {
    if (room < 0) return;
    const note = `\n[Live output stops here, at ${MOST_PROGRESS_CHARACTERS} characters. The command goes on.]\n`;
    send(text.length <= room ? text : text.slice(0, room).toWellFormed() + note);
    room -= text.length;
  };
}
