// Linux's inotify, read on demand: which names have come or gone in the watched folders. `fs.watch` would tell of a
// change only some time after it, and a command must not start on an old answer.
import { readSync, statfsSync } from "node:fs";
import { releaseInotifyAtExit } from "./inotify-release.ts";
import { CALLS, Libc } from "./libc.ts";
import { textOf } from "./paths.ts";

const NONBLOCK_CLOEXEC = 0o4000 | 0o2000000;
/** Moved from, moved to, created and deleted; only a folder, and not through a link. */
const NAMES_CHANGE = 0x3c0 | 0x1000000 | 0x2000000;
const [OVERFLOW, WATCH_GONE] = [0x4000, 0x8000];
const HEADER_BYTES = 16;
const MOST_REMEMBERED = 50_000;
/** ext4, XFS, Btrfs, tmpfs, overlay, F2FS, ZFS and bcachefs. On a shared disk, others' changes cause no event. */
const LOCAL_DISKS = [0xef53, 0x58465342, 0x9123683e, 0x1021994, 0x794c7630, 0xf2f52010, 0x2fc12fc1, 0xca451a4e];

export class FolderEvents {
  readonly #libc = new Libc();
  readonly #fd = this.#libc.call("inotify_init1", NONBLOCK_CLOEXEC);
  /** The limit is per user, and editors need their share. */
  readonly #mostWatches = Number(textOf("/proc/sys/fs/inotify/max_user_watches")) / 2;
  readonly #folders = new Map<number, string>();
  readonly #localDevices = new Map<number, boolean>();
  readonly #buffer = Buffer.alloc(64 * 1024);
  readonly #bufferAddress = this.#libc.address(this.#buffer);
  #changed: string[] = [];
  /** How many changes came before those in `#changed`. */
  #forgotten = 0;

  constructor() {
    releaseInotifyAtExit(this.#fd);
  }

  /** False when its changes will not be heard. */
  watch(folder: string, device: number): boolean {
    if (!this.#localDevices.has(device)) this.#localDevices.set(device, isLocal(folder));
    if (!this.#localDevices.get(device) || this.#folders.size >= this.#mostWatches) return false;
    this.#buffer.write(`${folder}\0`);
    const id = this.#libc.raw(CALLS.inotify_add_watch, this.#fd, this.#bufferAddress, NAMES_CHANGE);
    if (id >= 0) this.#folders.set(id, folder);
    return id >= 0;
  }

  /** The present moment. */
  mark(): number {
    for (let length = this.#read(); length > 0; length = this.#read()) this.#note(this.#buffer.subarray(0, length));
    return this.#forgotten + this.#changed.length;
  }

  /** Up to the latest mark. Undefined when some were lost. */
  since(mark: number): string[] | undefined {
    return mark < this.#forgotten ? undefined : this.#changed.slice(mark - this.#forgotten);
  }

  #read(): number {
    try {
      return readSync(this.#fd, this.#buffer);
    } catch {
      // Nothing is waiting.
      return 0;
    }
  }

  #note(events: Buffer): void {
    for (let at = 0; at < events.length; at += HEADER_BYTES + events.readUInt32LE(at + 12)) {
      const [id, kind, start] = [events.readInt32LE(at), events.readUInt32LE(at + 4), at + HEADER_BYTES];
      if (kind & OVERFLOW || this.#changed.length >= MOST_REMEMBERED) {
        this.#forgotten += this.#changed.length + 1;
        this.#changed = [];
      }
      const folder = this.#folders.get(id);
      if (folder === undefined) continue;
      if (kind & WATCH_GONE) this.#folders.delete(id);
      const named = events.readUInt32LE(at + 12) > 0;
      this.#changed.push(named ? `${folder}/${events.toString("utf8", start, events.indexOf(0, start))}` : folder);
    }
  }
}

function isLocal(folder: string): boolean {
  try {
    return LOCAL_DISKS.includes(statfsSync(folder).type >>> 0);
  } catch {
    return false;
  }
}

let shared: { events: FolderEvents | undefined } | undefined;

/** One for the whole process, since a user may have few. Undefined where there is no inotify, or none is left. */
export function folderEvents(): FolderEvents | undefined {
  try {
    shared ??= { events: process.platform === "linux" ? new FolderEvents() : undefined };
  } catch {
    shared = { events: undefined };
  }
  return shared.events;
}
