// Keeps the history of all workspaces within its age, its number of turns and its size.
import fs from "node:fs";
import { basename, join } from "node:path";
import { contentId, type State } from "./change.ts";
import { statsOf } from "./disk-state.ts";
import { sweepGit } from "./git/watch.ts";
import { Objects } from "./objects.ts";
import { readSnapshot } from "./scan.ts";
import { latestSnapshot } from "./snapshot-keeper.ts";
import {
  capOf,
  exclusively,
  type HistoryPlace,
  historyPath,
  modifiedAt,
  ownerIsAlive,
  pathsIn,
  readLines,
  sharedPath,
  USAGE_FILE,
} from "./store.ts";
import { isRunning, readTurn, type StoredTurn, turnFiles } from "./turn-file.ts";
import { allHistories } from "./workspaces.ts";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const KEPT_MS = 30 * DAY;
const KEPT_TURNS = 200;
/** A workspace that is missing may have been renamed, or deleted by mistake. */
const MISSING_KEPT_MS = 7 * DAY;
/** How long ago another session's scan may have stored a content that it has not recorded yet. */
const SCAN_MS = 10 * 60_000;
const FILE_CLOCK_LAG_MS = 50;

interface PruneOptions {
  time?: number;
  /** The snapshot of the calling session, which is not being scanned now. */
  ownSnapshot?: string;
}

/** Works once an hour, and whenever the history has outgrown its cap. Gives a notice if it dropped turns for room. */
export async function pruneIfDue(
  place: HistoryPlace,
  { time = Date.now(), ownSnapshot }: PruneOptions = {},
): Promise<string | undefined> {
  if (!fs.existsSync(sharedPath(place))) return undefined;
  const cap = capOf(place);
  const [stamp, usage] = [sharedPath(place, "pruned"), sharedPath(place, USAGE_FILE)];
  const isDue = time - modifiedAt(stamp) >= HOUR;
  if (!isDue && readLines<number>(usage).reduce((sum, bytes) => sum + bytes, 0) <= cap) return undefined;
  fs.writeFileSync(stamp, "", { mode: 0o600 });
  const histories: History[] = [];
  for (const found of allHistories(place)) {
    const history = new History(found, historyPath(found) === historyPath(place), time, ownSnapshot);
    if (await history.expire()) histories.push(history);
  }
  const total = (): number => histories.reduce((sum, { bytes }) => sum + bytes, 0);
  // Snapshots that no session uses only save time, so they go first.
  if (total() > cap) for (const history of histories) await history.drop([], false);
  const dropped: StoredTurn[] = [];
  const candidates = total() > cap ? oldestFirst(histories) : [];
  while (total() > cap && candidates.length > 0) {
    const batch = candidates.splice(0, Math.ceil(candidates.length / 16));
    for (const [history, group] of Map.groupBy(batch, ({ history }) => history)) {
      await history.drop(
        group.map(({ turn }) => turn.file),
        false,
      );
    }
    dropped.push(...batch.map(({ turn }) => turn).filter(({ steps }) => steps.length > 0));
  }
  // If what must stay is over the cap, the next try waits for some growth.
  fs.writeFileSync(usage, String(Math.round(total() > cap ? cap * 0.9 : total())), { mode: 0o600 });
  return dropped.length > 0 ? droppedNotice(dropped, cap) : undefined;
}

/** The turns that may be dropped: those of missing workspaces first, and never this workspace's latest. */
function oldestFirst(histories: readonly History[]): { history: History; turn: StoredTurn }[] {
  return histories
    .flatMap((history) =>
      history
        .turns()
        .slice(history.isCurrent ? 1 : 0)
        .reverse()
        .map((turn) => ({ history, turn })),
    )
    .filter(({ turn }) => !isRunning(turn))
    .sort((a, b) => Number(b.history.isMissing) - Number(a.history.isMissing) || a.turn.at - b.turn.at);
}

function droppedNotice(turns: readonly StoredTurn[], cap: number): string {
  const label = JSON.stringify(turns.at(-1)?.label.replace(/\s+/g, " ").slice(0, 60));
  const which = turns.length === 1 ? `its oldest turn, ${label}` : `its ${turns.length} oldest turns, up to ${label}`;
  return `The undo history passed ${cap / 1024 / 1024} MB, so it dropped ${which}. To keep more, raise history_size in settings.json.`;
}

/** One workspace's history. */
class History {
  /** What it takes on disk, less what is soon swept and the packs of a snapshot that is in use. */
  bytes = 0;
  readonly isMissing: boolean;
  readonly isCurrent: boolean;
  readonly #place: HistoryPlace;
  readonly #time: number;
  readonly #ownSnapshot: string | undefined;

  constructor(place: HistoryPlace, isCurrent: boolean, time: number, ownSnapshot: string | undefined) {
    this.#place = place;
    this.#time = time;
    this.#ownSnapshot = ownSnapshot;
    this.isCurrent = isCurrent;
    this.isMissing = place.workspace !== "" && !fs.existsSync(place.workspace);
  }

  /** The latest first, and any that changed nothing last. */
  turns(): StoredTurn[] {
    return turnFiles(this.#place)
      .reverse()
      .map(readTurn)
      .sort((a, b) => b.at - a.at);
  }

  /** Drops the turns that are too old or too many. False when the whole history has gone. */
  async expire(): Promise<boolean> {
    const place = this.#place;
    const missed = historyPath(place, "missing");
    if (!this.isMissing) fs.rmSync(missed, { force: true });
    else if (!fs.existsSync(missed)) fs.writeFileSync(missed, "", { mode: 0o600 });
    const [files, snapshots] = [turnFiles(place), pathsIn(historyPath(place, "snapshots"))];
    const isOld = (file: string): boolean => this.#time - modifiedAt(file) > KEPT_MS && !ownerIsAlive(file);
    const isGone = this.isMissing && this.#time - modifiedAt(missed) > MISSING_KEPT_MS;
    if (!this.isCurrent && (isGone || [historyPath(place), ...files, ...snapshots].every(isOld))) {
      fs.rmSync(historyPath(place), { recursive: true, force: true });
      return false;
    }
    const expired = files.filter((file) => this.#time - modifiedAt(file) > KEPT_MS);
    if (this.isCurrent) await this.drop([...expired, ...this.#beyondTheCount()], true);
    else if (expired.length > 0) await this.drop(expired, true);
    else this.bytes = sizeOf(historyPath(place));
    return true;
  }

  /** Removes these turns, and the snapshots and contents that nothing needs any more. */
  drop(files: readonly string[], keepLatestSnapshot: boolean): Promise<void> {
    const place = this.#place;
    return exclusively(place, async () => {
      const began = Math.max(this.#time, Date.now());
      for (const file of files) fs.rmSync(file, { force: true });
      const turns = this.turns();
      const needed = turns.flatMap(({ open }) => open.map(({ snapshot }) => snapshot));
      if (keepLatestSnapshot) needed.push(latestSnapshot(place));
      const snapshots = pathsIn(historyPath(place, "snapshots"));
      const live = snapshots.filter(ownerIsAlive);
      const kept = snapshots.filter((file) => needed.includes(file) || live.includes(file));
      for (const file of snapshots) if (!kept.includes(file)) fs.rmSync(file, { force: true });

      const states = [
        ...turns.flatMap(statesIn),
        ...kept.flatMap((file) => [...readSnapshot(file).values()].flatMap(({ state }) => state ?? [])),
      ];
      const wanted = new Set(states.flatMap((state) => contentId(state) ?? []));
      const othersScan = live.some((file) => file !== this.#ownSnapshot);
      const objects = new Objects(place);
      const spared = objects.sweepSingles(wanted, began - (othersScan ? SCAN_MS : FILE_CLOCK_LAG_MS));
      if (!othersScan) await objects.sweepPacks(wanted);
      const othersRun = pathsIn(historyPath(place, "running")).some(ownerIsAlive);
      sweepGit(
        place,
        turns.flatMap(({ git }) => git),
        began - (othersRun ? SCAN_MS : FILE_CLOCK_LAG_MS),
      );
      this.bytes = sizeOf(historyPath(place)) - spared - (live.length > 0 ? objects.packBytes : 0);
    });
  }

  /** The turns of one group count as one. */
  #beyondTheCount(): string[] {
    // Reversed first, since turns in quick succession can share a time.
    const files = turnFiles(this.#place)
      .reverse()
      .sort((a, b) => modifiedAt(b) - modifiedAt(a));
    if (files.length <= KEPT_TURNS) return [];
    const seen = new Set<string>();
    return files.filter((file) => seen.add(readTurn(file).group ?? basename(file)).size > KEPT_TURNS);
  }
}

function statesIn({ steps, reversing, open, noted }: StoredTurn): State[] {
  const changes = [...steps.flatMap((step) => step.changes), ...reversing.values()];
  return [
    ...changes.flatMap(({ before, after }) => [before, after]),
    ...open.flatMap(({ states }) => states.map(([, state]) => state)),
    ...[...noted.values()].map(({ before }) => before),
  ];
}

/** A file that has another name elsewhere, as the copies of a repository's objects do, takes no room of its own. */
function sizeOf(path: string): number {
  const stats = statsOf(path);
  if (!stats?.isDirectory()) return stats?.nlink === 1 ? stats.size : 0;
  return fs.readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0);
}
