// What a URL's host is called, and how far away it is.
import ipaddr from "ipaddr.js";
import type { HostEffect } from "./effect.ts";

type Reach = HostEffect["reach"];

const LOOPBACK_NAME = /(^|\.)localhost$|^(localhost\.localdomain|ip6-localhost|ip6-loopback)$/;
const PRIVATE_NAME = /(^|\.)(local|localdomain|internal|home\.arpa)$/;
const SCHEME_PORTS: Record<string, number | undefined> = { "http:": 80, "https:": 443 };
/** Azure's platform endpoint, which every machine there reaches although it lies in a public range. */
const AZURE_PLATFORM = "168.63.129.16";

/** `address` is what the host resolved to, once that is known. Throws when the URL has no host. */
export function hostEffect(url: string, address?: string): HostEffect {
  const host = normalHost(parseUrl(url)?.hostname ?? "");
  if (!host) throw new Error("That is not a URL with a host. Write one like https://example.com/page.");
  const named = ipaddr.isValid(host) ? addressReach(host) : nameReach(host);
  if (address === undefined) return { kind: "host", host, reach: named };
  const resolved = addressReach(address);
  return { kind: "host", host, reach: resolved === "public" && named !== "public" ? "private" : resolved };
}

/**
 * One spelling for each host: lower case, Punycode, no port, brackets or last dot, and an address in its usual form.
 * A `*` stays as it is.
 */
export function normalHost(text: string): string {
  const written = text.trim();
  const url = parseUrl(`http://${written}`) ?? parseUrl(`http://[${written}]`);
  // Browsers escape the star, where other runtimes keep it.
  const host = (url?.hostname.replaceAll("%2A", "*") ?? written).toLowerCase().replace(/^\[|\]$/g, "");
  const bare = withoutLastDots(host);
  return ipaddr.IPv6.isValid(bare) ? ipaddr.process(bare).toString() : bare;
}

/** The port that a URL names, or that its scheme implies. */
export function portOf(url: string): number | undefined {
  const parsed = parseUrl(url);
  return parsed?.port ? Number(parsed.port) : SCHEME_PORTS[parsed?.protocol ?? ""];
}

/** The port in `host:port` or `[address]:port`. The last group of a bare IPv6 address is not one. */
export function writtenPort(text: string): number | undefined {
  const digits = /^(?:\[.*\]|[^:]*):(\d+)$/.exec(text.trim())?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** As a `hosts` rule spells it. */
export function withPort(host: string, port: number): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

function withoutLastDots(host: string): string {
  let end = host.length;
  while (host[end - 1] === ".") end--;
  return host.slice(0, end);
}

function parseUrl(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}

function nameReach(name: string): Reach {
  if (LOOPBACK_NAME.test(name)) return "loopback";
  return PRIVATE_NAME.test(name) ? "private" : "public";
}

/** Whatever is not plainly on the internet is private, as is an address that cannot be read. */
function addressReach(text: string): Reach {
  if (!ipaddr.isValid(text)) return "private";
  const address = ipaddr.process(text);
  const range = address.range();
  // Dialling the unspecified address reaches this machine.
  if (range === "loopback" || address.toByteArray().every((byte) => byte === 0)) return "loopback";
  if (address.kind() === "ipv4")
    return range === "unicast" && String(address) !== AZURE_PLATFORM ? "public" : "private";
  const carried = carriedAddress(address);
  if (carried) return addressReach(carried) === "public" ? "public" : "private";
  return range === "unicast" && address.match(ipaddr.parseCIDR("2000::/3")) ? "public" : "private";
}

/** The IPv4 address to which a NAT64 or 6to4 gateway would pass the connection on. */
function carriedAddress(address: ipaddr.IPv4 | ipaddr.IPv6): string | undefined {
  const bytes = address.toByteArray();
  if (address.match(ipaddr.parseCIDR("64:ff9b::/96"))) return bytes.slice(12).join(".");
  if (address.match(ipaddr.parseCIDR("2002::/16"))) return bytes.slice(2, 6).join(".");
  return undefined;
}
