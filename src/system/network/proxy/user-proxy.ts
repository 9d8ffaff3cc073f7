// The proxy that the user's environment names.

export type Variables = Readonly<Record<string, string | undefined>>;

const SCHEMES = ["http:", "https:", "socks:", "socks5:", "socks5h:"];

/** Undefined means a direct connection. Throws when the variable cannot be used. */
export async function userProxy(target: URL, env: Variables): Promise<URL | undefined> {
  const names = target.protocol === "https:" ? ["https_proxy", "all_proxy", "http_proxy"] : ["http_proxy", "all_proxy"];
  const name = names.flatMap((lower) => [lower, lower.toUpperCase()]).find((spelling) => env[spelling]?.trim());
  if (!name) return undefined;
  for (const entry of (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/)) {
    if (await exempts(entry, target)) return undefined;
  }
  return proxyUrl(env[name] ?? "", name);
}

/** `origin` says where it was given, for the error. */
export function proxyUrl(given: string, origin: string): URL {
  const url = parsed(given);
  if (url?.hostname && SCHEMES.includes(url.protocol)) return url;
  const shown = JSON.stringify(given.replace(/^(\w+:\/\/)?.*@/s, "$1"));
  throw new Error(`The proxy ${shown} in ${origin} cannot be used. Give http://HOST:PORT or socks5://HOST:PORT.`);
}

/** The ports of the proxies that run on this machine. */
export function proxyPorts(env: Variables): number[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    const url = /^(https?|all)_proxy$/i.test(name) && parsed(value);
    return url && /^(localhost$|127\.|\[::1\])/.test(url.hostname) ? Number(url.port) : [];
  });
}

function parsed(given: string): URL | null {
  return URL.parse(given.includes("://") ? given : `http://${given.trim()}`);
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
