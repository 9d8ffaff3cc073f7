import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { statsOf } from "../disk-state.ts";
import { pathsIn } from "../store.ts";
import { copyRepository, type GitEntry } from "./change.ts";
import { linkOrCopy } from "./folder-copy.ts";
import { commitOf, type GitState, idsIn, isHead, STASH, textOf, workTreeOf } from "./state.ts";

/** The folders that git expects to find, even when empty. */
const STANDING = /^(?:logs\/)?refs(?:\/heads|\/tags)?$/;

/** Changes the files of a git folder the way git does, each under its lock file. It follows no link. */
export class RepositoryWriter {
  readonly #folder: string;
  /** Root must not take over another user's repository. */
  readonly #owner: fs.Stats | undefined;

  constructor(folder: string) {
    this.#folder = folder;
    this.#owner = process.getuid?.() === 0 ? (statsOf(folder) ?? statsOf(dirname(folder))) : undefined;
  }

  /** Makes the whole git folder from a copy. */
  create(copy: string): void {
    fs.rmSync(this.#folder, { recursive: true, force: true });
    copyRepository(copy, this.#folder, (path) => this.#own(path));
  }

  /** Git finds a pack by its index, so that comes last. */
  addPacks(folder: string): void {
    for (const file of pathsIn(folder).sort((a, b) => Number(a.endsWith(".idx")) - Number(b.endsWith(".idx")))) {
      const target = this.#place(`objects/pack/${basename(file)}`);
      if (statsOf(target)) continue;
      linkOrCopy(file, target);
      this.#own(target);
    }
  }

  /** Takes each entry from its `before` to its `after`. `from` and `to` are the whole states. */
  change(steps: readonly GitEntry[], from: GitState, to: GitState): void {
    // Deletions come first, since the branch "a" and the branch "a/b" cannot both exist.
    const deleted = steps.filter(({ after }) => after === undefined).map(({ name }) => name);
    this.#unpack(new Set(deleted));
    for (const name of deleted) for (const each of [name, `logs/${name}`]) this.#remove(each);
    for (const head of deleted.filter((name) => isHead(name) && name !== "HEAD")) {
      fs.rmSync(this.#place(workTreeOf(head).slice(0, -1)), { recursive: true, force: true });
    }
    for (const { name, after, log } of steps) {
      if (after === undefined) continue;
      if (name === STASH) this.#writeStash(after);
      else this.write(name, Buffer.from(after, "latin1"));
      if (log && name !== STASH) this.write(`logs/${name}`, Buffer.from(log, "latin1"));
    }
    const branches = steps.map(({ name }) => name).filter((name) => name.startsWith("refs/heads/"));
    for (const name of [...branches, ...[...to.keys()].filter(isHead)])
      this.#log(name, commitOf(from, name), commitOf(to, name));
  }

  /** With no bytes, removes the file. */
  write(name: string, bytes: Buffer | undefined): void {
    if (!bytes) {
      this.#remove(name);
      return;
    }
    const path = this.#place(name);
    const lock = `${path}.lock`;
    const file = fs.openSync(lock, "wx");
    try {
      fs.writeFileSync(file, bytes);
      fs.fsyncSync(file);
      this.#own(lock);
      if (statsOf(path)?.isDirectory()) fs.rmdirSync(path);
      fs.renameSync(lock, path);
    } catch (error) {
      fs.rmSync(lock, { force: true });
      throw error;
    } finally {
      fs.closeSync(file);
    }
  }

  #writeStash(entries: string): void {
    const lines = entries.match(/.+\n/g) ?? [];
    const ids = lines.map((line) => idsIn(line)[0] ?? "");
    const log = lines.map((line, at) => `${ids[at - 1] ?? "0".repeat(ids[0]?.length ?? 0)} ${line}`);
    this.write(`logs/${STASH}`, Buffer.from(log.join(""), "latin1"));
    this.write(STASH, Buffer.from(`${ids.at(-1)}\n`));
  }

  /** So that `git reflog` shows the commit that was left. */
  #log(name: string, from: string | undefined, to: string | undefined): void {
    const log = isHead(name) ? `${workTreeOf(name)}logs/HEAD` : `logs/${name}`;
    const old = textOf(join(this.#folder, log));
    if (old === undefined || !from || !to || from === to) return;
    const line = `${from} ${to} cst-ptc <> ${Math.floor(Date.now() / 1000)} +0000\tcst-ptc: undo or redo\n`;
    this.write(log, Buffer.from(old + line, "latin1"));
  }

  #unpack(names: ReadonlySet<string>): void {
    const packed = textOf(join(this.#folder, "packed-refs"));
    // A line that starts with ^ belongs to the tag above it.
    const rest = packed?.replace(/^[0-9a-f]+ (.+)\n(?:\^.+\n)?/gm, (line, name: string) =>
      names.has(Buffer.from(name, "latin1").toString()) ? "" : line,
    );
    if (rest !== undefined && rest !== packed) this.write("packed-refs", Buffer.from(rest, "latin1"));
  }

  #remove(name: string): void {
    if (!statsOf(join(this.#folder, name))?.isFile()) return;
    fs.unlinkSync(this.#place(name));
    try {
      for (let above = dirname(name); above !== "." && !STANDING.test(above); above = dirname(above)) {
        fs.rmdirSync(join(this.#folder, above));
      }
    } catch (error) {
      if (!["ENOTEMPTY", "EEXIST"].includes(codeOf(error))) throw error;
    }
  }

  /** The path of a name, with the folders above it made. */
  #place(name: string): string {
    let folder = this.#folder;
    for (const part of name.split("/").slice(0, -1)) {
      folder = join(folder, part);
      const stats = statsOf(folder);
      if (stats && !stats.isDirectory()) throw new Error(`${folder} is in the way of ${name}. Move it, and try again.`);
      if (stats) continue;
      fs.mkdirSync(folder);
      this.#own(folder);
    }
    return join(this.#folder, name);
  }

  #own(path: string): void {
    if (this.#owner && this.#owner.uid !== 0) fs.lchownSync(path, this.#owner.uid, this.#owner.gid);
  }
}
