import fs from "node:fs";
import { messageOf } from "#guards/errors.ts";
import { type Change, sameState } from "./change.ts";
import type { Objects } from "./objects.ts";
import { appendUpdates, readSnapshot, type SnapshotEntry, TooLarge } from "./scan.ts";
import { Snapshot } from "./snapshot.ts";
import { exclusively, type HistoryPlace, historyPath, ownedName, pathsIn } from "./store.ts";
import { now, ToolWrites } from "./turn-file.ts";

/** File times come from a coarser clock. */
const FILE_CLOCK_LAG_MS = 25;

/** A session's snapshot of the workspace, kept up to date on disk. One scan runs at a time. */
export class CommandWatch {
  /** Where the snapshot is stored. */
  file = "";
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #toolWrites: ToolWrites;
  readonly #closing = new AbortController();
  readonly #start = Date.now() - FILE_CLOCK_LAG_MS;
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

  follows(path: string): boolean {
    return this.#snapshot?.follows(path) === true;
  }

  /** Hands `record` what has changed since the last scan. Gives the reason, if it could not. */
  look(record: (changes: Change[]) => void): Promise<string | undefined> {
    const result = this.#queue.then(() => this.#unscannable ?? this.#look(record));
    this.#queue = result;
    return result;
  }

  close(): void {
    this.#closing.abort();
  }

  async #look(record: (changes: Change[]) => void): Promise<string | undefined> {
    try {
      const hints = this.#snapshot ? undefined : await this.#begin();
      this.#snapshot ??= new Snapshot(this.#place, this.#objects);
      const since = this.#lookedAt;
      this.#lookedAt = now();
      const { changes, updates } = await this.#snapshot.look(this.#closing.signal, hints, this.#start);
      // In this order, so that a kill between the two loses nothing.
      record(withoutFileTools(this.#toolWrites, changes, since));
      if (updates.length > 0) appendUpdates(this.file, updates);
      return undefined;
    } catch (error) {
      this.#snapshot = undefined;
      if (error instanceof TooLarge) this.#unscannable = error.message;
      return messageOf(error);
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

/** Leaves out what any session's file tools changed meanwhile, which is recorded already. */
function withoutFileTools(writes: ToolWrites, changes: Change[], since: number): Change[] {
  if (changes.length === 0) return changes;
  const left = writes.since(since);
  return changes
    .map((change) => ({ ...change, before: left.get(change.path) ?? change.before }))
    .filter(({ before, after }) => !sameState(before, after));
}
