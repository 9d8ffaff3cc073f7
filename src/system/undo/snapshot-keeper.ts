import fs from "node:fs";
import { messageOf } from "#guards/errors.ts";
import { type Change, contentId, type State, sameState } from "./change.ts";
import { now } from "./clock.ts";
import type { Objects } from "./objects.ts";
import { appendUpdates, readSnapshot, type SnapshotEntry, TooLarge } from "./scan.ts";
import { type LookOptions, Snapshot } from "./snapshot.ts";
import { exclusively, flushFile, type HistoryPlace, historyPath, ownedName, pathsIn } from "./store.ts";
import { ToolWrites } from "./turn-file.ts";

/** File times come from a coarser clock. */
const FILE_CLOCK_LAG_MS = 25;
const MOST_NEW_BYTES_OF_A_COMMAND = 256 * 1024 * 1024;

type Record = (changes: Change[], rebuilt: string[]) => void;

/** A session's snapshot of the workspace, kept up to date on disk, for commands that the write monitor does not see. */
export class SnapshotKeeper {
  /** Where the snapshot is stored. */
  file = "";
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #toolWrites: ToolWrites;
  readonly #closing = new AbortController();
  readonly #sessionStart = Date.now() - FILE_CLOCK_LAG_MS;
  readonly #unflushed = new Set<string>();
  #snapshot: Snapshot | undefined;
  #lookedAt = 0;
  #queue: Promise<unknown> = Promise.resolve();
  /** Why this workspace can never be scanned. */
  #unscannable: string | undefined;

  constructor(place: HistoryPlace, objects: Objects) {
    this.#place = place;
    this.#objects = objects;
    this.#toolWrites = new ToolWrites(place);
    if (!objects.git) this.#unscannable = "git is not installed";
  }

  get repositories(): string[] {
    return this.#snapshot?.repositories ?? [];
  }

  get isTaken(): boolean {
    return this.#snapshot !== undefined;
  }

  stateOf(path: string): State | undefined {
    return this.#snapshot?.stateOf(path);
  }

  /** Hands `record` what has changed since the last scan. Gives the reason, if it could not. One scan runs at a time. */
  look(record: Record, afterCommand = false): Promise<string | undefined> {
    const result = this.#queue.then(() => this.#unscannable ?? this.#look(record, afterCommand));
    this.#queue = result;
    return result;
  }

  async idle(): Promise<void> {
    await this.#queue;
  }

  /** Waits until the snapshot is on the device. */
  flush(): void {
    this.#objects.flush(this.#unflushed);
    this.#unflushed.clear();
    flushFile(this.file);
  }

  close(): void {
    this.#closing.abort();
  }

  async #look(record: Record, afterCommand: boolean): Promise<string | undefined> {
    const since = this.#lookedAt;
    const options = { mostNewBytes: afterCommand ? MOST_NEW_BYTES_OF_A_COMMAND : undefined };
    try {
      const hints = this.#snapshot ? undefined : await this.#begin();
      try {
        await this.#scan(this.#snapshot ?? new Snapshot(this.#place, this.#objects), record, since, {
          ...options,
          hints,
        });
      } catch (error) {
        if (!afterCommand || !this.#snapshot) throw error;
        // The stored snapshot still shows the workspace as it was before the command.
        const stored = new Snapshot(this.#place, this.#objects, readSnapshot(this.file));
        await this.#scan(stored, record, since, { ...options, singly: true });
      }
      return undefined;
    } catch (error) {
      this.#snapshot = undefined;
      if (error instanceof TooLarge) this.#unscannable = error.message;
      return messageOf(error);
    }
  }

  async #scan(snapshot: Snapshot, record: Record, since: number, options: LookOptions): Promise<void> {
    this.#lookedAt = now();
    const found = await snapshot.look(this.#closing.signal, { ...options, sessionStart: this.#sessionStart });
    // In this order, so that a kill between the two loses nothing.
    record(withoutRecorded(this.#toolWrites, found.changes, since), found.rebuilt);
    try {
      if (found.updates.length > 0) appendUpdates(this.file, found.updates);
    } catch (error) {
      this.#snapshot = undefined;
      throw error;
    }
    this.#snapshot = snapshot;
    for (const [path, entry] of found.updates) {
      const id = entry?.state && contentId(entry.state);
      if (id && options.hints?.get(path)?.state !== entry.state) this.#unflushed.add(id);
    }
  }

  /** The new file tells pruning that the objects are in use. Gives the last snapshot that any session took. */
  #begin(): Promise<Map<string, SnapshotEntry> | undefined> {
    return exclusively(this.#place, async () => {
      const latest = latestSnapshot(this.#place);
      this.file = historyPath(this.#place, "snapshots", ownedName());
      appendUpdates(this.file, []);
      return latest ? readSnapshot(latest) : undefined;
    });
  }
}

/** A snapshot whose first scan never ended holds only an empty line. */
export function latestSnapshot(place: HistoryPlace): string | undefined {
  return pathsIn(historyPath(place, "snapshots")).findLast((file) => fs.statSync(file).size > "\n[]".length);
}

/** Leaves out what any session's file tools and watched commands changed meanwhile, which is recorded already. */
function withoutRecorded(writes: ToolWrites, changes: Change[], since: number): Change[] {
  if (changes.length === 0) return changes;
  const left = writes.since(since);
  return changes
    .map((change) => ({ ...change, before: left.get(change.path) ?? change.before }))
    .filter(({ before, after }) => !sameState(before, after));
}
