import { type FileChange, pathsOf } from "./changes.ts";
import type { FileSystem } from "./file-system.ts";
import { ABSENT, contentDigest, type Version, versionAt, versionOf } from "./version.ts";

/** Each file as the agent last read or left it, by real path. One that now differs is stale: someone else changed it. */
export class SeenFiles {
  readonly #files: FileSystem;
  readonly #nameOf: (path: string) => string;
  readonly #versions = new Map<string, Version>();
  readonly #untaken = new Map<string, string>();

  constructor(files: FileSystem, nameOf: (path: string) => string) {
    this.#files = files;
    this.#nameOf = nameOf;
  }

  saw(path: string, version: Version): void {
    if (version.digest !== this.#versions.get(path)?.digest) this.#untaken.set(path, version.digest);
    this.#versions.set(path, version);
  }

  /** The path and digest of each file whose version is new since this was last called. */
  takeNew(): [path: string, digest: string][] {
    const taken = [...this.#untaken];
    this.#untaken.clear();
    return taken;
  }

  /** The agent is told what became of these files, so they are fresh as they are now. */
  async toldOf(paths: readonly string[]): Promise<void> {
    for (const path of paths) if (this.#versions.has(path)) this.saw(path, await versionAt(this.#files, path));
  }

  /** Takes up what `takeNew` gave in an earlier run of the session. */
  restore(path: string, digest: string): void {
    this.#versions.set(path, digest === ABSENT.digest ? ABSENT : { digest });
  }

  /** Throws if a change would replace or delete a stale file. Moving one loses nothing: it stays stale where it goes. */
  async requireFresh(changes: readonly FileChange[]): Promise<Map<string, Version>> {
    const movedStale = new Map<string, Version>();
    for (const change of changes) {
      const stale = movedStale.get(change.path) ?? (await this.#staleVersion(change.path));
      if (!stale) continue;
      if (change.kind !== "move") throw await this.#refusal(change.path, stale);
      movedStale.delete(change.path);
      // Of a file that was seen only as absent, the agent has no old content to write back.
      if (stale !== ABSENT) movedStale.set(change.to, stale);
    }
    return movedStale;
  }

  /** Runs `work`, which makes the changes, unless that would lose what someone else did. */
  async aroundChanges(changes: readonly FileChange[], work: () => Promise<void>): Promise<void> {
    const movedStale = await this.requireFresh(changes);
    const paths = pathsOf(changes);
    const entries = await Promise.all(paths.map((path) => this.#files.entry(path).catch(() => undefined)));
    // A write to a hard-linked file also changes it under its other names.
    await (entries.some((entry) => entry?.hardLinked) ? this.ownChanges(work) : work());
    const [only] = changes;
    if (changes.length === 1 && only?.kind === "write") return this.saw(only.path, versionOf(only.bytes));
    for (const path of paths) this.saw(path, movedStale.get(path) ?? (await versionAt(this.#files, path)));
  }

  async ownChanges<T>(work: () => Promise<T>, isOwn = (_path: string): boolean => true): Promise<T> {
    const stale = new Set<string>();
    for (const path of this.#versions.keys()) if (await this.#staleVersion(path)) stale.add(path);
    try {
      return await work();
    } finally {
      for (const [path, seen] of this.#versions) {
        if (stale.has(path)) continue;
        const now = await versionAt(this.#files, path, seen);
        if (now.digest === seen.digest || isOwn(path)) this.saw(path, now);
      }
    }
  }

  /** What the agent saw, if the file is no longer that. */
  async #staleVersion(path: string): Promise<Version | undefined> {
    const seen = this.#versions.get(path);
    if (!seen) return undefined;
    const now = await versionAt(this.#files, path, seen);
    if (now.digest !== seen.digest) return seen;
    this.saw(path, now);
    return undefined;
  }

  async #refusal(path: string, seen: Version): Promise<Error> {
    const name = this.#nameOf(path);
    if ((await versionAt(this.#files, path)) === ABSENT) {
      return new Error(
        `${name} was deleted or moved by someone else since you read it, so nothing was written. ` +
          "If it should come back, read it again with read_file (which will fail), then write it.",
      );
    }
    const what =
      seen === ABSENT ? "created by someone else since you looked" : "changed by someone else since you read it";
    return new Error(
      `${name} was ${what}, so nothing was written. Read it again with read_file, then redo your change and keep theirs.`,
    );
  }
}

/** The excerpts that read_file gave of each file, by real path: written back as the whole file, one would lose the rest. */
export class PartialReads {
  readonly #reads = new Map<string, { text: string; given: Set<string> }>();
  readonly #untaken: [path: string, text: string, given: string][] = [];

  note(path: string, text: string, given: string): void {
    const digest = contentDigest(text);
    const part = given === text ? digest : contentDigest(given);
    if (this.add(path, digest, part)) this.#untaken.push([path, digest, part]);
  }

  /** The reads that are new since this was last called, as `add` takes them. */
  takeNew(): [path: string, text: string, given: string][] {
    return this.#untaken.splice(0);
  }

  /** Takes the digests of a file's text and of what was given of it. False when that read is known already. */
  add(path: string, text: string, given: string): boolean {
    const earlier = this.#reads.get(path);
    const reads = earlier?.text === text ? earlier : { text, given: new Set<string>() };
    if (reads.given.has(given)) return false;
    reads.given.add(given);
    this.#reads.set(path, reads);
    return true;
  }

  /** Whether `content` is an excerpt of a file that holds `text` and was never read whole. */
  isExcerpt(path: string, text: string, content: string): boolean {
    const reads = this.#reads.get(path);
    if (!reads || reads.given.has(reads.text)) return false;
    return reads.given.has(contentDigest(content)) && reads.text === contentDigest(text);
  }
}
