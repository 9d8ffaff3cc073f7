import fs from "node:fs";
import type { State } from "./change.ts";
import { latestSnapshot } from "./command-watch.ts";
import type { Objects } from "./objects.ts";
import { readSnapshot } from "./scan.ts";
import { exclusively, type HistoryPlace, historyPath, modifiedAt, ownerIsAlive, pathsIn, readLines } from "./store.ts";
import { readTurn, type TurnLine, turnFiles } from "./turn-file.ts";

const HOUR = 3_600_000;
const KEPT_DAYS = 30;
const KEPT_TURNS = 200;

/** At most once an hour, forgets old turns, and the snapshots and contents that nothing needs any more. */
export async function pruneIfDue(place: HistoryPlace, objects: Objects, time = Date.now()): Promise<void> {
  const stamp = historyPath(place, "pruned");
  if (time - modifiedAt(stamp) < HOUR) return;
  await exclusively(place, async () => {
    fs.writeFileSync(stamp, "", { mode: 0o600 });
    // Reversed first, since turns in quick succession can share a time.
    const turns = turnFiles(place)
      .reverse()
      .sort((a, b) => modifiedAt(b) - modifiedAt(a));
    const kept = turns.slice(0, KEPT_TURNS).filter((file) => time - modifiedAt(file) < KEPT_DAYS * 24 * HOUR);
    removeOthers(turns, kept);

    const snapshots = pathsIn(historyPath(place, "snapshots"));
    const needed = [latestSnapshot(place), ...kept.flatMap((file) => readTurn(file).open.map((call) => call.snapshot))];
    const keptSnapshots = snapshots.filter((file) => needed.includes(file) || ownerIsAlive(file));
    removeOthers(snapshots, keptSnapshots);
    // A running session may hold contents that it has not written down yet.
    if (keptSnapshots.some(ownerIsAlive)) return;

    const states = [...kept.flatMap(statesInTurn), ...keptSnapshots.flatMap(statesInSnapshot)];
    await objects.sweep(new Set(states.flatMap((state) => (state?.kind === "file" ? [state.id] : []))), time - HOUR);
  });
}

function removeOthers(files: string[], kept: string[]): void {
  for (const file of files) if (!kept.includes(file)) fs.rmSync(file, { force: true });
}

function statesInTurn(file: string): State[] {
  return readLines<TurnLine>(file).flatMap((line) => {
    if (line.type === "open") return line.states.map(([, state]) => state);
    return "changes" in line ? line.changes.flatMap(({ before, after }) => [before, after]) : [];
  });
}

function statesInSnapshot(file: string): (State | undefined)[] {
  return [...readSnapshot(file).values()].map(({ state }) => state);
}
