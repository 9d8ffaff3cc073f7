import type { Journal } from "#system/files/journal.ts";
import { type Change, netChanges, onlyFolder } from "./change.ts";
import type { FileEdit } from "./file-edits.ts";
import type { Recorder, Turn } from "./recorder.ts";
import type { HistoryPlace } from "./store.ts";

export interface JournalPlace extends HistoryPlace {
  session: string;
}

export interface LocalJournal extends Journal {
  /** The files that have changed since this was last called, with their texts. Undefined when there are none. */
  takeEdits(): Promise<FileEdit[]> | undefined;
  /** For a wait in the middle of a command's call. What changes meanwhile is not that command's doing. */
  aside<T>(wait: () => Promise<T>): Promise<T>;
}

/** Keeps a session's changes under the data folder. Until there is one, it loads nothing and writes nothing. */
export function localJournal(place: JournalPlace): LocalJournal {
  const changes: Change[] = [];
  let turn: Turn = { label: "" };
  let loading: Promise<Recorder> | undefined;
  let loaded: Recorder | undefined;
  let closed = false;
  let taken = 0;

  function recorder(): Promise<Recorder> {
    loading ??= import("./recorder.ts").then(({ Recorder }) => {
      loaded = new Recorder(place, place.session, changes);
      return loaded;
    });
    return loading;
  }

  return {
    beginTurn(label) {
      turn = { label };
    },
    warm() {
      void recorder().then((ready) => closed || ready.warm());
    },
    aroundFiles: async (paths, work) => (await recorder()).aroundFiles(turn, paths, work),
    aroundCommand: async (work, notice, signal) => (await recorder()).aroundCommand(turn, work, notice, signal),
    aside: (wait) => (loaded ? loaded.aside(wait) : wait()),
    mark: () => changes.length,
    unwatchedCommands: () => loaded?.unwatchedCommands ?? 0,
    changedSince: (mark) =>
      netChanges(changes.slice(mark))
        .filter((change) => !onlyFolder(change))
        .map(({ path }) => path),
    rollBack: async (mark) => (mark < changes.length ? (await recorder()).rollBack(turn, changes.slice(mark)) : []),
    takeEdits() {
      const fresh = netChanges(changes.slice(taken)).filter((change) => !onlyFolder(change));
      taken = changes.length;
      if (fresh.length === 0) return undefined;
      return import("./file-edits.ts").then(({ fileEdits }) => fileEdits(place, fresh));
    },
    close() {
      closed = true;
      loaded?.close();
    },
  };
}
