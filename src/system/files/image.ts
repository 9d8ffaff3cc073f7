// What counts as an image, for `--image` and `view_image` alike.
import { MEGABYTE } from "./limits.ts";

export interface Image {
  /** Its file's name, for people and for when it is left out. */
  name: string;
  mediaType: "image/png" | "image/jpeg" | "image/gif" | "image/webp";
  /** Base64. */
  data: string;
  /** Its id at the provider, once uploaded. Never in the log. */
  fileId?: string;
}

const MOST_IMAGE_BYTES = 8 * MEGABYTE;

/** By the first bytes, since a name can say anything. */
export function imageTypeOf(bytes: Uint8Array): Image["mediaType"] | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  if (start.startsWith("\x89PNG\r\n\x1a\n")) return "image/png";
  if (start.startsWith("\xff\xd8\xff")) return "image/jpeg";
  if (start.startsWith("GIF87a") || start.startsWith("GIF89a")) return "image/gif";
  if (start.startsWith("RIFF") && start.endsWith("WEBP") && start.length === 12) return "image/webp";
  return undefined;
}

/** Takes a size, so that a huge file is refused before it is read. */
export function requireImageSize(name: string, size: number): void {
  if (size <= MOST_IMAGE_BYTES) return;
  const limit = `${MOST_IMAGE_BYTES / MEGABYTE} MiB`;
  throw new Error(`${name} has ${size} bytes, over the limit of ${limit} for an image. Scale it down, or crop it.`);
}

export function imageFrom(name: string, bytes: Uint8Array): Image {
  requireImageSize(name, bytes.length);
  if (bytes.length === 0) throw new Error(`${name} is empty. Save the image again.`);
  const mediaType = imageTypeOf(bytes);
  if (!mediaType) throw new Error(`${name} is not a PNG, JPEG, GIF or WebP image inside. Convert it to one of them.`);
  return { name, mediaType, data: bytes.toBase64() };
}
