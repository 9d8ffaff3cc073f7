import { sha256 } from "@noble/hashes/sha2.js";
import type { Entry, FileSystem } from "./file-system.ts";
import { MAX_BYTES } from "./limits.ts";

/** What a path held at one moment. */
export interface Version {
  /** Equal for equal content. */
  digest: string;
  stamp?: string;
}

export const ABSENT: Version = { digest: "absent" };

/** `entry` must have been taken before the bytes were read. */
export function versionOf(bytes: Uint8Array, entry?: Entry): Version {
  return { digest: `${bytes.length} ${contentDigest(bytes)}`, stamp: entry?.stamp };
}

/** Opens the file only if its stamp is no longer that of `known`. */
export async function versionAt(
  files: Pick<FileSystem, "entry" | "read">,
  path: string,
  known?: Version,
): Promise<Version> {
  const entry = await files.entry(path).catch(() => undefined);
  if (!entry) return ABSENT;
  if (known?.stamp !== undefined && known.stamp === entry.stamp) return known;
  const readable = entry.kind === "file" && entry.size <= MAX_BYTES;
  const bytes = readable ? await files.read(path).catch(() => undefined) : undefined;
  return bytes ? versionOf(bytes, entry) : { digest: `${entry.kind} ${entry.size}`, stamp: entry.stamp };
}

/** Equal for equal content, on one platform. A browser has no quick hash that is also synchronous. */
export function contentDigest(content: Uint8Array | string): string {
  if (typeof Bun !== "undefined") return String(Bun.hash(content));
  return sha256(typeof content === "string" ? new TextEncoder().encode(content) : content).toHex();
}
