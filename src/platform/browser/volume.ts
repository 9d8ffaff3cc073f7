// A workspace's files and the turns that changed them. Each set of changes is committed as one line of a log.

import { type Change, netChanges, type State } from "#system/undo/change.ts";
import { now } from "#system/undo/clock.ts";
import type { TurnName } from "#system/undo/undo.ts";
import type { BlobStore } from "./blob-store.ts";
import { ChunkedLog } from "./chunked-log.ts";
import { Contents } from "./contents.ts";
import { serial } from "./serial.ts";
import { Tree } from "./tree.ts";

const VERSION = 1;
const TURNS_KEPT = 100;
/** A log of more lines is written anew as the workspace opens. */
const MOST_LINES = 200;

/** Who made a set of changes. `reversal`: it is that turn's undo or redo, which counts even if it changes nothing. */
export interface Cause extends TurnName {
  turn: string;
  reversal?: true;
}

interface StoredTurn extends TurnName {
  turn: string;
  undone: boolean;
  /** What the next undo takes back; once undone, what the next redo does. */
  changes: TimedChange[];
  /** When its last change was made, if its changes have been merged into one for each path. */
  mergedUntil?: number;
}

/** `at` is absent in older stores. */
type TimedChange = Change & { at?: number };

type Line = { version: number } & (
  | { type: "whole"; states: [string, State][]; turns: StoredTurn[] }
  | { type: "changed"; changes: Change[]; cause?: Cause }
  | { type: "forgotten"; session: string }
);

export class Volume {
  readonly tree = new Tree();
  readonly contents: Contents;
  readonly #log: ChunkedLog;
  readonly #inOrder = serial();
  readonly #watchers = new Set<() => void>();
  /** In the order of their latest changes. */
  #turns = new Map<string, StoredTurn>();
  /** What the running `change` has set so far. */
  #pending: Change[] | undefined;
  #closed = false;

  private constructor(blobs: BlobStore) {
    this.contents = new Contents(blobs);
    this.#log = new ChunkedLog(blobs, "tree");
  }

  static async open(blobs: BlobStore): Promise<Volume> {
    const volume = new Volume(blobs);
    await volume.#load();
    return volume;
  }

  get turns(): StoredTurn[] {
    return [...this.#turns.values()];
  }

  /** Only within `change`. */
  set(path: string, after: State): void {
    if (!this.#pending) throw new Error(`${path} cannot be changed outside a change of the workspace.`);
    this.#pending.push({ path, before: this.tree.state(path), after });
    this.tree.set(path, after);
  }

  /** All that `work` sets is stored, or none of it stays. */
  change<Result>(work: () => Promise<Result>, cause?: Cause): Promise<{ result: Result; changes: Change[] }> {
    return this.#inOrder(async () => {
      if (this.#closed) throw new Error("This workspace is closed. Open it again to change it.");
      const pending: Change[] = [];
      this.#pending = pending;
      try {
        const result = await work();
        const at = now();
        const changes = netChanges(pending).map((change) => ({ ...change, at }));
        if (changes.length > 0 || cause?.reversal)
          await this.#record({ version: VERSION, type: "changed", changes, cause });
        if (!cause && changes.some(({ before }) => before.kind === "file")) await this.#removeUnused();
        return { result, changes };
      } catch (error) {
        for (const { path, before } of pending.toReversed()) this.tree.set(path, before);
        await this.#removeUnused();
        throw error;
      } finally {
        this.#pending = undefined;
        if (pending.length > 0) for (const watcher of this.#watchers) watcher();
      }
    });
  }

  /** Frees the storage that a session's turns take. */
  forget(session: string): Promise<void> {
    return this.#inOrder(async () => {
      if (!this.turns.some((turn) => turn.session === session)) return;
      await this.#record({ version: VERSION, type: "forgotten", session });
      await this.#removeUnused();
    });
  }

  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** Waits for the changes already asked for. */
  close(): Promise<void> {
    return this.#inOrder(async () => {
      this.#closed = true;
    });
  }

  async #load(): Promise<void> {
    const lines = (await this.#log.read()).split("\n").filter(Boolean).map(parseLine);
    for (const line of lines) this.#apply(line);
    if (lines.length > MOST_LINES) {
      const turns = this.turns.slice(-TURNS_KEPT).map(merged);
      const whole: Line = { version: VERSION, type: "whole", states: [...this.tree.states], turns };
      // If storage is too full for this, the long log is still valid.
      await this.#log.replace(JSON.stringify(whole)).then(
        () => this.#apply(whole),
        () => {},
      );
    }
    await this.contents.open(this.#used());
  }

  async #record(line: Line): Promise<void> {
    await this.#log.add([JSON.stringify(line)]);
    this.#apply(line);
  }

  #apply(line: Line): void {
    switch (line.type) {
      case "whole":
        this.tree.clear();
        for (const [path, state] of line.states) this.tree.set(path, state);
        this.#turns = new Map(line.turns.map((stored) => [stored.turn, stored]));
        break;
      case "changed":
        for (const { path, after } of line.changes) this.tree.set(path, after);
        if (line.cause) this.#addToTurn(line.cause, line.changes);
        break;
      case "forgotten":
        for (const { turn, session } of this.turns) if (session === line.session) this.#turns.delete(turn);
        break;
    }
  }

  #addToTurn({ reversal, ...name }: Cause, changes: Change[]): void {
    const earlier = this.#turns.get(name.turn);
    const kept = earlier && !reversal ? earlier.changes : [];
    for (const change of changes) kept.push(change);
    this.#turns.delete(name.turn);
    this.#turns.set(name.turn, { ...name, undone: reversal === true && !earlier?.undone, changes: kept });
  }

  #removeUnused(): Promise<void> {
    return this.contents.keepOnly(this.#used());
  }

  #used(): Set<string> {
    const past = this.turns.flatMap(({ changes }) => changes.flatMap(({ before, after }) => [before, after]));
    return new Set([...this.tree.states.values(), ...past].flatMap((state) => (state.kind === "file" ? state.id : [])));
  }
}

function merged(turn: StoredTurn): StoredTurn {
  const changes = netChanges(turn.changes);
  return changes.length === turn.changes.length ? turn : { ...turn, changes, mergedUntil: turn.changes.at(-1)?.at };
}

function parseLine(text: string): Line {
  let line: Line;
  try {
    line = JSON.parse(text);
  } catch {
    throw new Error("This workspace's list of files is damaged, and was left as it is. Import it into a new one.");
  }
  if (line.version <= VERSION) return line;
  throw new Error("This workspace was written by a newer cst-ptc. Go online and reload the page to update the app.");
}
