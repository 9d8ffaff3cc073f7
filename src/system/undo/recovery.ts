// Completes the record of turns that a kill cut short. It runs before anything else changes the workspace, since later
// changes would be taken for the user's.
import fs from "node:fs";
import { basename, join } from "node:path";
import { changesSince, combined } from "./call-start.ts";
import { type Change, sameState } from "./change.ts";
import { DiskView, folderOf, identityStamp, statsIfReachable } from "./disk-state.ts";
import { planGitReversal } from "./git/reversal.ts";
import { recoverGitChanges } from "./git/watch.ts";
import type { Objects } from "./objects.ts";
import { clearStaging, restore } from "./restore.ts";
import { planReversal } from "./reversal.ts";
import { readSnapshot } from "./scan.ts";
import { Snapshot } from "./snapshot.ts";
import { exclusively, type HistoryPlace, historyPath, modifiedAt, ownerIsAlive, pathsIn } from "./store.ts";
import { appendToTurn, isRunning, readTurn, type StoredTurn } from "./turn-file.ts";

/** How long after a killed session's last record a change still counts as its own. */
const GRACE_MS = 1500;

/** For the start of a session. It reads only the turns that killed processes have marked. */
export async function recoverKilled(place: HistoryPlace, objects: Objects): Promise<void> {
  const marks = (): string[] => pathsIn(historyPath(place, "running")).filter((mark) => !ownerIsAlive(mark));
  if (marks().length === 0) return;
  await exclusively(place, async () => {
    for (const mark of marks()) {
      const id = fs.readFileSync(mark, "utf8");
      if (id) await recovered(readTurn(historyPath(place, "turns", id)), place, objects);
      fs.rmSync(mark, { force: true });
    }
  });
}

/** The history must be locked. A turn that is running is given back as it is. */
export async function recovered(turn: StoredTurn, place: HistoryPlace, objects: Objects): Promise<StoredTurn> {
  const { file, staging, reversing, reversingGit, open, noted, gitNotes } = turn;
  const wasReversing = reversing.size + reversingGit.made.length + reversingGit.notes.length > 0;
  const hasWrites = (noted.size > 0 || gitNotes.length > 0) && !ownerIsAlive(file);
  if (!(staging || wasReversing || open.length > 0 || hasWrites) || isRunning(turn)) return turn;
  const at = modifiedAt(file);
  if (staging) {
    clearStaging(staging);
    appendToTurn(file, { type: "staging" });
  }
  if (wasReversing) {
    for (const { folder } of reversingGit.notes) removeLocks(folder, at + GRACE_MS);
    const made = [...reversingGit.made, ...(await recoverGitChanges(place, reversingGit.notes, at + GRACE_MS))];
    const restoreFiles = (): Promise<unknown> => {
      const { steps } = planReversal([...reversing.values()], objects, false);
      return restore(steps, objects, (next) => appendToTurn(file, { type: "staging", staging: next }));
    };
    const git = await planGitReversal(place, made, false);
    await (git.edited.length > 0 ? restoreFiles() : git.apply(restoreFiles));
    appendToTurn(file, { type: "abandoned" });
  }
  if (hasWrites) {
    const changes = notedChanges(turn, objects, at);
    const git = await recoverGitChanges(place, gitNotes, at + GRACE_MS);
    appendToTurn(file, { type: "changed", by: "command", at, changes, settled: [...noted.keys()], git });
  }
  const looked = new Set<string>();
  for (const opening of open) {
    let seen: Change[] = [];
    // The history's folder has moved if the workspace has been renamed since.
    const stored = opening.snapshot && historyPath(place, "snapshots", basename(opening.snapshot));
    if (stored && !looked.has(stored) && fs.existsSync(stored)) {
      looked.add(stored);
      const snapshot = new Snapshot(place, objects, readSnapshot(stored));
      seen = (await snapshot.look(new AbortController().signal)).changes;
    }
    const changes = combined(place.workspace, seen, changesSince(opening, objects)).map((change) => judged(change, at));
    appendToTurn(file, { type: "changed", call: opening.call, by: "command", at, changes });
  }
  return readTurn(file);
}

/** An undo starts only where git holds no lock, so a lock from before the kill is that undo's own. */
function removeLocks(gitFolder: string, until: number): void {
  for (const name of fs.globSync(["*.lock", "{refs,logs,worktrees,modules}/**/*.lock"], { cwd: gitFolder })) {
    if (modifiedAt(join(gitFolder, name)) <= until) fs.rmSync(join(gitFolder, name), { force: true });
  }
}

function notedChanges({ noted }: StoredTurn, objects: Objects, at: number): Change[] {
  const disk = new DiskView(objects.keep);
  const wholeFolders = new Map(
    [...noted.values()].flatMap(({ before }) =>
      before.kind === "unkept" && before.whole ? [[before.stamp, before]] : [],
    ),
  );
  return [...noted.values()].flatMap(({ path, before, removing }) => {
    const stats = statsIfReachable(path);
    const after = (stats && wholeFolders.get(identityStamp(stats))) ?? disk.state(path);
    if (sameState(before, after)) return [];
    // The monitor would have noted it if the command had removed the file.
    return after.kind === "absent" ? { path, before, after, unsure: !removing } : judged({ path, before, after }, at);
  });
}

/** What changed well after the kill at `at` may be anyone's work. A deletion is dated by its folder. */
function judged(change: Change, at: number): Change {
  let path = change.path;
  while (!statsIfReachable(path) && folderOf(path) !== path) path = folderOf(path);
  const late = (statsIfReachable(path)?.ctimeMs ?? 0) > at + GRACE_MS;
  return change.after.kind === "absent" ? { ...change, unsure: late } : { ...change, shared: late };
}
