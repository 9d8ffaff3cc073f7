// Sockets by their descriptors. A socket stays in the network namespace where it was made, whoever holds it.
import { ptr } from "bun:ffi";
import { closeSync, readSync, writeSync } from "node:fs";
import ipaddr from "ipaddr.js";
import { CALLS, Libc } from "../libc.ts";
import { Relay } from "./relay.ts";

const ARM = process.arch === "arm64";
const [BIND, LISTEN, CONNECT, SETSOCKOPT] = ARM ? [200, 201, 203, 208] : [49, 50, 42, 54];
const FAMILIES = { ipv4: 2, ipv6: 10 };
const [SOCK_STREAM, SOCK_NONBLOCK] = [1, 0o4000];
const [SOL_SOCKET, SO_REUSEADDR, POLLIN] = [1, 2, 1];
/** In the place of an address family: two descriptors follow. */
const PAIR = 0;
const BACKLOG = 511;
const REPLY_SECONDS = 5n;

export class SocketCalls {
  readonly #libc = new Libc();

  pair(): [number, number] {
    return this.#libc.socketPair();
  }

  /** Answers each `request` and `relay` on `channel`, until its other end closes. */
  serve(channel: number): void {
    const family = new Uint8Array(1);
    const relay = new Relay(this.#libc);
    for (; readSync(channel, family) === 1; relay.runUntil(channel)) {
      if (family[0] === PAIR) {
        const [one, other] = [this.#receive(channel), this.#receive(channel)];
        if (one !== undefined && other !== undefined) relay.add(one, other);
        else for (const fd of [one, other]) if (fd !== undefined) closeSync(fd);
        continue;
      }
      const fd = this.#libc.attempt("socket", family[0] ?? 0, SOCK_STREAM | SOCK_NONBLOCK, 0);
      if (fd < 0) writeSync(channel, family);
      else {
        this.#libc.sendDescriptor(channel, fd);
        closeSync(fd);
      }
    }
  }

  /** A new TCP socket for `address`, made by the process that serves the other end. */
  request(channel: number, address: string): number {
    writeSync(channel, new Uint8Array([FAMILIES[ipaddr.parse(address).kind()]]));
    const fd = this.#receive(channel, new BigInt64Array([REPLY_SECONDS, 0n]));
    if (fd === undefined) throw new Error(`No socket for ${address} could be made in the sandbox.`);
    return fd;
  }

  /** Has the process that serves the other end pass bytes between two connected sockets. */
  relay(channel: number, sockets: [number, number]): void {
    writeSync(channel, new Uint8Array([PAIR]));
    for (const fd of sockets) this.#libc.sendDescriptor(channel, fd);
  }

  /** Closes `fd` if it fails, as `connect` does. */
  listen(fd: number, address: string, port: number): void {
    const [name, on] = [socketName(address, port), new Int32Array([1])];
    this.#libc.raw(SETSOCKOPT, fd, SOL_SOCKET, SO_REUSEADDR, ptr(on), on.byteLength);
    this.#check(this.#libc.raw(BIND, fd, ptr(name), name.length), "bind", fd);
    this.#check(this.#libc.raw(LISTEN, fd, BACKLOG), "listen", fd);
  }

  /** False while it is under way. Calling it again tells how it went. */
  connect(fd: number, address: string, port: number): boolean {
    const name = socketName(address, port);
    const result = this.#libc.raw(CONNECT, fd, ptr(name), name.length);
    if (result < 0 && ["EINPROGRESS", "EALREADY"].includes(this.#libc.lastError())) return false;
    this.#check(result, "connect", fd);
    return true;
  }

  /** `time` is a struct timespec. Without one, it waits for as long as the channel is open. */
  #receive(channel: number, time?: BigInt64Array): number | undefined {
    const wanted = new Int32Array([channel, POLLIN]);
    while (this.#libc.raw(CALLS.ppoll, ptr(wanted), 1, time && ptr(time)) < 0 && this.#libc.lastError() === "EINTR");
    return this.#libc.receiveDescriptor(channel);
  }

  #check(result: number, call: string, fd: number): void {
    if (result >= 0) return;
    const code = this.#libc.lastError();
    closeSync(fd);
    throw Object.assign(new Error(`${call} failed with ${code}`), { code });
  }
}

/** A `sockaddr_in` or `sockaddr_in6`. */
function socketName(address: string, port: number): Buffer {
  const parsed = ipaddr.parse(address);
  const name = Buffer.alloc(28);
  name.writeUInt16LE(FAMILIES[parsed.kind()], 0);
  name.writeUInt16BE(port, 2);
  name.set(parsed.toByteArray(), parsed.kind() === "ipv4" ? 4 : 8);
  return name;
}
