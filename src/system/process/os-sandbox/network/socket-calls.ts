// Sockets by their descriptors. A socket stays in the network namespace where it was made, whoever holds it.
import { dlopen, FFIType, ptr, read } from "bun:ffi";
import { closeSync } from "node:fs";
import { constants } from "node:os";

const FAMILIES = { unix: 1, ipv4: 2, ipv6: 10 };

const [SOCK_STREAM, SOCK_SEQPACKET, NONBLOCK, CLOSE_ON_EXEC] = [1, 5, 0o4000, 0o2000000];
const [SOL_SOCKET, SO_REUSEADDR, SO_RCVTIMEO, SCM_RIGHTS] = [1, 2, 20, 1];
const [MSG_NOSIGNAL, MSG_CMSG_CLOEXEC] = [0x4000, 0x40000000];
const BACKLOG = 511;
const REPLY_SECONDS = 5n;

function open(library: string) {
  const { i32, i64, ptr: pointer } = FFIType;
  const withAddress = { args: [i32, pointer, i32], returns: i32 } as const;
  return dlopen(library, {
    socket: { args: [i32, i32, i32], returns: i32 },
    socketpair: { args: [i32, i32, i32, pointer], returns: i32 },
    setsockopt: { args: [i32, i32, i32, pointer, i32], returns: i32 },
    listen: { args: [i32, i32], returns: i32 },
    inet_pton: { args: [i32, pointer, pointer], returns: i32 },
    send: { args: [i32, pointer, i64, i32], returns: i32 },
    bind: withAddress,
    connect: withAddress,
    sendmsg: withAddress,
    recvmsg: withAddress,
    __errno_location: { returns: pointer },
  }).symbols;
}

/** A `msghdr` for 64-bit Linux, with one byte of data and room for one descriptor. */
class Message {
  readonly byte = new Uint8Array(new ArrayBuffer(1));
  /** A `cmsghdr`: its length in two halves, its level and type, and the descriptor. */
  readonly control = new Int32Array(new ArrayBuffer(24));
  readonly #vector = new BigUint64Array(new ArrayBuffer(16));
  readonly header = new BigUint64Array(new ArrayBuffer(56));

  constructor(fd?: number) {
    if (fd !== undefined) this.control.set([20, 0, SOL_SOCKET, SCM_RIGHTS, fd]);
    this.#vector.set([BigInt(ptr(this.byte)), 1n]);
    this.header.set([0n, 0n, BigInt(ptr(this.#vector)), 1n, BigInt(ptr(this.control)), fd === -1 ? 0n : 24n]);
  }

  get fd(): number | undefined {
    return this.control[3] === SCM_RIGHTS ? this.control[4] : undefined;
  }
}

export class SocketCalls {
  readonly #c: ReturnType<typeof open>;

  constructor() {
    try {
      this.#c = open("libc.so.6");
    } catch {
      this.#c = open(`libc.musl-${process.arch === "arm64" ? "aarch64" : "x86_64"}.so.1`);
    }
  }

  /** Two connected ends. A read of the first gives up after a few seconds. */
  pair(): [number, number] {
    const ends = new Int32Array(2);
    this.#check(this.#c.socketpair(FAMILIES.unix, SOCK_SEQPACKET | CLOSE_ON_EXEC, 0, ends), "socketpair");
    const [first = -1, second = -1] = ends;
    this.#c.setsockopt(first, SOL_SOCKET, SO_RCVTIMEO, new BigInt64Array([REPLY_SECONDS, 0n]), 16);
    return [first, second];
  }

  /** Answers each `request` on `channel`, until its other end closes. */
  serve(channel: number): void {
    for (let asked = this.#receive(channel); asked; asked = this.#receive(channel)) {
      const fd = this.#c.socket(asked.byte[0] ?? 0, SOCK_STREAM | NONBLOCK, 0);
      const reply = new Message(fd);
      this.#c.sendmsg(channel, reply.header, MSG_NOSIGNAL);
      if (reply.fd !== undefined && fd >= 0) closeSync(fd);
    }
  }

  /** A new TCP socket for `address`, made by the process that serves the other end. */
  request(channel: number, address: string): number {
    this.#check(this.#c.send(channel, new Uint8Array([familyOf(address)]), 1, MSG_NOSIGNAL), "send");
    const fd = this.#receive(channel)?.fd;
    if (fd === undefined) throw new Error(`No socket for ${address} could be made in the sandbox.`);
    return fd;
  }

  /** Closes `fd` if it fails, as `connect` does. */
  listen(fd: number, address: string, port: number): void {
    const name = this.#name(address, port);
    this.#c.setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, new Int32Array([1]), 4);
    this.#check(this.#c.bind(fd, name, name.length), "bind", fd);
    this.#check(this.#c.listen(fd, BACKLOG), "listen", fd);
  }

  /** False while it is under way. Calling it again tells how it went. */
  connect(fd: number, address: string, port: number): boolean {
    const name = this.#name(address, port);
    const result = this.#c.connect(fd, name, name.length);
    if (result < 0 && ["EINPROGRESS", "EALREADY"].includes(this.#lastError())) return false;
    this.#check(result, "connect", fd);
    return true;
  }

  #receive(channel: number): Message | undefined {
    const message = new Message();
    for (;;) {
      const length = this.#c.recvmsg(channel, message.header, MSG_CMSG_CLOEXEC);
      if (length >= 0 || this.#lastError() !== "EINTR") return length > 0 ? message : undefined;
    }
  }

  /** A `sockaddr_in` or `sockaddr_in6`. */
  #name(address: string, port: number): Buffer {
    const family = familyOf(address);
    const name = Buffer.alloc(28);
    name.writeUInt16LE(family, 0);
    name.writeUInt16BE(port, 2);
    const valid = this.#c.inet_pton(
      family,
      Buffer.from(`${address}\0`),
      name.subarray(family === FAMILIES.ipv4 ? 4 : 8),
    );
    if (valid !== 1) throw new Error(`${address} is not an address.`);
    return name;
  }

  #check(result: number, call: string, fd?: number): void {
    if (result >= 0) return;
    const code = this.#lastError();
    if (fd !== undefined) closeSync(fd);
    throw Object.assign(new Error(`${call} failed with ${code}`), { code });
  }

  #lastError(): string {
    const location = this.#c.__errno_location();
    const errno = location ? read.i32(location) : 0;
    return Object.entries(constants.errno).find(([, value]) => value === errno)?.[0] ?? `error ${errno}`;
  }
}

function familyOf(address: string): number {
  return address.includes(":") ? FAMILIES.ipv6 : FAMILIES.ipv4;
}
