// A workspace's sessions on this machine's disk.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { SessionStore, StoredLog } from "#conversation/platform.ts";
import type { Folders } from "#guards/config/folders.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { deleteSession, forkSession } from "#log/edits.ts";
import { FileStore } from "#log/file-store.ts";
import { makeFolder, newSessionId } from "#log/folder.ts";
import { exportSession } from "#log/markdown.ts";
import { Marks } from "#log/marks.ts";
import { chooseSession, listSessions, readSession, storedPresets } from "#log/stored-sessions.ts";
import { TranscriptStore } from "#log/transcripts.ts";
import { printable } from "#text/printable.ts";

/** `secrets` is called as each log opens, and gives the list that is kept out of it. */
export function localSessions(
  folders: Folders,
  notice: (text: string) => void,
  secrets: () => readonly string[],
): SessionStore {
  const { workspace } = folders;

  function openLog(id: string, existing = false): StoredLog {
    const chosen = existing ? storedPresets(folders, id) : undefined;
    const onLoss = ({ message }: Error): void => notice(`The end of this session was not saved. ${message}`);
    const store = new FileStore(workspace, id, { existing, keys: secrets(), onLoss });
    return {
      id,
      store,
      past: store.past,
      presets: chosen?.trusted ? chosen.presets : undefined,
      marks: new Marks(folders.data, id),
      entries() {
        store.flush();
        return readSession(workspace, id);
      },
      subagentLog: () => new TranscriptStore(workspace, id, store),
    };
  }

  return {
    newId: newSessionId,
    list: async () => listSessions(workspace),
    find: async (resume) => chooseSession(workspace, resume),
    create: openLog,
    open: async (id) => openLog(id, true),
    delete: (id) => void deleteSession(folders, id),
    fork: (id, turn) => forkSession(folders, id, turn),
    exportTo: (id, file, force) => exportTo(folders, id, file, force),
  };
}

function exportTo({ workspace, home }: Folders, id: string, file: string | undefined, force = false): string {
  const markdown = printable(exportSession(workspace, id));
  const given = file?.replace(/^~(?=\/)/, () => home);
  try {
    const path = given
      ? resolve(workspace, given)
      : join(makeFolder(workspace, ".agent/exports"), `${id}-${Date.now()}.md`);
    writeFileSync(path, markdown, { flag: force && file ? "w" : "wx" });
    return path;
  } catch (error) {
    if (codeOf(error) === "EEXIST")
      throw Object.assign(new Error(`${file} exists. Give another name.`), { code: "EEXIST" });
    throw new Error(`Cannot write ${file ?? "the export"} (${messageOf(error)}). Give a path in a writable folder.`);
  }
}
