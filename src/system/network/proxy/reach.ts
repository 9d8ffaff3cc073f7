// Connects to a destination for the sandbox's proxy. Only an address that has been judged is dialled.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { hostEffect, withPort } from "#guards/addresses.ts";
import type { Destination } from "#guards/connections.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import type { Resolver } from "../page.ts";
import { dial } from "./streams.ts";
import { httpTunnel, socksTunnel } from "./tunnel.ts";
import { userProxy, type Variables } from "./user-proxy.ts";

export interface DialOptions {
  /** With the user's own proxy settings. */
  env: Variables;
  resolve?: Resolver;
  /** Why the connection is refused, or nothing when it may be made. */
  refusal(destination: Destination): Promise<string | undefined>;
  /** For a loopback destination: a connection to the sandbox's own server there, if it has one. */
  own?(destination: Destination): Promise<Socket | undefined>;
}

interface Reached {
  socket: Socket;
  /** Set when the socket leads to the user's HTTP proxy, which takes the request with these headers. */
  proxyHeaders?: string[];
}

export class Refused extends Error {}

/** "http" and "https" are for a request that the client sent in the clear, with such a URL. */
export async function reach(
  destination: Destination,
  kind: "tunnel" | "http" | "https",
  options: DialOptions,
): Promise<Reached> {
  const { host, port } = destination;
  const url = new URL(`${kind === "http" ? "http" : "https"}://${withPort(host, port)}`);
  const own = hostEffect(url.href).reach === "loopback" && (await options.own?.(destination));
  // Before the look-up, which would already tell a name server the host.
  if (!own) await clear(destination, options);
  const proxy = own ? undefined : await userProxy(url, options.env);
  try {
    const reached = proxy
      ? await byProxy(proxy, destination, kind === "http")
      : { socket: own || (await directly(destination, options)) };
    return kind === "https" ? { socket: await secured(reached.socket, host) } : reached;
  } catch (error) {
    if (error instanceof Refused) throw error;
    const first = error instanceof AggregateError ? error.errors[0] : error;
    const way = proxy ? ` through the proxy ${proxy.host}` : "";
    throw new Error(`Cannot reach ${withPort(host, port)}${way} (${codeOf(first) || messageOf(first)}).`);
  }
}

async function clear(destination: Destination, options: DialOptions): Promise<void> {
  const refusal = await options.refusal(destination);
  if (refusal !== undefined) throw new Refused(refusal);
}

async function directly(destination: Destination, options: DialOptions): Promise<Socket> {
  const { host, port } = destination;
  if (isIP(host)) return dial({ host, port });
  const addresses = await (options.resolve ?? resolveName)(host);
  for (const address of addresses) await clear({ host, port, address }, options);
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  if (all.length === 0) throw new Error("it has no address");
  return dial({ host, port, autoSelectFamily: true, lookup: (_name, _how, give) => process.nextTick(give, null, all) });
}

/** Names under localhost are loopback by RFC 6761, which not every system's resolver knows. */
async function resolveName(name: string): Promise<string[]> {
  if (/(^|\.)localhost$/.test(name)) return ["127.0.0.1", "::1"];
  return (await lookup(name, { all: true })).map(({ address }) => address);
}

/** The user's proxy looks the name up, as it would without the sandbox. */
async function byProxy(proxy: URL, destination: Destination, plain: boolean): Promise<Reached> {
  const host = proxy.hostname.replace(/^\[|\]$/g, "");
  const port = Number(proxy.port) || ({ "http:": 80, "https:": 443 }[proxy.protocol] ?? 1080);
  const login: [string, string] | undefined = proxy.username
    ? [decodeURIComponent(proxy.username), decodeURIComponent(proxy.password)]
    : undefined;
  const headers = login ? [`Proxy-Authorization: Basic ${Buffer.from(login.join(":")).toString("base64")}`] : [];
  let socket = await dial({ host, port });
  try {
    if (proxy.protocol === "https:") socket = await secured(socket, host);
    if (proxy.protocol.startsWith("socks")) await socksTunnel(socket, destination, login);
    // Plain HTTP is not tunnelled, since many proxies allow a tunnel to port 443 alone.
    else if (plain) return { socket, proxyHeaders: headers };
    else await httpTunnel(socket, destination, headers);
    return { socket };
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function secured(socket: Socket, host: string): Promise<Socket> {
  const { connect } = await import("node:tls");
  const secure = connect({ socket, host, servername: isIP(host) ? undefined : host, rejectUnauthorized: true });
  await once(secure, "secureConnect");
  return secure.on("error", () => {});
}
