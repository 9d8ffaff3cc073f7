// Reads a notification from the kernel, and works out what the paused call is about to do.
import { constants as files } from "node:fs";
import { SocketAddress } from "node:net";
import { constants } from "node:os";
import { pathFromBytes } from "#system/files/path-bytes.ts";
import type { Write } from "../writes.ts";
import { ARCHITECTURES, callsIn, type PathArguments, type WatchedCall, WITHOUT_X32, WRITING_FLAGS } from "./calls.ts";
import { AT_FDCWD, type CommandView, type Entry, type Failure } from "./command-view.ts";

/** Offsets in struct seccomp_notif. */
const [PID, NUMBER, ARCHITECTURE, ARGUMENTS] = [8, 16, 20, 32];
const [AT_SYMLINK_NOFOLLOW, AT_SYMLINK_FOLLOW, AT_EMPTY_PATH] = [0x100, 0x400, 0x1000];
const [RENAME_NOREPLACE, RENAME_EXCHANGE] = [1, 2];
const [O_PATH, O_TMPFILE] = [0x200000, 0x400000];
const [AF_UNIX, AF_INET, AF_INET6] = [1, 2, 10];
/** Without the tag that arm64 allows in an address's top byte. */
const ADDRESS_BITS = 56;

const TABLES = new Map(ARCHITECTURES.map(({ id, column }) => [id, callsIn(column)]));

export interface Change {
  /** The entries that it changes. */
  paths: string[];
  /** Absent for a change that undo does not keep, such as of a device or of times. */
  write?: Write;
  /** The one that a read-only mount or a mask keeps it from changing. */
  mountRefuses?: string;
}

/** Undefined for a call that changes nothing, such as `mkdir` of a folder that exists. */
export type Intent = Change | { read: string } | { connect: string } | { listen: true } | Failure | undefined;

export class PausedCall {
  readonly #view: CommandView;
  readonly #notification: Buffer;
  readonly #pid: number;

  constructor(view: CommandView, notification: Buffer) {
    this.#view = view;
    this.#notification = notification;
    this.#pid = notification.readUInt32LE(PID);
  }

  /** `reads` asks to hear of files that are opened for reading. */
  intent(reads: boolean): Intent {
    const table = TABLES.get(this.#notification.readUInt32LE(ARCHITECTURE));
    const call = table?.get(this.#notification.readInt32LE(NUMBER) & WITHOUT_X32);
    if (!call) return undefined;
    if (call.does === "socket") return this.#socket(call);
    const flags = call.flags === undefined ? 0 : this.#integer(call.flags);
    if (call.does === "open") return this.#open(call, flags, reads);
    if (call.from) return this.#move(call, call.from, flags);
    if (call.does === "delete") return this.#delete(call);
    const entry = this.#find(call.path, call.follows === true && !(flags & AT_SYMLINK_NOFOLLOW), flags);
    if (!entry || "errno" in entry) return entry;
    if (call.does === "create") this.#view.forgetFolders();
    if (call.does === "create" || call.does === "mkdir") return entry.type ? undefined : change(entry, call.does);
    if (!entry.type) return undefined;
    if (call.does === "truncate") return change(entry, "overwrite");
    return change(entry, call.does === "attributes" ? call.does : undefined);
  }

  #open(call: WatchedCall, given: number, reads: boolean): Intent {
    let flags = call.name === "creat" ? files.O_WRONLY | files.O_CREAT | files.O_TRUNC : given;
    if (call.name === "openat2") {
      const how = this.#view.memory(this.#pid, this.#address(2), 4);
      if (how.length < 4) return { errno: constants.errno.EFAULT };
      flags = how.readInt32LE();
    }
    if (!(reads || flags & WRITING_FLAGS) || flags & O_PATH) return undefined;
    const onlyNew = flags & files.O_CREAT && flags & files.O_EXCL;
    const entry = this.#find(call.path, !onlyNew && !(flags & files.O_NOFOLLOW), 0);
    if (!entry || "errno" in entry) return entry;
    if (flags & O_TMPFILE) return change(entry, undefined);
    if (!entry.type) return flags & files.O_CREAT ? change(entry, "create") : undefined;
    if (onlyNew || entry.type === "folder") return undefined;
    if (!(flags & WRITING_FLAGS & ~files.O_CREAT)) return { read: decoded(entry.path) };
    return change(entry, entry.type === "file" ? "overwrite" : undefined);
  }

  #delete({ path: { folder, name = 0 } }: WatchedCall): Intent {
    const text = this.#view.text(this.#pid, this.#address(name));
    if (typeof text !== "string") return text;
    if (!text) return { errno: constants.errno.ENOENT };
    const entry = this.#view.findDeleted(this.#pid, folder === undefined ? AT_FDCWD : this.#integer(folder), text);
    if (!entry || "errno" in entry) return entry;
    return entry.type && change(entry, "delete");
  }

  #move(call: WatchedCall, source: PathArguments, flags: number): Intent {
    const linking = call.does === "link";
    const from = this.#find(source, linking && (flags & AT_SYMLINK_FOLLOW) !== 0, linking ? flags : 0);
    const to = this.#find(call.path, false, 0);
    if (from && "errno" in from) return from;
    if (!to || "errno" in to) return to;
    if (to.type && (linking || flags & RENAME_NOREPLACE)) return undefined;
    // A file that was made with no name gets its first.
    if (!from) return change(to, "create");
    if (!from.type || from.path === to.path) return undefined;
    if (from.type !== "file") this.#view.forgetFolders();
    const kind = linking ? "link" : flags & RENAME_EXCHANGE ? "exchange" : "rename";
    const write = { kind, from: decoded(from.path), path: decoded(to.path) } as const;
    const fixed = (linking ? [to] : [to, from]).find((entry) => entry.readOnly || entry.folderReadOnly);
    return { paths: [write.path, write.from], write, mountRefuses: fixed && decoded(fixed.path) };
  }

  #socket({ name }: WatchedCall): Intent {
    if (name === "listen") return { listen: true };
    const address = this.#view.memory(this.#pid, this.#address(1), Math.max(0, this.#integer(2)));
    if (address.length < 3) return undefined;
    if (address.readUInt16LE() !== AF_UNIX) return name === "connect" ? internetTarget(address) : undefined;
    const [path = "", abstract = ""] = address.toString("latin1", 2).split("\0");
    if (name === "connect") return { connect: decoded(path || `@${abstract}`) };
    const entry = path ? this.#view.find(this.#pid, AT_FDCWD, path, false) : undefined;
    if (!entry || "errno" in entry) return entry;
    return entry.type ? undefined : change(entry, "create");
  }

  #find({ folder, name }: PathArguments, follow: boolean, flags: number): Entry | Failure | undefined {
    const descriptor = folder === undefined ? AT_FDCWD : this.#integer(folder);
    const address = name === undefined ? 0n : this.#address(name);
    const text = address === 0n ? "" : this.#view.text(this.#pid, address);
    if (typeof text !== "string") return text;
    if (text) return this.#view.find(this.#pid, descriptor, text, follow);
    if (address !== 0n && !(flags & AT_EMPTY_PATH)) return { errno: constants.errno.ENOENT };
    return this.#view.find(this.#pid, descriptor, descriptor === AT_FDCWD ? "." : `/proc/self/fd/${descriptor}`, true);
  }

  #integer(index: number): number {
    return this.#notification.readInt32LE(ARGUMENTS + 8 * index);
  }

  #address(index: number): bigint {
    const wide = this.#notification.readUInt32LE(ARCHITECTURE) === ARCHITECTURES[0]?.id;
    return BigInt.asUintN(wide ? ADDRESS_BITS : 32, this.#notification.readBigUInt64LE(ARGUMENTS + 8 * index));
  }
}

function change(entry: Entry, kind: Exclude<Write, { from: string }>["kind"] | undefined): Change {
  const path = decoded(entry.path);
  // Bubblewrap hides a file by mounting /dev/null on it.
  const masked = entry.type === "device" && !path.startsWith("/dev/");
  const fixed = entry.readOnly || masked || (kind === "delete" && entry.folderReadOnly);
  return { paths: [path], write: kind && { kind, path }, mountRefuses: fixed ? path : undefined };
}

function internetTarget(address: Buffer): { connect: string } | undefined {
  const family = address.readUInt16LE();
  if (family === AF_INET && address.length >= 8) {
    return { connect: `${address.subarray(4, 8).join(".")}:${address.readUInt16BE(2)}` };
  }
  if (family !== AF_INET6 || address.length < 24) return undefined;
  const full = address.toString("hex", 8, 24).replace(/.{4}(?!$)/g, "$&:");
  return { connect: `[${new SocketAddress({ address: full, family: "ipv6" }).address}]:${address.readUInt16BE(2)}` };
}

function decoded(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? pathFromBytes(Buffer.from(bytes, "latin1")) : bytes;
}
