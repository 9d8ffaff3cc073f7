import { dirname } from "node:path";
import { absolutePath, within, withSlashes } from "#guards/paths.ts";
import { applyChanges, type FileChange, pathsOf } from "./changes.ts";
import { removeAbandonedDrafts } from "./drafts.ts";
import type { Entry, FileSystem } from "./file-system.ts";
import { explained } from "./file-system.ts";
import type { Journal } from "./journal.ts";
import { MAX_BYTES, MEGABYTE } from "./limits.ts";
import { Overlay } from "./overlay.ts";
import type { Searcher } from "./searcher.ts";
import { PartialReads, SeenFiles } from "./seen-files.ts";
import { Staging } from "./staging.ts";
import { TextFile } from "./text-file.ts";
import { ABSENT, versionOf } from "./version.ts";

/** The files that the tools work on. It controls no access: the guards have judged every path before it gets here. */
export class Workspace {
  /** Absolute, with every link followed. */
  readonly root: string;
  readonly journal: Journal;
  readonly staging: Staging;
  /** Sees the disk, never what is staged. */
  readonly searcher: Searcher;
  /** Where another program of this machine finds a path. It differs only in a private copy. */
  readonly onDisk: (path: string) => string;
  readonly partialReads = new PartialReads();
  /** What searches have matched in very long lines, until a report takes it to show those parts. */
  readonly longLineMatches: string[] = [];
  /** Absent where PDFs cannot be read. */
  readonly pdfText?: (name: string, bytes: Uint8Array, signal: AbortSignal) => Promise<string>;
  readonly seen: SeenFiles;
  readonly #disk: FileSystem;
  readonly #home: string;
  readonly #tidiedFolders = new Set<string>();
  readonly #nameOf = (path: string) => this.name(path);

  constructor(parts: {
    root: string;
    home: string;
    journal: Journal;
    files: FileSystem;
    searcher: Searcher;
    reach?(path: string): string;
    pdfText?: Workspace["pdfText"];
  }) {
    this.onDisk = parts.reach ?? ((path) => path);
    this.root = parts.root;
    this.journal = parts.journal;
    this.searcher = parts.searcher;
    this.pdfText = parts.pdfText;
    this.#disk = parts.files;
    this.#home = parts.home;
    this.seen = new SeenFiles(parts.files, this.#nameOf);
    this.staging = new Staging({
      disk: parts.files,
      nameOf: this.#nameOf,
      check: (changes) => this.seen.requireFresh(changes),
      write: (changes, check) => this.#write(changes, check),
    });
  }

  /** With what is staged. For looking only: every change goes through `apply`. */
  get files(): Pick<FileSystem, "entry" | "realPath" | "list" | "read" | "readLink"> {
    return this.staging.files;
  }

  absolute(path: string): string {
    return absolutePath(path, { cwd: this.root, home: this.#home });
  }

  /** A path as the tools report it: relative to the workspace, or absolute when outside it. */
  name(path: string): string {
    const absolute = this.absolute(path);
    const inside = within(this.root, absolute);
    if (inside === undefined) return withSlashes(absolute);
    // Handed back to a tool, a bare "~" would mean the home folder.
    if (inside === "~" || inside.startsWith("~/")) return `./${inside}`;
    return inside || ".";
  }

  /** Where a path leads with every link followed, and what is there. */
  async follow(path: string): Promise<{ real: string; entry: Entry | undefined }> {
    return this.#looking(path, async (absolute) => {
      const real = await this.files.realPath(absolute);
      return { real, entry: await this.files.entry(real) };
    });
  }

  /** Whether a file or a link has this name. Anything else there is an error. */
  async has(path: string): Promise<boolean> {
    const entry = await this.#looking(path, (absolute) => this.files.entry(absolute));
    if (entry?.kind === "dir") {
      throw new Error(`${this.name(path)} is a folder. Name a file in it, or use a command for a whole folder.`);
    }
    return entry !== undefined;
  }

  /** Undefined when there is no such file. */
  async readBytes(path: string): Promise<Uint8Array | undefined> {
    const { real, entry } = await this.follow(path);
    return entry && this.#read(path, real, entry);
  }

  /** A read that the agent gets to see: from now on, the file may be changed only while it stays as it is. */
  async readForAgent(path: string): Promise<{ real: string; bytes: Uint8Array }> {
    const { real, entry } = await this.follow(path);
    const bytes = entry && (await this.#read(path, real, entry));
    if (!this.staging.holds(real)) this.seen.saw(real, bytes ? versionOf(bytes, entry) : ABSENT);
    if (!bytes) throw this.missing(path);
    return { real, bytes };
  }

  async #read(path: string, real: string, entry: Entry): Promise<Uint8Array> {
    const name = this.name(path);
    if (entry.kind === "dir") throw new Error(`${name} is a folder, not a file. list_dir shows what is in it.`);
    if (entry.kind !== "file") throw new Error(`${name} is a pipe, socket or device, not a regular file.`);
    if (entry.size > MAX_BYTES) throw tooLarge(name);
    return this.#looking(path, () => this.files.read(real));
  }

  async readText(path: string): Promise<TextFile> {
    const bytes = await this.readBytes(path);
    if (!bytes) throw this.missing(path);
    return new TextFile(this.name(path), bytes);
  }

  missing(path: string): Error {
    return new Error(`${this.name(path)} does not exist. Find the right path with glob or list_dir.`);
  }

  /** The one way to change files: all of the changes are made, in order, or none. */
  async apply(changes: readonly FileChange[]): Promise<void> {
    const resolved = changes.map((change) => this.#resolve(change));
    if (this.staging.isOpen) return this.staging.add(resolved);
    // A dry run finds the real paths, which may depend on earlier changes in the list.
    await this.#write(await applyChanges(new Overlay(this.#disk), resolved, this.#nameOf));
  }

  /** The names of the files that differ from what they were at a mark of the journal. */
  changedSince(mark: number): string[] {
    return this.journal.changedSince(mark).map(this.#nameOf);
  }

  /** What the journal records while `work` runs is the agent's own doing. A file that was stale before stays so. */
  ownChanges<T>(work: () => Promise<T>): Promise<T> {
    return this.seen.ownChanges(work, this.journal.authorship?.());
  }

  /** Takes real paths. */
  async #write(changes: readonly FileChange[], check?: () => Promise<void>): Promise<void> {
    if (changes.length === 0) return;
    const paths = pathsOf(changes);
    for (const path of paths) await this.#tidy(dirname(path));
    await this.journal.aroundFiles(paths, async () => {
      await check?.();
      await this.seen.aroundChanges(changes, async () => {
        await applyChanges(this.#disk, changes, this.#nameOf);
      });
    });
  }

  async #tidy(folder: string): Promise<void> {
    if (this.#tidiedFolders.has(folder)) return;
    this.#tidiedFolders.add(folder);
    await removeAbandonedDrafts(this.#disk, folder);
  }

  #resolve(change: FileChange): FileChange {
    const path = this.absolute(change.path);
    if (change.kind === "write" && change.bytes.length > MAX_BYTES) throw tooLarge(this.name(path));
    const created = change.kind === "move" ? change.to : change.path;
    if (created.endsWith("/")) throw new Error(`${created} names a folder. Add the file's name.`);
    return change.kind === "move" ? { ...change, path, to: this.absolute(change.to) } : { ...change, path };
  }

  async #looking<T>(path: string, look: (absolute: string) => Promise<T>): Promise<T> {
    try {
      return await look(this.absolute(path));
    } catch (error) {
      throw explained(error, `open ${this.name(path)}`);
    }
  }
}

function tooLarge(name: string): Error {
  return new Error(`${name} is over the file tools' limit of ${MAX_BYTES / MEGABYTE} MB. Use grep or a command on it.`);
}
