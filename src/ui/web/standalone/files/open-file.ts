import { MEGABYTE } from "#system/files/limits.ts";
import { TextFile } from "#system/files/text-file.ts";
import { decode } from "#text/decode.ts";

export const MOST_EDITED_BYTES = 2 * MEGABYTE;

export interface OpenFile {
  path: string;
  /** As it was read: what an edit is based on. */
  bytes: Uint8Array;
  /** With the line ends of a text area. Undefined for a file that cannot be edited. */
  text?: string;
  /** The user's text, while it differs. */
  draft?: string;
  /** It was changed or deleted beneath the draft. */
  stale?: boolean;
}

export function openFile(path: string, bytes: Uint8Array): OpenFile {
  const editable = bytes.length <= MOST_EDITED_BYTES && decode(bytes) !== undefined;
  return { path, bytes, text: editable ? new TextFile(path, bytes).text.replaceAll("\r\n", "\n") : undefined };
}

/** With the file's own encoding, BOM and line ends. */
export function bytesOf({ path, bytes }: OpenFile, draft: string): Uint8Array {
  return new TextFile(path, bytes).rewrite(draft);
}
