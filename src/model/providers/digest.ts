import type { ModelRequest } from "./provider.ts";

/** A short fingerprint, to notice that a text has changed. Not for secrets: a page has no synchronous SHA. */
export function digest(text: string): string {
  // FNV-1a, and a second lane with another multiplier.
  let [low, high] = [0x811c9dc5, 0x811c9dc5];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code ^ (high >>> 15), 0x5bd1e995);
  }
  return [low, high].map((lane) => (lane >>> 0).toString(16).padStart(8, "0")).join("");
}

/**
 * Lets a provider send a conversation's requests to the machine that has its cache. It is made from all that comes
 * before the first reply, so it lasts through a resume or a fork, and changes only when the cache is lost anyway.
 */
export function cacheKey({ system, messages }: ModelRequest): string {
  const firstReply = messages.findIndex(({ type }) => type === "assistant");
  const opening = firstReply < 0 ? messages : messages.slice(0, firstReply);
  return digest([system, ...opening.map(({ text }) => text)].join("\0"));
}
