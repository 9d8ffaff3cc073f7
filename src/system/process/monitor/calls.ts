// The system calls that change files, listen or connect, with their numbers on each processor.

/** Where a path is among a call's arguments. `folder` is the descriptor that it is relative to; alone, it is the file. */
export interface PathArguments {
  folder?: number;
  name?: number;
}

export interface CallShape {
  /** "metadata" is times and extended attributes, which undo does not keep: only the seccomp sandbox pauses those. */
  does: "open" | "create" | "mkdir" | "truncate" | "delete" | "rename" | "link" | "attributes" | "metadata" | "socket";
  path: PathArguments;
  from?: PathArguments;
  /** The argument that holds its flags. */
  flags?: number;
  /** It follows a link at the end of its path, unless its flags say not to. */
  follows?: boolean;
}

/** On x86-64 (and x32), i386, arm64 and 32-bit ARM. */
type Numbers = [number, number, number, number];
const NONE = -1;

/** The kernel's AUDIT_ARCH value for each column of numbers, for the two kinds of program that this machine runs. */
export const ARCHITECTURES: readonly { id: number; column: 0 | 1 | 2 | 3 }[] =
  process.arch === "arm64"
    ? [
        { id: 0xc00000b7, column: 2 },
        { id: 0x40000028, column: 3 },
      ]
    : [
        { id: 0xc000003e, column: 0 },
        { id: 0x40000003, column: 1 },
      ];

/** Clears the bit that marks an x32 call. Those used here have x86-64's numbers otherwise. */
export const WITHOUT_X32 = 0xbfffffff;
/** O_WRONLY, O_RDWR, O_CREAT and O_TRUNC. */
export const WRITING_FLAGS = 0o1103;

export const SOCKET: Numbers = [41, 359, 198, 281];
export const SOCKETCALL: Numbers = [NONE, 102, NONE, NONE];
export const IO_URING_SETUP = 425;

const FIRST: PathArguments = { name: 0 };
const SECOND: PathArguments = { name: 1 };
const AT: PathArguments = { folder: 0, name: 1 };
const SECOND_AT: PathArguments = { folder: 2, name: 3 };
const DESCRIPTOR: PathArguments = { folder: 0 };

const everywhere = (number: number): Numbers => [number, number, number, number];

const WATCHED_CALLS = {
  openat: [[257, 295, 56, 322], { does: "open", path: AT, flags: 2 }],
  open: [[2, 5, NONE, 5], { does: "open", path: FIRST, flags: 1 }],
  openat2: [everywhere(437), { does: "open", path: AT }],
  creat: [[85, 8, NONE, 8], { does: "open", path: FIRST }],
  truncate: [[76, 92, 45, 92], { does: "truncate", path: FIRST, follows: true }],
  truncate64: [[NONE, 193, NONE, 193], { does: "truncate", path: FIRST, follows: true }],
  mkdir: [[83, 39, NONE, 39], { does: "mkdir", path: FIRST }],
  mkdirat: [[258, 296, 34, 323], { does: "mkdir", path: AT }],
  mknod: [[133, 14, NONE, 14], { does: "create", path: FIRST }],
  mknodat: [[259, 297, 33, 324], { does: "create", path: AT }],
  symlink: [[88, 83, NONE, 83], { does: "create", path: SECOND }],
  symlinkat: [[266, 304, 36, 331], { does: "create", path: { folder: 1, name: 2 } }],
  unlink: [[87, 10, NONE, 10], { does: "delete", path: FIRST }],
  unlinkat: [[263, 301, 35, 328], { does: "delete", path: AT }],
  rmdir: [[84, 40, NONE, 40], { does: "delete", path: FIRST }],
  rename: [[82, 38, NONE, 38], { does: "rename", from: FIRST, path: SECOND }],
  renameat: [[264, 302, 38, 329], { does: "rename", from: AT, path: SECOND_AT }],
  renameat2: [[316, 353, 276, 382], { does: "rename", from: AT, path: SECOND_AT, flags: 4 }],
  link: [[86, 9, NONE, 9], { does: "link", from: FIRST, path: SECOND }],
  linkat: [[265, 303, 37, 330], { does: "link", from: AT, path: SECOND_AT, flags: 4 }],
  chmod: [[90, 15, NONE, 15], { does: "attributes", path: FIRST, follows: true }],
  fchmod: [[91, 94, 52, 94], { does: "attributes", path: DESCRIPTOR }],
  fchmodat: [[268, 306, 53, 333], { does: "attributes", path: AT, follows: true }],
  fchmodat2: [everywhere(452), { does: "attributes", path: AT, flags: 3, follows: true }],
  chown: [[92, 182, NONE, 182], { does: "attributes", path: FIRST, follows: true }],
  chown32: [[NONE, 212, NONE, 212], { does: "attributes", path: FIRST, follows: true }],
  lchown: [[94, 16, NONE, 16], { does: "attributes", path: FIRST }],
  lchown32: [[NONE, 198, NONE, 198], { does: "attributes", path: FIRST }],
  fchown: [[93, 95, 55, 95], { does: "attributes", path: DESCRIPTOR }],
  fchown32: [[NONE, 207, NONE, 207], { does: "attributes", path: DESCRIPTOR }],
  fchownat: [[260, 298, 54, 325], { does: "attributes", path: AT, flags: 4, follows: true }],
  utime: [[132, 30, NONE, NONE], { does: "metadata", path: FIRST, follows: true }],
  utimes: [[235, 271, NONE, 269], { does: "metadata", path: FIRST, follows: true }],
  futimesat: [[261, 299, NONE, 326], { does: "metadata", path: AT, follows: true }],
  utimensat: [[280, 320, 88, 348], { does: "metadata", path: AT, flags: 3, follows: true }],
  utimensat_time64: [[NONE, 412, NONE, 412], { does: "metadata", path: AT, flags: 3, follows: true }],
  setxattr: [[188, 226, 5, 226], { does: "metadata", path: FIRST, follows: true }],
  lsetxattr: [[189, 227, 6, 227], { does: "metadata", path: FIRST }],
  setxattrat: [everywhere(463), { does: "metadata", path: AT, flags: 2, follows: true }],
  removexattr: [[197, 235, 14, 235], { does: "metadata", path: FIRST, follows: true }],
  lremovexattr: [[198, 236, 15, 236], { does: "metadata", path: FIRST }],
  removexattrat: [everywhere(466), { does: "metadata", path: AT, flags: 2, follows: true }],
  fsetxattr: [[190, 228, 7, 228], { does: "metadata", path: DESCRIPTOR }],
  fremovexattr: [[199, 237, 16, 237], { does: "metadata", path: DESCRIPTOR }],
  bind: [[49, 361, 200, 282], { does: "socket", path: SECOND }],
  listen: [[50, 363, 201, 284], { does: "socket", path: DESCRIPTOR }],
  connect: [[42, 362, 203, 283], { does: "socket", path: SECOND }],
} satisfies Record<string, [Numbers, CallShape]>;

export interface WatchedCall extends CallShape {
  name: keyof typeof WATCHED_CALLS;
}

/** By number, for one of `ARCHITECTURES`. */
export function callsIn(column: 0 | 1 | 2 | 3): Map<number, WatchedCall> {
  const calls = new Map<number, WatchedCall>();
  for (const [name, [numbers, shape]] of Object.entries(WATCHED_CALLS)) {
    calls.set(numbers[column], { ...shape, name: name as WatchedCall["name"] });
  }
  calls.delete(NONE);
  return calls;
}
