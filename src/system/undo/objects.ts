import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { apart, bareEnvironment, findProgram } from "#system/process/platform.ts";
import type { State } from "./change.ts";
import { identityStamp, onDisk, sizeAndTime, statsOf } from "./disk-state.ts";
import {
  capOf,
  countStored,
  flushFile,
  type HistoryPlace,
  historyPath,
  makePrivateFolder,
  modifiedAt,
  ownedName,
  pathsIn,
} from "./store.ts";

/** Larger contents are stored as plain files, so that they are restored without being held in memory. */
const PLAIN_FROM_BYTES = 8 * 1024 * 1024;
const HOLE_BYTES = 1024 * 1024;
const BATCH_BYTES = 16 * 1024 * 1024;

/** Never one found through a relative PATH entry, which would be the workspace's own. */
export function findGit(env: HistoryPlace["env"]): string | undefined {
  return findProgram("git", env);
}

export function blobId(bytes: Buffer): string {
  return new Bun.CryptoHasher("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/**
 * File contents, in a private git object store. Git is handed bytes and never a work tree, so no filter or attribute
 * can apply. Single objects are written and read without git; packs need it.
 */
export class Objects {
  readonly git: string | undefined;
  readonly #place: HistoryPlace;
  readonly #folder: string;
  readonly #indexes = new Map<string, { stamp: string; tracked: Set<string> }>();
  #uncounted = 0;

  constructor(place: HistoryPlace) {
    this.git = findGit(place.env);
    this.#place = place;
    this.#folder = historyPath(place, "git");
  }

  /** The size of the largest file of which a copy is kept. */
  get largest(): number {
    return capOf(this.#place) / 2;
  }

  readonly keep = (bytes: Buffer): string => {
    const id = blobId(bytes);
    const plain = bytes.length >= PLAIN_FROM_BYTES;
    this.#store(plain ? this.#plainPath(id) : this.#loosePath(id), (draft) => {
      if (plain) return writeSparse(draft, bytes);
      const stored = deflateSync(Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]), { level: 1 });
      fs.writeFileSync(draft, stored, { mode: 0o600 });
      return stored.length;
    });
    return id;
  };

  /** Copies a file that was too large to read, if `state` is one. False when there is no copy of it. */
  keepUnread(path: string, state: State): boolean {
    if (state.kind !== "unkept") return true;
    const { size } = sizeAndTime(state);
    if (!state.copy || size > this.largest) return false;
    try {
      this.#store(this.#plainPath(state.copy), (draft) => {
        fs.copyFileSync(onDisk(path), draft, fs.constants.COPYFILE_FICLONE);
        fs.chmodSync(draft, 0o600);
        return size;
      });
      return true;
    } catch {
      return false;
    }
  }

  #store(path: string, write: (draft: string) => number): void {
    // A power cut can leave an empty file. A new time keeps a sweep from removing the content.
    if (fs.statSync(path, { throwIfNoEntry: false })?.size) {
      fs.utimesSync(path, new Date(), new Date());
      return;
    }
    makePrivateFolder(dirname(path));
    const draft = `${path}-${ownedName()}`;
    try {
      this.#uncounted += write(draft);
      fs.renameSync(draft, path);
    } catch (error) {
      fs.rmSync(draft, { force: true });
      throw error;
    }
  }

  /** Adds what has been stored to the running total by which the cap is kept. */
  count(): void {
    try {
      if (this.#uncounted > 0) countStored(this.#place, this.#uncounted);
    } catch {
      // The hourly pruning measures the history anew.
    }
    this.#uncounted = 0;
  }

  /** Waits until these contents are on the device. Git does that itself for a pack. */
  flush(ids: Iterable<string>): void {
    for (const id of ids) {
      const path = this.pathOf(id);
      if (path) flushFile(path);
    }
  }

  has(id: string): boolean {
    if (this.pathOf(id)) return true;
    if (!this.git || pathsIn(join(this.#folder, "objects", "pack")).length === 0) return false;
    return this.#runNow(["cat-file", "-e", id]).success;
  }

  /** Hands over each content once, as bytes or as the path of a plain copy, with only a few in memory at a time. */
  async each(ids: Iterable<string>, take: (id: string, content: Buffer | string) => void): Promise<void> {
    const packed: string[] = [];
    for (const id of new Set(ids)) {
      const path = this.pathOf(id);
      if (!path) packed.push(id);
      else take(id, path === this.#plainPath(id) ? path : readLoose(path));
    }
    if (packed.length === 0) return;
    const sizes = (await finish(this.#start(["cat-file", "--batch-check=%(objectsize)"]), packed))
      .toString()
      .split("\n");
    let batch: string[] = [];
    let bytes = 0;
    for (const [at, id] of packed.entries()) {
      batch.push(id);
      bytes += Number(sizes[at]);
      if (bytes < BATCH_BYTES && at < packed.length - 1) continue;
      for (const [read, content] of await this.read(batch)) take(read, content);
      batch = [];
      bytes = 0;
    }
  }

  /** Stores many contents as one pack. `fill` awaits `drain` now and then, so that they don't pile up in memory. */
  async keepMany(fill: (keep: (bytes: Buffer) => string, drain: () => Promise<unknown>) => Promise<void>) {
    const child = this.#start(["-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0"]);
    const keep = (bytes: Buffer): string => {
      if (bytes.length >= PLAIN_FROM_BYTES) return this.keep(bytes);
      this.#uncounted += bytes.length;
      child.stdin.write(Buffer.concat([Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]));
      return blobId(bytes);
    };
    try {
      await fill(keep, async () => child.stdin.flush());
    } finally {
      await finish(child);
    }
  }

  async read(ids: Iterable<string>): Promise<Map<string, Buffer>> {
    const contents = new Map<string, Buffer>();
    const packed: string[] = [];
    for (const id of new Set(ids)) {
      const path = this.pathOf(id);
      if (path) contents.set(id, path === this.#plainPath(id) ? fs.readFileSync(path) : readLoose(path));
      else packed.push(id);
    }
    if (packed.length === 0) return contents;
    const output = await finish(this.#start(["cat-file", "--batch"]), packed);
    let at = 0;
    for (const id of packed) {
      const start = output.indexOf("\n", at) + 1;
      const size = Number(output.toString("latin1", at, start).split(" ")[2]);
      if (Number.isNaN(size)) throw new Error(`A saved file is missing from ${this.#folder}, so nothing was changed.`);
      contents.set(id, output.subarray(start, start + size));
      at = start + size + 1;
    }
    return contents;
  }

  /**
   * The files in a repository's index, and the folders that hold them. Git runs in the private store, so that
   * repository's config is not read.
   */
  trackedIn(index: string): ReadonlySet<string> {
    const stats = statsOf(index);
    if (!stats?.isFile() || !this.git) return new Set();
    const known = this.#indexes.get(index);
    if (known?.stamp === identityStamp(stats)) return known.tracked;
    const tracked = new Set<string>();
    for (const name of this.#runNow(["ls-files", "-z"], { GIT_INDEX_FILE: index }).stdout.toString().split("\0")) {
      for (let path = name; path !== "." && !tracked.has(path); path = dirname(path)) tracked.add(path);
    }
    this.#indexes.set(index, { stamp: identityStamp(stats), tracked });
    return tracked;
  }

  /**
   * Removes the single contents that are not `wanted`, unless they were stored after `cutoff` and so may be about to be
   * recorded. Gives the bytes that only the cutoff spared.
   */
  sweepSingles(wanted: ReadonlySet<string>, cutoff: number): number {
    const fans = pathsIn(join(this.#folder, "objects")).filter((path) => basename(path).length === 2);
    const loose = fans.flatMap(pathsIn).map((path) => [basename(dirname(path)) + basename(path), path] as const);
    const plain = pathsIn(join(this.#folder, "plain")).map((path) => [basename(path), path] as const);
    let spared = 0;
    for (const [id, path] of [...loose, ...plain]) {
      if (wanted.has(id)) continue;
      if (modifiedAt(path) < cutoff) fs.rmSync(path, { force: true });
      else spared += statsOf(path)?.size ?? 0;
    }
    return spared;
  }

  get packBytes(): number {
    return pathsIn(join(this.#folder, "objects", "pack")).reduce((sum, path) => sum + (statsOf(path)?.size ?? 0), 0);
  }

  /** Packs anew without what is not `wanted`. No scan may be running. */
  async sweepPacks(wanted: ReadonlySet<string>): Promise<void> {
    const packs = join(this.#folder, "objects", "pack");
    const old = pathsIn(packs);
    if (!this.git || old.length === 0) return;
    const listing = await finish(this.#start(["cat-file", "--batch-all-objects", "--batch-check=%(objectname)"]));
    const stored = listing.toString().split("\n").filter(Boolean);
    const packed = stored.filter((id) => !fs.existsSync(this.#loosePath(id)));
    const kept = packed.filter((id) => wanted.has(id));
    if (kept.length === packed.length) return;
    const name = await finish(this.#start(["pack-objects", "-q", "--window=0", join(packs, "pack")]), kept);
    for (const path of old) if (!path.includes(name.toString().trim())) fs.rmSync(path, { force: true });
  }

  #loosePath(id: string): string {
    return join(this.#folder, "objects", id.slice(0, 2), id.slice(2));
  }

  #plainPath(id: string): string {
    return join(this.#folder, "plain", id);
  }

  /** Undefined for content that is in a pack, or not stored. */
  pathOf(id: string): string | undefined {
    return [this.#loosePath(id), this.#plainPath(id)].find((path) => fs.existsSync(path));
  }

  #start(args: string[]): Bun.Subprocess<"pipe", "pipe", "pipe"> {
    const { argv, ...options } = this.#launch(args);
    // In its own process group, since the Ctrl-C that stops a command must not stop the record of what it did.
    return Bun.spawn(argv, { ...options, stdin: "pipe", stderr: "pipe", ...apart() });
  }

  #runNow(args: string[], variables?: Record<string, string>): Bun.SyncSubprocess<"pipe", "pipe"> {
    const { argv, ...options } = this.#launch(args, variables);
    return Bun.spawnSync(argv, options);
  }

  #launch(args: string[], variables: Record<string, string> = {}) {
    if (!this.git) throw new Error("Reading these snapshots needs git. Install it, or put it on the PATH.");
    if (!fs.existsSync(join(this.#folder, "HEAD"))) {
      for (const name of ["objects", "refs"]) makePrivateFolder(join(this.#folder, name));
      fs.writeFileSync(join(this.#folder, "HEAD"), "ref: refs/heads/unused\n", { mode: 0o600 });
    }
    const env = {
      ...bareEnvironment(),
      GIT_DIR: this.#folder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      ...variables,
    };
    return { argv: [this.git, "-c", "core.sharedRepository=0600", ...args], cwd: this.#folder, env };
  }
}

/** Leaves holes for runs of zeros, which fill most of a disk image or a preallocated file. Gives the bytes written. */
function writeSparse(path: string, bytes: Buffer): number {
  const zeros = Buffer.alloc(HOLE_BYTES);
  const file = fs.openSync(path, "w", 0o600);
  try {
    let written = 0;
    for (let at = 0; at < bytes.length; ) {
      const part = bytes.subarray(at, at + HOLE_BYTES);
      const count = part.equals(zeros) ? 0 : fs.writeSync(file, part, 0, part.length, at);
      written += count;
      at += count || part.length;
    }
    fs.ftruncateSync(file, bytes.length);
    return written;
  } finally {
    fs.closeSync(file);
  }
}

function readLoose(path: string): Buffer {
  const object = inflateSync(fs.readFileSync(path));
  return object.subarray(object.indexOf(0) + 1);
}

async function finish(child: Bun.Subprocess<"pipe", "pipe", "pipe">, lines: string[] = []): Promise<Buffer> {
  const ended = Promise.all([
    new Response(child.stdout).arrayBuffer(),
    new Response(child.stderr).text(),
    child.exited,
  ]);
  child.stdin.write(lines.map((line) => `${line}\n`).join(""));
  await child.stdin.end();
  const [output, complaint, code] = await ended;
  if (code !== 0) throw new Error(`git failed: ${complaint.trim().split("\n")[0] || `exit ${code}`}`);
  return Buffer.from(output);
}
