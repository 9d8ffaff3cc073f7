import { join } from "node:path";
import type { Directive } from "./directives.ts";
import { CALLS, type Libc } from "./libc.ts";
import { ancestorsOf, entriesOf, statOf } from "./paths.ts";

// The rights in linux/landlock.h.
const WRITE_FILE = 1 << 1;
const READ_FILE = 1 << 2;
/** Removing, and making each kind of entry. */
const CHANGE_FOLDER = 0b1_1111_1111 << 4;
const MAKE_DEVICE = (1 << 6) | (1 << 11);
const REFER = 1 << 13;
const TRUNCATE = 1 << 14;
const FILE_RIGHTS = WRITE_FILE | READ_FILE | TRUNCATE;
const BIND_AND_CONNECT_TCP = 0b11n;
const SCOPE_ABSTRACT_SOCKETS = 1n;
const RULE_PATH_BENEATH = 1;

const AT_FDCWD = -100;
const O_PATH_NOFOLLOW = 0x200000 | (process.arch === "arm64" ? 0x8000 : 0x20000);
/** CHOWN, DAC_OVERRIDE and FOWNER, without which root cannot work in a checkout that another user owns. */
export const FILE_CAPABILITIES = 0b1011;
const DEVICES = ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"].map(
  (name) => `/dev/${name}`,
);

/** The version of Landlock in this kernel. Negative when it has none. */
export function landlockAbi(libc: Libc): number {
  return libc.attempt("landlock_create_ruleset", 0, 0, 1);
}

export function enterLandlock(libc: Libc, directives: Directive[]): void {
  const named = (wanted: Directive[0]) => directives.filter(([verb]) => verb === wanted).map(([, value]) => value);
  const offline = named("landlock")[0] !== "online";
  const abi = landlockAbi(libc);
  const changes = WRITE_FILE | CHANGE_FOLDER | (abi >= 2 ? REFER : 0) | (abi >= 3 ? TRUNCATE : 0);
  const handled = new BigUint64Array([
    BigInt(changes | READ_FILE),
    offline && abi >= 4 ? BIND_AND_CONNECT_TCP : 0n,
    abi >= 6 ? SCOPE_ABSTRACT_SOCKETS : 0n,
  ]);
  const ruleset = libc.call("landlock_create_ruleset", handled, handled.byteLength, 0);

  const rule = Buffer.alloc(12);
  const grant = (path: string, rights: number): void => {
    const stats = statOf(path);
    if (!stats || stats.isSymbolicLink()) return;
    const fd = libc.attempt("openat", AT_FDCWD, path, O_PATH_NOFOLLOW);
    if (fd < 0) return;
    rule.writeUInt32LE(stats.isDirectory() ? rights : rights & FILE_RIGHTS, 0);
    rule.writeInt32LE(fd, 8);
    // A rule that fails grants nothing, which is safe.
    libc.attempt("landlock_add_rule", ruleset, RULE_PATH_BENEATH, rule, 0);
    libc.attempt("close", fd);
  };
  const writes = changes & ~MAKE_DEVICE;
  for (const path of around(["/"], named("hide"))) grant(path, READ_FILE);
  for (const path of [...named("write"), ...around([...DEVICES, ...named("scratch")], named("bar"))])
    grant(path, writes);

  libc.dropPrivileges(FILE_CAPABILITIES);
  libc.call("landlock_restrict_self", ruleset, 0);
  libc.call("close", ruleset);
  if (offline) refuseInternetSockets(libc);
}

/** Landlock can only grant. So to leave a path out, this names its siblings at every level above it. */
function around(tops: string[], leftOut: string[]): string[] {
  const excluded = new Set(leftOut);
  const above = new Set(leftOut.flatMap(ancestorsOf));
  const parts = (path: string): string[] => {
    if (excluded.has(path)) return [];
    if (!above.has(path)) return [path];
    return entriesOf(path).flatMap((entry) => parts(join(path, entry.name)));
  };
  return tops.flatMap(parts);
}

/** Landlock knows only TCP, and only from Linux 6.7. This seccomp filter covers UDP and older kernels. */
function refuseInternetSockets(libc: Libc): void {
  const [LOAD, IF_EQUAL, RETURN] = [0x20, 0x15, 0x06];
  const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
  const [AF_INET, AF_INET6] = [2, 10];
  const [ALLOW, EACCES] = [0x7fff0000, 0x5000d];
  const [PR_SET_SECCOMP, MODE_FILTER] = [22, 2];
  // Each is an operation, its operand, and how many steps to skip when true and when false.
  const steps = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, process.arch === "arm64" ? 0xc00000b7 : 0xc000003e, 0, 6],
    [LOAD, NUMBER],
    [IF_EQUAL, CALLS.io_uring_setup, 5, 0],
    [IF_EQUAL, CALLS.socket, 0, 3],
    [LOAD, FIRST_ARGUMENT],
    [IF_EQUAL, AF_INET, 2, 0],
    [IF_EQUAL, AF_INET6, 1, 0],
    [RETURN, ALLOW],
    [RETURN, EACCES],
  ];
  const filter = new Uint32Array(
    steps.flatMap(([operation = 0, operand = 0, yes = 0, no = 0]) => [operation | (yes << 16) | (no << 24), operand]),
  );
  const program = new BigUint64Array([BigInt(steps.length), BigInt(libc.address(filter))]);
  libc.call("prctl", PR_SET_SECCOMP, MODE_FILTER, program);
}
