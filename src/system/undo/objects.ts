import { createHash } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { apart, bareEnvironment, findProgram } from "#system/process/platform.ts";
import { type HistoryPlace, historyPath, makePrivateFolder, modifiedAt, ownedName, pathsIn } from "./store.ts";

/** Never one found through a relative PATH entry, which would be the workspace's own. */
export function findGit(env: HistoryPlace["env"]): string | undefined {
  return findProgram("git", env);
}

export function blobId(bytes: Buffer): string {
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/**
 * File contents, in a private git object store. Git is handed bytes and never a work tree, so no filter or attribute
 * can apply. Single objects are written and read without git; packs need it.
 */
export class Objects {
  readonly git: string | undefined;
  readonly #folder: string;

  constructor(place: HistoryPlace) {
    this.git = findGit(place.env);
    this.#folder = historyPath(place, "git");
  }

  readonly keep = (bytes: Buffer): string => {
    const id = blobId(bytes);
    const path = this.#loosePath(id);
    makePrivateFolder(dirname(path));
    const draft = `${path}-${ownedName()}`;
    const object = Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]);
    fs.writeFileSync(draft, deflateSync(object, { level: 1 }), { mode: 0o600 });
    fs.renameSync(draft, path);
    return id;
  };

  /** Stores many contents as one pack. `fill` awaits `drain` now and then, so that they don't pile up in memory. */
  async keepMany(fill: (keep: (bytes: Buffer) => string, drain: () => Promise<unknown>) => Promise<void>) {
    const child = this.#start(["-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0"]);
    const keep = (bytes: Buffer) => {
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
      if (fs.existsSync(this.#loosePath(id))) {
        const object = inflateSync(fs.readFileSync(this.#loosePath(id)));
        contents.set(id, object.subarray(object.indexOf(0) + 1));
      } else packed.push(id);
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

  /** The names in a repository's index. Git runs in the private store, so that repository's config is not read. */
  async namesInIndex(index: string): Promise<string[]> {
    const output = await finish(this.#start(["ls-files", "-z"], { GIT_INDEX_FILE: index }));
    return output.toString().split("\0");
  }

  /** Removes what is not `wanted`, unless it was stored after `cutoff` and so may be about to be recorded. */
  async sweep(wanted: ReadonlySet<string>, cutoff: number): Promise<void> {
    const fans = pathsIn(join(this.#folder, "objects")).filter((path) => basename(path).length === 2);
    for (const path of fans.flatMap(pathsIn)) {
      const id = basename(dirname(path)) + basename(path);
      if (!wanted.has(id) && modifiedAt(path) < cutoff) fs.rmSync(path, { force: true });
    }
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

  #start(args: string[], variables: Record<string, string> = {}) {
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
    // In its own process group, since the Ctrl-C that stops a command must not stop the record of what it did.
    const options = { cwd: this.#folder, env, stdin: "pipe", stderr: "pipe", ...apart() } as const;
    return Bun.spawn([this.git, "-c", "core.sharedRepository=0600", ...args], options);
  }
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
