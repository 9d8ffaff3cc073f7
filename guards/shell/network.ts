import { hostEffect, portOf, writtenPort } from "../addresses.ts";
import type { HostEffect, Word } from "../effect.ts";
import type { Analysis } from "./context.ts";

/** Adds the hosts that URLs, `host:port/path` or `user@host:path` name. Returns whether all are surely loopback. */
export function addHosts(
  addresses: readonly Word[],
  analysis: Analysis,
  more?: Pick<HostEffect, "mentioned">,
): boolean {
  let local = addresses.length > 0;
  for (const address of addresses) {
    if (typeof address === "string" && /^file:/i.test(address)) continue;
    const effect = hostOf(address);
    if (effect) analysis.effects.push({ ...effect, via: "argument", ...more });
    local &&= effect?.reach === "loopback";
  }
  return local;
}

function hostOf(address: Word): HostEffect | undefined {
  const text = (typeof address === "string" ? address : address.prefix).replace(/^(jdbc:)?[a-z][a-z\d+.-]*:\/\//i, "");
  const end = text.search(/[/?#]/);
  if (end < 0 && typeof address !== "string") return undefined;
  const authority = end < 0 ? text : text.slice(0, end);
  const host = /^(\[[\da-f:.]+\]|[^:;,\\]+)/i.exec(authority.slice(authority.lastIndexOf("@") + 1))?.[0];
  try {
    const port = writtenPort(authority.slice(authority.lastIndexOf("@") + 1)) ?? portOf(String(address));
    return host ? { ...hostEffect(`http://${host}/`), port } : undefined;
  } catch {
    return undefined;
  }
}
