import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import type { Image } from "#log/entry.ts";
import { explained } from "#system/files/file-system.ts";
import { imageFrom, requireImageSize } from "#system/files/image.ts";

/** An image that the user names. Throws a `ConfigError`. */
export function readImage(path: string): Image {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new Error(`The image ${path} does not exist. Check its path.`);
    if (!stats.isFile()) throw new Error(`${path} is not a regular file. Name an image file.`);
    requireImageSize(path, stats.size);
    return { ...imageFrom(path, readFileSync(path)), name: basename(path) };
  } catch (error) {
    throw new ConfigError(explained(error, `read ${path}`).message);
  }
}
