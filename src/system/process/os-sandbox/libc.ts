import { dlopen, FFIType, ptr, read } from "bun:ffi";
import { constants } from "node:os";

const ARM = process.arch === "arm64";

/** Linux's numbers. Those from 424 up are the same on every processor. */
export const CALLS = {
  pipe2: ARM ? 59 : 293,
  openat: ARM ? 56 : 257,
  close: ARM ? 57 : 3,
  socket: ARM ? 198 : 41,
  capget: ARM ? 90 : 125,
  capset: ARM ? 91 : 126,
  prctl: ARM ? 167 : 157,
  chdir: ARM ? 49 : 80,
  mount: ARM ? 40 : 165,
  unshare: ARM ? 97 : 272,
  rt_sigaction: ARM ? 134 : 13,
  rt_sigprocmask: ARM ? 135 : 14,
  inotify_init1: ARM ? 26 : 294,
  inotify_add_watch: ARM ? 27 : 254,
  ioctl: ARM ? 29 : 16,
  faccessat: ARM ? 48 : 269,
  readlinkat: ARM ? 78 : 267,
  statx: ARM ? 291 : 332,
  ppoll: ARM ? 73 : 271,
  epoll_create1: ARM ? 20 : 291,
  epoll_ctl: ARM ? 21 : 233,
  epoll_pwait: ARM ? 22 : 281,
  socketpair: ARM ? 199 : 53,
  sendmsg: ARM ? 211 : 46,
  recvmsg: ARM ? 212 : 47,
  seccomp: ARM ? 277 : 317,
  process_vm_readv: ARM ? 270 : 310,
  io_uring_setup: 425,
  open_tree: 428,
  move_mount: 429,
  mount_setattr: 442,
  landlock_create_ruleset: 444,
  landlock_add_rule: 445,
  landlock_restrict_self: 446,
};

type Argument = number | string | ArrayBufferView;

export const PR_SET_NO_NEW_PRIVS = 38;
export const CAPABILITY_VERSION_3 = 0x20080522;
export const SIG_SETMASK = 2;
export const O_CLOEXEC = 0x80000;
/** Events of poll and epoll. */
export const [READABLE, HUNG_UP] = [1, 0x10];
const [AF_UNIX, SOCK_STREAM, SOCK_CLOEXEC] = [1, 1, 0x80000];
const [SOL_SOCKET, SCM_RIGHTS] = [1, 1];
const [MSG_DONTWAIT, MSG_CMSG_CLOEXEC] = [0x40, 0x40000000];
export const MSG_NOSIGNAL = 0x4000;

/** Where the arguments of system calls are put. */
export interface Memory {
  address(value: ArrayBufferView): number;
}

/** A `struct msghdr` for one byte and one descriptor. */
export function descriptorMessage(
  memory: Memory,
  fd: number,
): { header: BigUint64Array; control: Int32Array; descriptorAt: number } {
  const control = new Int32Array([20, 0, SOL_SOCKET, SCM_RIGHTS, fd, 0]);
  const controlAt = memory.address(control);
  const data = new BigUint64Array([memory.address(new Uint8Array(1)), 1].map(BigInt));
  const header = [0, 0, memory.address(data), 1, controlAt, control.byteLength, 0];
  return { header: new BigUint64Array(header.map(BigInt)), control, descriptorAt: controlAt + 16 };
}

function open(library: string) {
  const { i64, i32, ptr: pointer } = FFIType;
  return dlopen(library, {
    syscall: { args: [i64, i64, i64, i64, i64, i64, i64], returns: i32 },
    signal: { args: [i32, i64], returns: i64 },
    execvp: { args: [pointer, pointer], returns: i32 },
    __errno_location: { returns: pointer },
  }).symbols;
}

const cString = (text: string) => Buffer.from(`${text}\0`);

/** System calls that Bun has no API for. They act on the calling thread, which `exec` makes the only one. */
export class Libc {
  readonly #symbols: ReturnType<typeof open>;
  /** Memory that C has an address of, kept from the collector. */
  readonly #held: ArrayBufferView[] = [];

  constructor() {
    try {
      this.#symbols = open("libc.so.6");
    } catch {
      this.#symbols = open(`libc.musl-${ARM ? "aarch64" : "x86_64"}.so.1`);
    }
  }

  address(value: string | ArrayBufferView): number {
    const memory = typeof value === "string" ? cString(value) : value;
    this.#held.push(memory);
    return ptr(memory.buffer, memory.byteOffset);
  }

  /** Negative on failure. */
  attempt(name: keyof typeof CALLS, ...args: Argument[]): number {
    return this.raw(CALLS[name], ...args.map((arg) => (typeof arg === "number" ? arg : this.address(arg))));
  }

  /** By number, and with addresses: it allocates and holds nothing. */
  raw(call: number, a = 0, b = 0, c = 0, d = 0, e = 0, f = 0): number {
    return this.#symbols.syscall(call, a, b, c, d, e, f);
  }

  call(name: keyof typeof CALLS, ...args: Argument[]): number {
    const result = this.attempt(name, ...args);
    if (result < 0) throw new Error(`${name} failed with ${this.lastError()}`);
    return result;
  }

  /** Its two ends: to read from, and to write to. */
  pipe(flags: number): [number, number] {
    const ends = new Int32Array(2);
    this.call("pipe2", ends, flags);
    this.#held.pop();
    return [ends[0] ?? -1, ends[1] ?? -1];
  }

  /** Two connected Unix sockets. */
  socketPair(): [number, number] {
    const ends = new Int32Array(2);
    this.call("socketpair", AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    this.#held.pop();
    return [ends[0] ?? -1, ends[1] ?? -1];
  }

  sendDescriptor(socket: number, fd: number): void {
    if (this.#exchange("sendmsg", socket, fd, MSG_NOSIGNAL) === undefined) {
      throw new Error(`sendmsg failed with ${this.lastError()}`);
    }
  }

  /** Undefined when none is waiting. */
  receiveDescriptor(socket: number): number | undefined {
    return this.#exchange("recvmsg", socket, -1, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  }

  /** Gives the descriptor that the message holds afterwards. */
  #exchange(call: "sendmsg" | "recvmsg", socket: number, fd: number, flags: number): number | undefined {
    const held = this.#held.length;
    const { header, control } = descriptorMessage(this, fd);
    const count = this.attempt(call, socket, header, flags);
    this.#held.length = held;
    return count === 1 && control[4] !== -1 ? control[4] : undefined;
  }

  errno(): number {
    const location = this.#symbols.__errno_location();
    return location ? read.i32(location) : 0;
  }

  lastError(): string {
    const errno = this.errno();
    return Object.entries(constants.errno).find(([, value]) => value === errno)?.[0] ?? `error ${errno}`;
  }

  /** Gives up, for good, every capability but those in the bit set `kept`. */
  dropPrivileges(kept: number): void {
    this.call("prctl", PR_SET_NO_NEW_PRIVS, 1);
    const header = new Uint32Array([CAPABILITY_VERSION_3, 0]);
    const held = new Uint32Array(6);
    this.call("capget", header, held);
    const left = held.map((bits, index) => (index < 2 ? bits & kept : 0));
    this.call("capset", header, left);
  }

  /** Becomes the program. Returns only when that fails, with the system's code for why. */
  exec(argv: string[]): string {
    // Bun ignores the first two and bubblewrap's launcher the rest, and a program would inherit that.
    for (const name of ["SIGPIPE", "SIGXFSZ", "SIGINT", "SIGQUIT", "SIGTERM"] as const) {
      this.#symbols.signal(constants.signals[name], 0);
    }
    this.call("rt_sigprocmask", SIG_SETMASK, new BigUint64Array(1), 0, 8);
    const addresses = new BigUint64Array([...argv.map((arg) => BigInt(this.address(arg))), 0n]);
    this.#symbols.execvp(cString(argv[0] ?? ""), addresses);
    return this.lastError();
  }
}

let shared: Libc | undefined;

/** For what can do without it: there is none outside Linux, or where the C library has a name that is not known. */
export function sharedLibc(): Libc | undefined {
  try {
    if (process.platform === "linux") shared ??= new Libc();
    return shared;
  } catch {
    return undefined;
  }
}
