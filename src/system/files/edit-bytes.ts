// Edits a large file as bytes. As text it would be copied three more times, at up to two bytes a character.
import type { Edit } from "./edit.ts";
import { MEGABYTE } from "./limits.ts";

const PIECE = 65_536;
/** What only the edit of text handles: line ends, a byte order mark, and what may be a placeholder. */
const NEEDS_TEXT = /[\r\ufeff]|\[… | hidden\]/;

/** Undefined unless the file is large UTF-8 with LF ends and the edit succeeds. The edit of text then does it, or explains. */
export function editBytes(bytes: Uint8Array, edit: Edit): { bytes: Uint8Array; replacements: number } | undefined {
  if (bytes.length < MEGABYTE || typeof Buffer === "undefined") return undefined;
  const texts = [edit.old_string, edit.new_string];
  if (texts.some((text) => NEEDS_TEXT.test(text) || !text.isWellFormed())) return undefined;
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.includes(0) || file.includes("\r") || !isUtf8(file)) return undefined;
  const [sought, replacement] = [Buffer.from(edit.old_string), Buffer.from(edit.new_string)];
  const parts: Uint8Array[] = [];
  let done = 0;
  for (let at = file.indexOf(sought); at !== -1; at = file.indexOf(sought, done)) {
    if (!edit.replace_all && file.includes(sought, at + 1)) return undefined;
    // So many pieces would take more memory than the text.
    if (parts.push(file.subarray(done, at), replacement) > PIECE) return undefined;
    done = at + sought.length;
  }
  if (parts.length === 0) return undefined;
  return { bytes: Buffer.concat([...parts, file.subarray(done)]), replacements: parts.length / 2 };
}

/** In pieces, so that the text is never held whole. */
function isUtf8(bytes: Uint8Array): boolean {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for (let at = 0; at < bytes.length; at += PIECE) decoder.decode(bytes.subarray(at, at + PIECE), { stream: true });
    decoder.decode();
    return true;
  } catch {
    return false;
  }
}
