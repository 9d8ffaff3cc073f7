// The client's side of HTTP CONNECT and of SOCKS5 (RFC 1928 and 1929).
import type { Socket } from "node:net";
import { withPort } from "#guards/addresses.ts";
import type { Destination } from "#guards/connections.ts";
import { headOf, readByte, readBytes, readHead } from "./streams.ts";

export const SOCKS = { version: 5, connect: 1, ipv4: 1, name: 3, ipv6: 4, open: 0, password: 2, noMethod: 255 };

export async function httpTunnel(proxy: Socket, { host, port }: Destination, headers: string[]): Promise<void> {
  const authority = withPort(host, port);
  proxy.write(headOf([`CONNECT ${authority} HTTP/1.1`, `Host: ${authority}`, ...headers]));
  const [status = ""] = await readHead(proxy);
  if (!/^HTTP\/1\.\d 2/.test(status)) throw new Error(`The proxy answered ${status.slice(9, 500)}`);
}

/** The name is left for the proxy to look up. */
export async function socksTunnel(proxy: Socket, { host, port }: Destination, login?: [string, string]): Promise<void> {
  const counted = (text: string): number[] => [Buffer.byteLength(text), ...Buffer.from(text)];
  const exchange = async (...bytes: number[]): Promise<number> => {
    proxy.write(Buffer.from(bytes));
    return (await readBytes(proxy, 2)).readUInt8(1);
  };
  const methods = login ? [SOCKS.open, SOCKS.password] : [SOCKS.open];
  const method = await exchange(SOCKS.version, methods.length, ...methods);
  const admitted =
    login && method === SOCKS.password ? (await exchange(1, ...login.flatMap(counted))) === 0 : method === SOCKS.open;
  if (!admitted) throw new Error("The proxy refused the user name and password");
  const reply = await exchange(SOCKS.version, SOCKS.connect, 0, SOCKS.name, ...counted(host), port >> 8, port & 255);
  if (reply !== 0) throw new Error(`The proxy answered with SOCKS error ${reply}`);
  await readByte(proxy);
  await readSocksAddress(proxy);
}

export async function readSocksAddress(socket: Socket): Promise<Destination> {
  const type = await readByte(socket);
  if (![SOCKS.ipv4, SOCKS.ipv6, SOCKS.name].includes(type)) throw new Error(`There is no SOCKS address type ${type}.`);
  const bytes = await readBytes(socket, type === SOCKS.name ? await readByte(socket) : type === SOCKS.ipv4 ? 4 : 16);
  const address = type === SOCKS.ipv4 ? bytes.join(".") : bytes.toString("hex").replace(/(.{4})(?!$)/g, "$1:");
  return { host: type === SOCKS.name ? bytes.toString() : address, port: (await readBytes(socket, 2)).readUInt16BE() };
}
