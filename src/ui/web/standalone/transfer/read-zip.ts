// fflate inflates. The directory is read here, since its `unzip` trusts the stated sizes and checks no checksum.
import { Inflate } from "fflate";
import { MEGABYTE } from "#system/files/limits.ts";
import { decodeAs, decodeUtf8, likelyEncodings } from "#text/decode.ts";
import { type Incoming, MOST_IMPORT_BYTES } from "./plan.ts";

const SIGNATURE = { local: 0x04034b50, entry: 0x02014b50, end: 0x06054b50, locator64: 0x07064b50 };
const EXTRA = { zip64: 0x0001, unicodePath: 0x7075 };
const METHOD = { stored: 0, deflate: 8 };
const IN_ZIP64 = 0xffffffff;
/** With those that an import leaves out. */
const MOST_ENTRIES = 200_000;
/** Deflate grows at most a thousandfold, so this bounds what an entry that lies about its size can cost. */
const STEP_BYTES = 16 * 1024;

const SAMPLE_NAMES = 200;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

interface Entry {
  name: Uint8Array;
  encrypted: boolean;
  method: number;
  crc: number;
  size: number;
  packedSize: number;
  offset: number;
  /** The Unix mode, or 0 when the archive was made on another system. */
  mode: number;
}

class Fields {
  readonly bytes: Uint8Array;
  readonly #view: DataView;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  slice(at: number, length: number): Uint8Array {
    return this.bytes.subarray(this.#within(at, length), at + length);
  }

  u16(at: number): number {
    return this.#view.getUint16(this.#within(at, 2), true);
  }

  u32(at: number): number {
    return this.#view.getUint32(this.#within(at, 4), true);
  }

  u64(at: number): number {
    return this.u32(at) + this.u32(at + 4) * 2 ** 32;
  }

  #within(at: number, length: number): number {
    if (at < 0 || at + length > this.bytes.length) throw damaged();
    return at;
  }
}

/** Lists the files. Each is unpacked, and checked, when it is read. */
export async function readZip(file: Blob): Promise<Incoming[]> {
  if (file.size > MOST_IMPORT_BYTES) throw new Error(`It is over the limit of ${MOST_IMPORT_BYTES / MEGABYTE} MB.`);
  const zip = new Fields(new Uint8Array(await file.arrayBuffer()));
  const entries = readDirectory(zip);
  const paths = decodeNames(entries.map(({ name }) => name));
  return entries.flatMap((entry, at) => {
    const path = paths[at] ?? "";
    if (/[\\/]$/.test(path)) return [];
    if (entry.encrypted) throw new Error("It is protected by a password.");
    if (!Object.values(METHOD).includes(entry.method))
      throw new Error(`${path} is packed by a method other than Deflate.`);
    const isLink = (entry.mode & 0o170000) === 0o120000;
    const executable = entry.mode & 0o100 ? true : undefined;
    return { path, size: entry.size, isLink, executable, read: async () => unpack(zip, entry, path) };
  });
}

function damaged(what = "It"): Error {
  return new Error(`${what} is damaged.`);
}

function findDirectory(zip: Fields): { count: number; start: number } {
  const last = zip.bytes.length - 22;
  for (let end = last; end >= Math.max(0, last - 0xffff); end--) {
    if (zip.u32(end) !== SIGNATURE.end) continue;
    if (end < 20 || zip.u32(end - 20) !== SIGNATURE.locator64) {
      return { count: zip.u16(end + 10), start: zip.u32(end + 16) };
    }
    const end64 = zip.u64(end - 12);
    return { count: zip.u64(end64 + 32), start: zip.u64(end64 + 48) };
  }
  throw new Error("It is not a ZIP file, or is cut short.");
}

function readDirectory(zip: Fields): Entry[] {
  const { count, start } = findDirectory(zip);
  if (count > MOST_ENTRIES) throw new Error(`It lists ${count} entries, and the limit is ${MOST_ENTRIES}.`);
  const entries: Entry[] = [];
  for (let at = start; entries.length < count; at += 46 + zip.u16(at + 28) + zip.u16(at + 30) + zip.u16(at + 32)) {
    if (zip.u32(at) !== SIGNATURE.entry) throw damaged();
    const name = zip.slice(at + 46, zip.u16(at + 28));
    const extras = readExtras(new Fields(zip.slice(at + 46 + name.length, zip.u16(at + 30))));
    // The ZIP64 field holds only the numbers that did not fit, in the order in which they are read below.
    let widened = 0;
    const wide = (value: number) =>
      value === IN_ZIP64 ? (extras.get(EXTRA.zip64)?.u64(8 * widened++) ?? value) : value;
    const unicode = extras.get(EXTRA.unicodePath);
    entries.push({
      name: unicode?.u32(1) === crc32(name) ? unicode.bytes.subarray(5) : name,
      encrypted: (zip.u16(at + 8) & 1) === 1,
      method: zip.u16(at + 10),
      crc: zip.u32(at + 16),
      size: wide(zip.u32(at + 24)),
      packedSize: wide(zip.u32(at + 20)),
      offset: wide(zip.u32(at + 42)),
      mode: zip.u16(at + 40),
    });
  }
  // Entries that share their bytes would multiply the work of unpacking.
  if (entries.reduce((sum, { packedSize }) => sum + packedSize, 0) > zip.bytes.length) throw damaged();
  return entries;
}

function readExtras(block: Fields): Map<number, Fields> {
  const extras = new Map<number, Fields>();
  for (let at = 0; at + 4 <= block.bytes.length; at += 4 + block.u16(at + 2)) {
    extras.set(block.u16(at), new Fields(block.bytes.subarray(at + 4, at + 4 + block.u16(at + 2))));
  }
  return extras;
}

function unpack(zip: Fields, { offset, packedSize, method, size, crc }: Entry, path: string): Uint8Array {
  if (zip.u32(offset) !== SIGNATURE.local) throw damaged(path);
  const packed = zip.slice(offset + 30 + zip.u16(offset + 26) + zip.u16(offset + 28), packedSize);
  const bytes = method === METHOD.stored ? packed.slice() : inflate(packed, size);
  if (bytes?.length !== size || crc32(bytes) !== crc) throw damaged(path);
  return bytes;
}

/** Undefined as soon as the data proves broken, or longer than `size`. */
function inflate(packed: Uint8Array, size: number): Uint8Array | undefined {
  // Even data that does not shrink grows by less than this.
  if (packed.length > size * 1.2 + 1024) return undefined;
  const bytes = new Uint8Array(size);
  let length = 0;
  const inflater = new Inflate((part) => {
    bytes.set(part, length);
    length += part.length;
  });
  try {
    for (let at = 0; at < packed.length; at += STEP_BYTES) {
      inflater.push(packed.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= packed.length);
    }
  } catch {
    return undefined;
  }
  return bytes.subarray(0, length);
}

function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = (crc >>> 8) ^ (CRC_TABLE[(crc ^ (bytes[at] ?? 0)) & 0xff] ?? 0);
  return ~crc >>> 0;
}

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
