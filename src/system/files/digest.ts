import { sha256 } from "@noble/hashes/sha2.js";

/** Equal for equal content, on one platform. A browser has no quick hash that is also synchronous. */
export function contentDigest(content: Uint8Array | string): string {
  if (typeof Bun !== "undefined") return String(Bun.hash(content));
  return sha256(typeof content === "string" ? new TextEncoder().encode(content) : content).toHex();
}
