import type { Journal } from "#system/files/journal.ts";
import type { WriteListener, WriteObserver } from "#system/process/writes.ts";
import { type Change, changedFiles } from "./change.ts";
import type { FileEdit } from "./file-edits.ts";
import type { Recorded, Recorder } from "./recorder.ts";
import type { JournalPlace } from "./store.ts";

export interface JournalOptions {
  /** For what is said outside any call. */
  notice?(text: string): void;
  /** Whether commands are likely to run under the write monitor, and so need no snapshot. */
  expectsMonitor?(): boolean;
}

export interface LocalJournal extends Journal {
  /** For the launcher of the session's commands. */
  readonly observer: WriteObserver;
  /** The files that have changed since this was last called, with their texts. Undefined when there are none. */
  takeEdits(): Promise<FileEdit[]> | undefined;
  /** The same for the files that now differ from what they were at `mark`. */
  editsSince(mark: number): Promise<FileEdit[]>;
  /** For a wait in the middle of a command's call. What changes meanwhile is not that command's doing. */
  aside<T>(wait: () => Promise<T>): Promise<T>;
}

const DEAF: WriteListener = { before() {}, missed() {}, ended() {} };

/** Keeps a session's changes under the data folder. Until there is one, it loads nothing and writes nothing. */
export function localJournal(
  place: JournalPlace,
  { notice = () => {}, expectsMonitor }: JournalOptions = {},
): LocalJournal {
  const recorded: Recorded[] = [];
  /** The turn that began before the recorder was loaded. */
  let turn: Parameters<Recorder["beginTurn"]> | undefined;
  let loading: Promise<Recorder> | undefined;
  let loaded: Recorder | undefined;
  let closed = false;
  let taken = 0;

  function recorder(): Promise<Recorder> {
    loading ??= import("./recorder.ts").then(async ({ Recorder }) => {
      loaded = new Recorder(place, recorded, notice);
      if (turn) loaded.beginTurn(...turn);
      if (closed) loaded.close();
      await loaded.ready;
      return loaded;
    });
    return loading;
  }

  function mark(): number {
    loaded?.settle();
    return recorded.length;
  }

  function filesSince(start: number): Change[] {
    return changedFiles(recorded.slice(start, mark()).filter((change) => "path" in change));
  }

  return {
    observer: {
      starting: async (command) =>
        command.readOnly && !command.terminal ? DEAF : (await recorder()).starting(command),
    },
    beginTurn(label, group) {
      turn = [label, group];
      loaded?.beginTurn(label, group);
    },
    async endTurn() {
      turn = undefined;
      await loaded?.endTurn();
    },
    load: () => void import("./recorder.ts"),
    warm() {
      if (!expectsMonitor?.()) void recorder().then((ready) => closed || ready.warm());
    },
    aroundFiles: async (paths, work) => (await recorder()).aroundFiles(paths, work),
    aroundCommand: async (work, say, signal, call = {}) => (await recorder()).aroundCommand(work, say, signal, call),
    coverProblem: async (call) => (await recorder()).coverProblem(call),
    aside: (wait) => (loaded ? loaded.aside(wait) : wait()),
    authorship() {
      const [start, unmonitored] = [mark(), loaded?.unmonitoredCalls ?? 0];
      return (path) => !loaded || loaded.unmonitoredCalls > unmonitored || loaded.wrote(path, start);
    },
    mark,
    unwatchedCommands: () => loaded?.unwatchedCommands ?? 0,
    changedSince: (start) => filesSince(start).map(({ path }) => path),
    async diffsSince(start) {
      const changes = filesSince(start);
      return changes.length === 0 ? [] : (await import("./file-edits.ts")).fileDiffs(place, changes);
    },
    rollBack: async (start) => (start < mark() ? (await recorder()).rollBack(start) : { left: [], notes: [] }),
    takeEdits() {
      const fresh = filesSince(taken);
      taken = recorded.length;
      if (fresh.length === 0) return undefined;
      return import("./file-edits.ts").then(({ fileEdits }) => fileEdits(place, fresh));
    },
    editsSince: async (start) => (await import("./file-edits.ts")).fileEdits(place, filesSince(start)),
    close() {
      closed = true;
      loaded?.close();
    },
  };
}
