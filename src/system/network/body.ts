// A response's bytes, decompressed and bounded, and their text.
import { Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { messageOf } from "#guards/errors.ts";
import { decodeLoosely, decodeTruncated } from "#text/decode.ts";

const MOST_CODINGS = 3;
/** Browsers look at 1024 bytes first, but start again when a later tag names another charset. */
const HEAD_BYTES = 16_384;
const CHARSET = /charset\s*=\s*["']?([\w:.-]+)/i;

export interface Body {
  bytes: Uint8Array;
  /** Why this is not all of it. */
  cut?: string;
}

/** Keeps what had arrived when the connection broke or was aborted. */
export async function readBody(source: AsyncIterable<Uint8Array>, encoding: string, limit: number): Promise<Body> {
  const codings = (encoding.toLowerCase().match(/[^\s,]+/g) ?? []).reverse();
  if (codings.length > MOST_CODINGS) throw new Error("The answer is compressed too many times over. Try another URL.");
  let body = await collect(source, limit, "it stopped arriving");
  for (const coding of codings) {
    const decompressor = body.bytes.length > 0 ? decompressorFor(coding, body.bytes) : undefined;
    if (!decompressor) continue;
    const plain = await collect(Readable.from([body.bytes]).pipe(decompressor), limit, `its ${coding} data is damaged`);
    body = { bytes: plain.bytes, cut: body.cut ?? plain.cut };
  }
  return body;
}

async function collect(source: AsyncIterable<Uint8Array>, limit: number, failure: string): Promise<Body> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of source) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) return { bytes: Buffer.concat(chunks, limit), cut: `it is over the limit of ${limit} bytes` };
    }
    return { bytes: Buffer.concat(chunks) };
  } catch (error) {
    return { bytes: Buffer.concat(chunks), cut: `${failure} (${messageOf(error)})` };
  }
}

/** Undefined for any other name: servers put "identity", "none" and even charsets there. */
function decompressorFor(coding: string, bytes: Uint8Array): Transform | undefined {
  switch (coding) {
    case "gzip":
    case "x-gzip":
      return zlib.createGunzip();
    case "deflate":
      // Some servers leave out the zlib wrapper, whose first byte names method 8.
      return ((bytes[0] ?? 0) & 0x0f) === 8 ? zlib.createInflate() : zlib.createInflateRaw();
    case "br":
      return zlib.createBrotliDecompress();
    case "zstd":
      return zlib.createZstdDecompress();
    default:
      return undefined;
  }
}

/** In the charset that a BOM, else the header, else the markup names. Without one, it is guessed. */
export function decodeBody({ bytes, cut }: Body, contentType: string, markup: boolean): string {
  const head = Buffer.from(bytes.subarray(0, HEAD_BYTES)).toString("latin1");
  const labels = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/.test(head)
    ? []
    : [CHARSET.exec(contentType)?.[1], markup && declaredCharset(head)];
  for (const label of labels) {
    try {
      // A cut may fall inside a character, which a decoder that expects more holds back.
      if (label) return new TextDecoder(label as "utf-8").decode(bytes, { stream: cut !== undefined });
    } catch {
      // No such charset.
    }
  }
  return cut ? decodeTruncated(bytes).replace(/\ufffd+$/, "") : decodeLoosely(bytes);
}

function declaredCharset(head: string): string | undefined {
  const tags = head.replace(/<!--.*?(-->|$)/gs, "").match(/<meta\s[^<>]*/gi) ?? [];
  const meta = tags.map((tag) => CHARSET.exec(tag)?.[1]).find(Boolean);
  const label = meta ?? /^<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)/.exec(head)?.[1];
  // What could be read as ASCII is not UTF-16, whatever it says.
  return label && /^utf-?16/i.test(label) ? "utf-8" : label;
}
