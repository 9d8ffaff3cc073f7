import { basename, dirname, join } from "node:path";
import type { Entry, EntryKind, FileSystem } from "./file-system.ts";

/** What the overlay holds at a path. `origin` is the file underneath that it began as, and has the content until written. */
export interface OverlayEntry {
  entry: Entry;
  bytes?: Uint8Array;
  origin?: string;
}

const NEW_FILE_MODE = 0o644;

/** Changes kept in memory, over a file system that is only read. */
export class Overlay implements FileSystem {
  readonly #under: FileSystem;
  readonly #log: [path: string, held: OverlayEntry | undefined][] = [];
  #held = new Map<string, OverlayEntry | undefined>();

  constructor(under: FileSystem) {
    this.#under = under;
  }

  /** By real path. Undefined stands for what has been removed. */
  get held(): ReadonlyMap<string, OverlayEntry | undefined> {
    return this.#held;
  }

  mark(): number {
    return this.#log.length;
  }

  rewind(mark: number): void {
    this.#log.length = mark;
    this.#held = new Map(this.#log);
  }

  async entry(path: string): Promise<Entry | undefined> {
    const place = await this.#place(path);
    return this.#hides(place) ? this.#held.get(place)?.entry : this.#under.entry(place);
  }

  async realPath(path: string): Promise<string> {
    if (this.#held.size === 0 || dirname(path) === path) return this.#under.realPath(path);
    const place = await this.#place(path);
    if (!this.#hides(place)) return this.#under.realPath(place);
    if (this.#held.get(place)?.entry.kind === "link") {
      throw new Error(`${path} is a link that has not been written yet. Name the file itself.`);
    }
    return place;
  }

  async list(folder: string): Promise<{ name: string; kind: EntryKind }[]> {
    const under = this.#hides(folder) ? [] : await this.#under.list(folder);
    const entries = under.filter(({ name }) => !this.#held.has(join(folder, name)));
    for (const [path, held] of this.#held) {
      if (held && dirname(path) === folder) entries.push({ name: basename(path), kind: held.entry.kind });
    }
    return entries;
  }

  async read(path: string): Promise<Uint8Array> {
    const held = await this.#find(path);
    if (held?.bytes) return held.bytes;
    if (held?.origin) return this.#under.read(held.origin);
    throw held ? new Error(`${path} is a folder, not a file.`) : systemError("ENOENT");
  }

  async write(path: string, bytes: Uint8Array, mode?: number): Promise<void> {
    const old = await this.#find(path);
    const entry: Entry = { kind: "file", size: bytes.length, mode: mode ?? old?.entry.mode ?? NEW_FILE_MODE };
    this.#set(path, { entry, bytes, origin: old?.origin });
  }

  async rename(from: string, to: string): Promise<void> {
    const held = await this.#find(from);
    if (!held) throw systemError("ENOENT");
    this.#set(from, undefined);
    this.#set(to, held);
  }

  /** Its bytes are its target, so that a review shows where it leads. */
  async makeLink(path: string, target: string): Promise<void> {
    const bytes = new TextEncoder().encode(target);
    this.#set(path, { entry: { kind: "link", size: bytes.length, mode: NEW_FILE_MODE }, bytes });
  }

  async readLink(path: string): Promise<string> {
    const held = await this.#find(path);
    return held?.bytes
      ? new TextDecoder().decode(held.bytes)
      : ((await this.#under.readLink?.(held?.origin ?? path)) ?? "");
  }

  async remove(path: string): Promise<void> {
    this.#set(path, undefined);
  }

  async makeFolder(path: string): Promise<void> {
    this.#set(path, { entry: { kind: "dir", size: 0, mode: 0o755 } });
  }

  async removeFolder(path: string): Promise<void> {
    this.#set(path, undefined);
  }

  #set(path: string, held: OverlayEntry | undefined): void {
    this.#log.push([path, held]);
    this.#held.set(path, held);
  }

  async #find(place: string): Promise<OverlayEntry | undefined> {
    if (this.#hides(place)) return this.#held.get(place);
    const entry = await this.#under.entry(place);
    return entry && { entry, origin: place };
  }

  /** Where a name really is, without following a link of that name. */
  async #place(path: string): Promise<string> {
    const folder = await this.realPath(dirname(path));
    if (this.#held.get(folder)?.entry.kind === "file") throw systemError("ENOTDIR");
    return join(folder, basename(path));
  }

  /** Whether what lies underneath no longer counts here. */
  #hides(place: string): boolean {
    return this.#held.has(place) || (dirname(place) !== place && this.#hides(dirname(place)));
  }
}

function systemError(code: string): Error {
  return Object.assign(new Error(code), { code });
}
