import fs from "node:fs";
import { basename, dirname } from "node:path";
import { type Change, contentId, type State } from "./change.ts";
import type { Objects } from "./objects.ts";
import { flushFile, type HistoryPlace, historyPath, makePrivateFolder, ownedName } from "./store.ts";
import { appendToTurn, TURN_VERSION, type TurnHeading, type TurnLine } from "./turn-file.ts";
import { noteWorkspace } from "./workspaces.ts";

const LABEL_LENGTH = 200;

/** Leaves a mark, by which the next session finds the turn if this process is killed. Gives the mark's path. */
export function markRunning(place: HistoryPlace, turnFile: string): string {
  const mark = historyPath(place, "running", ownedName());
  makePrivateFolder(dirname(mark));
  fs.writeFileSync(mark, basename(turnFile), { mode: 0o600 });
  return mark;
}

/** Waits until a turn's file, and the copies of what it is about to displace, are on the device. */
export function flushRecord(turnFile: string, objects: Objects, displaced: readonly State[]): void {
  objects.flush(displaced.flatMap((state) => contentId(state) ?? []));
  flushFile(turnFile);
}

/** Appends to one turn's file, which is made when there is first something to record. */
export class TurnWriter {
  file: string | undefined;
  /** What its file tools changed. Commands are watched there even where the snapshot does not reach. */
  readonly written = new Set<Change["path"]>();
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #heading: TurnHeading;
  readonly #unflushed = new Set<string>();
  #live: boolean;
  #mark: string | undefined;
  /** The file's size after this writer's last line, while another process may append to it. */
  #size: number | undefined;
  #isNew = false;

  /** A `live` turn cannot be undone until it has ended. Any other can be whenever no call is running. */
  constructor(place: HistoryPlace, objects: Objects, heading: TurnHeading, live: boolean) {
    this.#place = place;
    this.#objects = objects;
    this.#heading = { ...heading, label: heading.label.slice(0, LABEL_LENGTH) };
    this.#live = live;
  }

  /** `displaced` are the states that the line tells of and that are about to be lost from the workspace. */
  write(line: TurnLine, displaced: readonly State[] = []): void {
    const file = this.#currentFile();
    this.#mark ??= markRunning(this.#place, file);
    appendToTurn(file, line);
    this.#size = this.#live ? undefined : fs.statSync(file).size;
    for (const id of displaced.map(contentId)) if (id) this.#unflushed.add(id);
  }

  /** For what is already done, and must not look failed. Undo can work it out from what was recorded before. */
  tryWriting(line: TurnLine): void {
    try {
      this.write(line);
    } catch {
      // The disk is full, or the data folder has gone.
    }
  }

  /** Waits until the record, and the copies of what is displaced, are on the device. */
  flush(): void {
    if (!this.file) return;
    this.#objects.flush(this.#unflushed);
    this.#unflushed.clear();
    flushFile(this.file);
    if (this.#isNew) flushFile(dirname(this.file));
    this.#isNew = false;
  }

  /** The same, in the background. */
  async flushLater(): Promise<void> {
    const paths = [...this.#unflushed].map((id) => this.#objects.pathOf(id));
    this.#unflushed.clear();
    for (const path of [...paths, this.file]) {
      const file = path && (await fs.promises.open(path).catch(() => undefined));
      if (!file) continue;
      await file.sync().catch(() => {});
      await file.close();
    }
  }

  /** `finished` when no call, noted write or git note is left open. */
  end(finished: boolean): void {
    const wasLive = this.#live;
    this.#live = false;
    if (this.#mark && (wasLive || !finished)) this.tryWriting({ type: "ended" });
    if (!finished || !this.#mark) return;
    fs.rmSync(this.#mark, { force: true });
    this.#mark = undefined;
  }

  #currentFile(): string {
    // What a background job writes after the turn was undone, or pruned, is a turn of its own.
    if (
      this.file &&
      (this.#size === undefined || fs.statSync(this.file, { throwIfNoEntry: false })?.size === this.#size)
    ) {
      return this.file;
    }
    const file = historyPath(this.#place, "turns", ownedName());
    makePrivateFolder(dirname(file));
    noteWorkspace(this.#place);
    appendToTurn(file, { type: "turn", version: TURN_VERSION, live: this.#live, ...this.#heading });
    if (this.#mark) fs.rmSync(this.#mark, { force: true });
    this.#mark = undefined;
    this.#isNew = true;
    this.file = file;
    return file;
  }
}
