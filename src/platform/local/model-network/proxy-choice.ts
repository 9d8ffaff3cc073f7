import { type Connection, ProviderError } from "#model/providers/provider.ts";
import { shownAddress } from "#model/providers/secrets.ts";
import type { Environment } from "#system/process/environment.ts";

const SCHEMES = ["http:", "https:", "socks:", "socks5:", "socks5h:"];

/** The provider's own setting, else the usual variables. Undefined means a direct connection. */
export async function proxyFor(
  { base, proxy }: Pick<Connection, "base" | "proxy">,
  env: Environment,
): Promise<URL | undefined> {
  if (proxy !== undefined) return proxy ? proxyUrl(proxy, "the provider's settings") : undefined;
  const target = new URL(base);
  const names = target.protocol === "https:" ? ["https_proxy", "all_proxy", "http_proxy"] : ["http_proxy", "all_proxy"];
  const name = names.flatMap((lower) => [lower, lower.toUpperCase()]).find((spelling) => env[spelling]?.trim());
  if (!name) return undefined;
  for (const entry of (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/)) {
    if (await exempts(entry, target)) return undefined;
  }
  return proxyUrl(env[name] ?? "", name);
}

function proxyUrl(given: string, origin: string): URL {
  const url = URL.parse(given.includes("://") ? given : `http://${given.trim()}`);
  if (url?.hostname && SCHEMES.includes(url.protocol)) return url;
  const shown = JSON.stringify(shownAddress(given.replace(/\/\/.*@/s, "//")));
  throw new ProviderError(
    `The proxy ${shown} in ${origin} cannot be used. Give http://HOST:PORT or socks5://HOST:PORT.`,
  );
}

/** An entry of NO_PROXY is `*`, a range of addresses, or a host with those under it, and perhaps a port. */
async function exempts(entry: string, target: URL): Promise<boolean> {
  const bare = (name: string): string => name.replace(/^\[|\]$|\.$/g, "");
  const host = bare(target.hostname);
  if (entry === "*") return true;
  if (entry.includes("/")) return inRange(host, entry);
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (target.port || (target.protocol === "https:" ? "443" : "80"))) return false;
  const domain = bare(name).replace(/^\*?\./, "");
  return domain !== "" && (host === domain || host.endsWith(`.${domain}`));
}

async function inRange(host: string, range: string): Promise<boolean> {
  const { default: ipaddr } = await import("ipaddr.js");
  if (!ipaddr.isValid(host) || !ipaddr.isValidCIDR(range)) return false;
  const address = ipaddr.parse(host);
  const [network, bits] = ipaddr.parseCIDR(range);
  return address.kind() === network.kind() && address.match(network, bits);
}
