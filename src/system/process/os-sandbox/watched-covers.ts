// Shows which hidden `.env` files a command tries to load. Loaders pass in silence over what is not a plain file, so
// each is covered with an empty one, and inotify reports when that is opened.
import { closeSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Libc } from "./libc.ts";

const NONBLOCK_AND_CLOEXEC = 0o2004000;
const IN_OPEN = 0x20;
/** Of struct inotify_event, which has no name after it when a file itself is watched. */
const EVENT_BYTES = 16;

export class WatchedCovers {
  readonly store: string;
  readonly #libc = new Libc();
  readonly #fd = this.#libc.attempt("inotify_init1", NONBLOCK_AND_CLOEXEC);
  /** The hidden path, by the number of its watch. */
  readonly #watched = new Map<number, string>();

  constructor(store: string) {
    this.store = store;
  }

  /** The cover's name in the store. Undefined when the system has no watch to spare: an empty file would then mislead. */
  coverFor(path: string): string | undefined {
    const name = `empty-${Bun.hash(path).toString(36)}`;
    if ([...this.#watched.values()].includes(path)) return name;
    const cover = join(this.store, name);
    writeFileSync(cover, "");
    const watch = this.#libc.attempt("inotify_add_watch", this.#fd, cover, IN_OPEN);
    if (watch < 0) return undefined;
    this.#watched.set(watch, path);
    return name;
  }

  /** The hidden paths that were opened since this was last asked. */
  takeOpened(): string[] {
    const opened = new Set<string>();
    const events = Buffer.alloc(256 * EVENT_BYTES);
    for (let length = this.#read(events); length > 0; length = this.#read(events)) {
      for (let at = 0; at < length; at += EVENT_BYTES) {
        const path = this.#watched.get(events.readInt32LE(at));
        if (path && events.readUInt32LE(at + 4) & IN_OPEN) opened.add(path);
      }
    }
    return [...opened];
  }

  close(): void {
    if (this.#fd >= 0) closeSync(this.#fd);
  }

  #read(into: Buffer): number {
    try {
      return readSync(this.#fd, into);
    } catch {
      // Nothing is waiting.
      return 0;
    }
  }
}
