import { digest } from "./digest.ts";
import type { ModelRequest } from "./provider.ts";

/**
 * Lets a provider send a conversation's requests to the machine that has its cache. It is made from all that comes
 * before the first reply, so it lasts through a resume or a fork, and changes only when the cache is lost anyway.
 */
export function cacheKey({ system, messages }: ModelRequest): string {
  const firstReply = messages.findIndex(({ type }) => type === "assistant");
  const opening = firstReply < 0 ? messages : messages.slice(0, firstReply);
  return digest([system, ...opening.map(({ text }) => text)].join("\0"));
}
