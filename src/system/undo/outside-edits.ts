// Records an edit that another program makes, from two processes: one that runs before the edit, and one after.
import { dirname } from "node:path";
import { changesSince, startCall, withMissingFolders } from "./call-start.ts";
import { now } from "./clock.ts";
import { Objects } from "./objects.ts";
import { type HistoryPlace, historyPath, makePrivateFolder } from "./store.ts";
import { appendToTurn, readTurn, TURN_VERSION, type TurnHeading, turnFiles } from "./turn-file.ts";
import { flushRecord } from "./turn-writer.ts";
import { followRename, noteWorkspace } from "./workspaces.ts";

function nameEnd(call: string): string {
  return `-${new Bun.CryptoHasher("sha256").update(call).digest("hex").slice(0, 16)}`;
}

/** Keeps what is at these absolute paths. If `noteAfter` never comes, undo works out what the edit did. */
export async function noteBefore(
  place: HistoryPlace,
  heading: TurnHeading,
  call: string,
  paths: readonly string[],
): Promise<void> {
  followRename(place);
  const objects = new Objects(place);
  const opening = startCall(paths.flatMap(withMissingFolders), objects);
  const file = historyPath(place, "turns", `${Date.now()}${nameEnd(call)}`);
  makePrivateFolder(dirname(file));
  noteWorkspace(place);
  appendToTurn(file, { type: "turn", version: TURN_VERSION, ...heading });
  appendToTurn(file, opening);
  flushRecord(
    file,
    objects,
    opening.states.map(([, state]) => state),
  );
  objects.count();
}

export async function noteAfter(place: HistoryPlace, call: string): Promise<void> {
  const file = turnFiles(place).findLast((path) => path.endsWith(nameEnd(call)));
  if (!file) return;
  const objects = new Objects(place);
  for (const opening of readTurn(file).open) {
    appendToTurn(file, {
      type: "changed",
      call: opening.call,
      by: "files",
      at: now(),
      changes: changesSince(opening, objects),
    });
  }
  objects.count();
}
