// Shows which hidden `.env` files a command tries to load. Loaders pass in silence over what is not a plain file, so
// each is covered with a blank one, and inotify reports when that is opened.
import { readSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { releaseInotify } from "./inotify-release.ts";
import { Libc } from "./libc.ts";
import { type Stamp, stampText } from "./placeholders.ts";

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
  readonly #names = new Set<string>();

  constructor(store: string) {
    this.store = store;
  }

  /**
   * The cover's name in the store. It is empty, or else blank lines that match a tracked file's `stamp`. Undefined when
   * the system has no watch to spare: a blank file would then mislead.
   */
  coverFor(path: string, stamp?: Stamp): string | undefined {
    const name = `blank-${Bun.hash(path).toString(36)}-${stamp ? stampText(stamp) : ""}`;
    if (this.#names.has(name)) return name;
    const cover = join(this.store, name);
    writeFileSync(cover, "\n".repeat(stamp?.size ?? 0), { mode: 0o600 | ((stamp?.mode ?? 0) & 0o100) });
    if (stamp) utimesSync(cover, stamp.seconds, stamp.seconds);
    const watch = this.#libc.attempt("inotify_add_watch", this.#fd, cover, IN_OPEN);
    if (watch < 0) return undefined;
    this.#watched.set(watch, path);
    this.#names.add(name);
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
    if (this.#fd >= 0) releaseInotify(this.#fd);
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
