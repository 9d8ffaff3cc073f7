// One connection to the sandbox's proxy, which speaks HTTP, CONNECT and SOCKS5 on one port.
import { isIP, type Socket } from "node:net";
import { normalHost, portOf, writtenPort } from "#guards/addresses.ts";
import type { Destination } from "#guards/connections.ts";
import { messageOf } from "#guards/errors.ts";
import { type DialOptions, Refused, reach } from "./reach.ts";
import { type HandOver, headOf, join, readByte, readBytes, readHead } from "./streams.ts";
import { readSocksAddress, SOCKS } from "./tunnel.ts";

export interface ProxyClient extends DialOptions {
  handOver?: HandOver;
}

const SOCKS_REPLIES = { done: 0, refused: 2, unreachable: 4, unsupported: 7 };
const FOR_THE_PROXY = /^(host|connection|keep-alive|proxy-[\w-]+):/i;

/** Never rejects. */
export async function serveProxy(socket: Socket, client: ProxyClient): Promise<void> {
  socket.on("error", () => {});
  try {
    const first = await readByte(socket);
    if (first === SOCKS.version) return await serveSocks(socket, client);
    const [rest = "", ...headers] = await readHead(socket);
    await serveHttp(socket, String.fromCharCode(first) + rest, headers, client);
  } catch (error) {
    answer(socket, 400, messageOf(error));
  }
}

async function serveSocks(socket: Socket, client: ProxyClient): Promise<void> {
  const reply = (code: number): Buffer => Buffer.from([SOCKS.version, code, 0, SOCKS.ipv4, 0, 0, 0, 0, 0, 0]);
  const methods = await readBytes(socket, await readByte(socket));
  if (!methods.includes(SOCKS.open)) return finish(socket, Buffer.from([SOCKS.version, SOCKS.noMethod]));
  socket.write(Buffer.from([SOCKS.version, SOCKS.open]));
  const [, command] = await readBytes(socket, 3);
  try {
    const { host, port } = await readSocksAddress(socket);
    if (command !== SOCKS.connect) return finish(socket, reply(SOCKS_REPLIES.unsupported));
    const server = await reach(destinationOf(host, port), "tunnel", client);
    socket.write(reply(SOCKS_REPLIES.done));
    await join(socket, server.socket, client.handOver);
  } catch (error) {
    finish(socket, reply(error instanceof Refused ? SOCKS_REPLIES.refused : SOCKS_REPLIES.unreachable));
  }
}

async function serveHttp(socket: Socket, line: string, headers: string[], client: ProxyClient): Promise<void> {
  const [, method, target = "", version] = /^(\S+) (\S+) (HTTP\/1\.[01])$/.exec(line) ?? [];
  const [, scheme, authority = "", path = ""] = /^(https?):\/\/(?:[^/?#]*@)?([^/?#]+)(.*)$/i.exec(target) ?? [];
  if (method !== "CONNECT" && !scheme) throw new Error("This is the sandbox's proxy. Send it CONNECT, or a whole URL.");
  const destination = destinationOf(scheme ? authority : target, scheme ? portOf(target) : writtenPort(target));
  const kind = scheme === undefined ? "tunnel" : scheme.toLowerCase() === "http" ? "http" : "https";
  const server = await reach(destination, kind, client).catch((error) => {
    answer(socket, error instanceof Refused ? 403 : 502, messageOf(error));
  });
  if (!server) return;
  if (kind === "tunnel") socket.write(headOf(["HTTP/1.1 200 Connection established"]));
  else {
    // One request a connection, since the client's next may be for another host.
    const connection =
      headers.some((header) => /^upgrade:/i.test(header)) && !server.proxyHeaders ? "Upgrade" : "close";
    const origin = server.proxyHeaders ? `http://${authority}` : "";
    server.socket.write(
      headOf([
        `${method} ${origin}${path.startsWith("/") ? "" : "/"}${path} ${version}`,
        `Host: ${authority}`,
        ...headers.filter((header) => !FOR_THE_PROXY.test(header)),
        ...(server.proxyHeaders ?? []),
        `Connection: ${connection}`,
      ]),
    );
  }
  await join(socket, server.socket, client.handOver);
}

/** In the one spelling that is judged, looked up and shown. */
function destinationOf(written: string, port: number | undefined): Destination {
  const host = normalHost(written);
  const valid = isIP(host) || (/^[\w.-]{1,253}$/.test(host) && URL.canParse(`http://${host}`));
  if (!valid || !port || port > 65_535) throw new Error("That is not a host and a port.");
  return { host, port };
}

/** The reason is in the status line too, since that is all that most clients show of a failed CONNECT. */
function answer(socket: Socket, status: number, reason: string): void {
  const body = Buffer.from(`${reason}\n`);
  const head = headOf([
    `HTTP/1.1 ${status} ${reason.replace(/[^ -~]/g, "?").slice(0, 400)}`,
    "Content-Type: text/plain; charset=utf-8",
    `Content-Length: ${body.length}`,
    "Connection: close",
  ]);
  finish(socket, Buffer.concat([head, body]));
}

/** What the client still sends is dropped, or it would never get to read the reply. */
function finish(socket: Socket, reply: Buffer): void {
  socket.resume().unref().end(reply);
}
