// Looks at a paused process: its memory, and the files that its paths lead to. This runs for every write, so it makes
// system calls directly, into buffers that it keeps. Paths here are bytes, held as Latin-1 strings.
import { constants as files } from "node:fs";
import { constants } from "node:os";
import { CALLS, type Libc, O_CLOEXEC } from "../os-sandbox/libc.ts";

export const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const O_PATH = 0x200000;
const FOLDER = O_PATH | O_CLOEXEC | files.O_DIRECTORY;
const STATX_TYPE = 1;
const STATX_MODE_OFFSET = 28;
const PATH_MAX = 4096;
/** Enough for most paths, and much quicker to copy than the longest. */
const SHORT_PATH = 256;
const MOST_LINKS = 40;
/** Names that mean another file to each process that uses them. */
const OWN = /^\/(?:proc\/(?:thread-)?self(?=\/)|dev(?=\/fd\/))/;
const NO_NAME = /^\.{0,2}$/;
const PACKAGES = /\/(node_modules|site-packages)(\/|$)/;
const KEPT_MS = 1000;

interface Folder {
  fd: number;
  real: string;
  readOnly: boolean;
}

type EntryType = "file" | "folder" | "link" | "device" | "other";
const TYPES = new Map<number, EntryType>([
  [files.S_IFREG, "file"],
  [files.S_IFDIR, "folder"],
  [files.S_IFLNK, "link"],
  [files.S_IFCHR, "device"],
]);

export interface Entry {
  path: string;
  /** Undefined when nothing is there. */
  type: EntryType | undefined;
  /** The process sees it, or its folder, on a read-only mount. */
  readOnly: boolean;
  folderReadOnly: boolean;
}

/** The call will fail with this error, whatever the monitor does. */
export interface Failure {
  errno: number;
}

/** The monitor cannot tell what the call would do. */
class Unreadable extends Error {}

export class CommandView {
  readonly #libc: Libc;
  readonly #name = Buffer.alloc(2 * PATH_MAX);
  readonly #result = Buffer.alloc(PATH_MAX);
  /** Two iovec structures: ours, then the process's. */
  readonly #ranges = new BigUint64Array(4);
  readonly #at: { name: number; result: number; ranges: number };
  /** Writable folders among packages, with no link on the way to them. */
  readonly #kept = new Set<string>();
  /** The root folder of the process that they were found for. */
  #root = -1;
  #owner: object | undefined;
  #keptUntil = 0;

  constructor(libc: Libc) {
    this.#libc = libc;
    this.#at = {
      name: libc.address(this.#name),
      result: libc.address(this.#result),
      ranges: libc.address(this.#ranges),
    };
    this.#ranges[0] = BigInt(this.#at.result);
  }

  /** Shorter than `length` where the memory ends. It holds until the next call. */
  memory(pid: number, address: bigint, length: number): Buffer {
    return this.#result.subarray(0, this.#read(pid, address, Math.min(length, PATH_MAX)));
  }

  text(pid: number, address: bigint): string | Failure {
    for (const length of [SHORT_PATH, PATH_MAX]) {
      const count = this.#read(pid, address, length);
      const end = this.#result.indexOf(0);
      if (end >= 0 && end < count) return this.#result.toString("latin1", 0, end);
      if (count < length) return { errno: constants.errno.EFAULT };
    }
    return { errno: constants.errno.ENAMETOOLONG };
  }

  /** Undefined for what has no path, such as a pipe or a deleted file that is reached through its descriptor. */
  find(pid: number, folder: number, name: string, follow: boolean): Entry | Failure | undefined {
    if (this.#isInKeptFolder(name)) {
      const type = this.#kept.has(name) ? "folder" : this.#typeOf(this.#root, name.slice(1));
      if (!(follow && type === "link")) return amongPackages(name, type);
    }
    let path =
      name[0] === "/" ? seenBy(pid, name) : `/proc/${pid}/${folder === AT_FDCWD ? "cwd" : `fd/${folder}`}/${name}`;
    for (let links = 0; links < MOST_LINKS; links++) {
      const found = this.#entryAt(pid, path);
      if ("errno" in found || !follow || found.type !== "link") return found;
      const target = this.#linkText(path);
      if (found.path.startsWith("/proc/") && (target[0] !== "/" || target.endsWith(" (deleted)"))) return undefined;
      path = seenBy(pid, target[0] === "/" ? target : found.path.slice(0, found.path.lastIndexOf("/") + 1) + target);
    }
    return { errno: constants.errno.ELOOP };
  }

  /**
   * Package folders take thousands of writes, so they are remembered a moment for the same `owner`. Were one swapped
   * meanwhile by someone else, only a write that was meant for packages would be misread. With no owner, none is kept.
   */
  useFor(owner: object | undefined): void {
    if (owner === this.#owner && performance.now() < this.#keptUntil) return;
    this.forgetFolders();
    this.#owner = owner;
    this.#keptUntil = performance.now() + KEPT_MS;
  }

  /** For when names may lead elsewhere. */
  forgetFolders(): void {
    if (this.#root >= 0) this.#libc.raw(CALLS.close, this.#root);
    this.#root = -1;
    this.#kept.clear();
  }

  /** Among packages, what is deleted is taken to exist, which spares a look. */
  findDeleted(pid: number, folder: number, name: string): Entry | Failure | undefined {
    const entry = this.#isInKeptFolder(name) ? amongPackages(name, "other") : this.find(pid, folder, name, false);
    if (entry && "path" in entry) this.#kept.delete(entry.path);
    return entry;
  }

  /** A folder in a kept one is kept too. */
  #isInKeptFolder(path: string): boolean {
    const split = path.lastIndexOf("/");
    if (this.#root < 0 || split < 1 || NO_NAME.test(path.slice(split + 1))) return false;
    const folder = path.slice(0, split);
    if (this.#kept.has(folder)) return true;
    const isFolder = this.#isInKeptFolder(folder) && this.#typeOf(this.#root, folder.slice(1)) === "folder";
    if (isFolder) this.#kept.add(folder);
    return isFolder;
  }

  #keep(pid: number, folder: string): void {
    if (this.#root < 0) this.#root = this.#libc.raw(CALLS.openat, AT_FDCWD, this.#put(`/proc/${pid}/root`), FOLDER);
    this.#kept.add(folder);
  }

  #entryAt(pid: number, given: string): Entry | Failure {
    const path = given.endsWith("/") ? given.replace(/\/+$/, "") : given;
    const split = path.lastIndexOf("/");
    const last = path.slice(split + 1);
    const isFolder = last === "." || last === "..";
    const name = isFolder ? path : path.slice(0, split);
    const folder = this.#openFolder(name);
    if ("errno" in folder) return folder;
    const { fd, real, readOnly: folderReadOnly } = folder;
    const type = isFolder ? "folder" : this.#typeOf(fd, last);
    const readOnly = type && type !== "link" ? this.#isReadOnly(fd, isFolder ? "." : last) : folderReadOnly;
    this.#libc.raw(CALLS.close, fd);
    if (this.#owner && !folderReadOnly && PACKAGES.test(real) && name === seenBy(pid, real)) this.#keep(pid, real);
    return { path: isFolder ? real : `${real === "/" ? "" : real}/${last}`, type, readOnly, folderReadOnly };
  }

  #openFolder(name: string): Folder | Failure {
    const fd = this.#libc.raw(CALLS.openat, AT_FDCWD, this.#put(name), FOLDER);
    if (fd < 0) return this.#failure();
    try {
      return { fd, real: this.#linkText(`/proc/self/fd/${fd}`), readOnly: this.#isReadOnly(fd, ".") };
    } catch (error) {
      this.#libc.raw(CALLS.close, fd);
      throw error;
    }
  }

  #failure(): Failure {
    const errno = this.#libc.errno();
    const { ENOENT, ENOTDIR, EACCES, ELOOP } = constants.errno;
    if (![ENOENT, ENOTDIR, EACCES, ELOOP].includes(errno)) throw new Unreadable();
    return { errno };
  }

  #typeOf(folder: number, name: string): EntryType | undefined {
    const found = this.#libc.raw(
      CALLS.statx,
      folder,
      this.#put(name),
      AT_SYMLINK_NOFOLLOW,
      STATX_TYPE,
      this.#at.result,
    );
    return found < 0 ? undefined : (TYPES.get(this.#result.readUInt16LE(STATX_MODE_OFFSET) & files.S_IFMT) ?? "other");
  }

  #isReadOnly(folder: number, name: string): boolean {
    const refused = this.#libc.raw(CALLS.faccessat, folder, this.#put(name), files.W_OK) < 0;
    return refused && this.#libc.errno() === constants.errno.EROFS;
  }

  #linkText(path: string): string {
    const length = this.#libc.raw(CALLS.readlinkat, AT_FDCWD, this.#put(path), this.#at.result, PATH_MAX);
    if (length < 0) throw new Unreadable();
    return this.#result.toString("latin1", 0, length);
  }

  #put(name: string): number {
    this.#name[this.#name.write(name, "latin1")] = 0;
    return this.#at.name;
  }

  #read(pid: number, address: bigint, length: number): number {
    this.#ranges[2] = address;
    this.#ranges[1] = this.#ranges[3] = BigInt(length);
    const count = this.#libc.raw(CALLS.process_vm_readv, pid, this.#at.ranges, 1, this.#at.ranges + 16, 1, 0);
    if (count >= 0) return count;
    // A bad address fails the call too, and a process that has gone makes none.
    if ([constants.errno.EFAULT, constants.errno.ESRCH].includes(this.#libc.errno())) return 0;
    throw new Unreadable();
  }
}

/** No mask is mounted there. */
function amongPackages(path: string, type: EntryType | undefined): Entry {
  return { path, type, readOnly: false, folderReadOnly: false };
}

/** A name, for this process, of what an absolute path means to that one. */
function seenBy(pid: number, path: string): string {
  const own = OWN.exec(path);
  if (own) return `/proc/${pid}${path.slice(own[0].length)}`;
  return `/proc/${pid}/root${path === "/" ? "/." : path}`;
}
