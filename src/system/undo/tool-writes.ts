import fs from "node:fs";
import type { State } from "./change.ts";
import { type HistoryPlace, modifiedAt, parseLines } from "./place.ts";
import { type TurnLine, turnFiles } from "./turn-file.ts";

type Changed = Extract<TurnLine, { type: "changed" }>;

/** The coarsest clock that a file system keeps times by. */
const FILE_TIME_STEP_MS = 2000;

/** What any session's file tools have written. Each turn's file is read only from where the last reading ended. */
export class ToolWrites {
  readonly #place: HistoryPlace;
  readonly #offsets = new Map<string, number>();
  #lines: Changed[] = [];

  constructor(place: HistoryPlace) {
    this.#place = place;
  }

  /** The state in which they left each path after `time`, which must not be earlier than it was the last time. */
  since(time: number): Map<string, State> {
    const fresh = turnFiles(this.#place)
      .filter((file) => modifiedAt(file) > time - FILE_TIME_STEP_MS)
      .flatMap((file) => this.#readOn(file))
      .filter((line) => line.type === "changed");
    this.#lines = [...this.#lines, ...fresh]
      .filter(({ by, at }) => by === "files" && at > time)
      .sort((a, b) => a.at - b.at);
    return new Map(this.#lines.flatMap(({ changes }) => changes.map(({ path, after }) => [path, after])));
  }

  #readOn(file: string): TurnLine[] {
    const from = this.#offsets.get(file) ?? 0;
    const bytes = bytesFrom(file, from);
    // The last line may be half written, so it is read again. To read a line twice does no harm.
    this.#offsets.set(file, from + Math.max(bytes.lastIndexOf("\n"), 0));
    return parseLines(bytes.toString());
  }
}

function bytesFrom(path: string, offset: number): Buffer {
  const size = fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const bytes = Buffer.alloc(Math.max(size - offset, 0));
  if (bytes.length === 0) return bytes;
  const file = fs.openSync(path, "r");
  try {
    return bytes.subarray(0, fs.readSync(file, bytes, 0, bytes.length, offset));
  } finally {
    fs.closeSync(file);
  }
}
