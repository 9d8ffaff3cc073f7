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
  mount: ARM ? 40 : 165,
  unshare: ARM ? 97 : 272,
  rt_sigprocmask: ARM ? 135 : 14,
  io_uring_setup: 425,
  open_tree: 428,
  move_mount: 429,
  mount_setattr: 442,
  landlock_create_ruleset: 444,
  landlock_add_rule: 445,
  landlock_restrict_self: 446,
};

type Argument = number | string | ArrayBufferView;

const PR_SET_NO_NEW_PRIVS = 38;
const CAPABILITY_VERSION_3 = 0x20080522;
const SIG_SETMASK = 2;

function open(library: string) {
  const { i64, i32, ptr: pointer } = FFIType;
  return dlopen(library, {
    syscall: { args: [i64, i64, i64, i64, i64, i64], returns: i32 },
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
    const [a = 0, b = 0, c = 0, d = 0, e = 0] = args.map((arg) => (typeof arg === "number" ? arg : this.address(arg)));
    return this.#symbols.syscall(CALLS[name], a, b, c, d, e);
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

  lastError(): string {
    const location = this.#symbols.__errno_location();
    const errno = location ? read.i32(location) : 0;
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
