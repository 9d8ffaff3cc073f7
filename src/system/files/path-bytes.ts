// A name on Linux is bytes. In a string, each byte that is not part of UTF-8 text is the lone surrogate U+DC00 + byte.
import { isUtf8 } from "node:buffer";

const ESCAPE = 0xdc00;

export function pathFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let path = "";
  for (let at = 0; at < bytes.length; ) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(at, at + count)));
    path += length ? bytes.toString("utf8", at, at + length) : String.fromCharCode(ESCAPE + bytes.readUInt8(at));
    at += length ?? 1;
  }
  return path;
}

/** What to give `node:fs` for such a path. */
export function pathForSystem(path: string): string | Buffer {
  if (path.isWellFormed()) return path;
  return Buffer.concat(
    [...path].map((part) => (part.isWellFormed() ? Buffer.from(part) : Buffer.of(part.charCodeAt(0) - ESCAPE))),
  );
}
