// Moving between stored sessions, and editing them.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { codeOf, messageOf } from "../../guards/errors.ts";
import { deleteSession, forkSession } from "../session/edits.ts";
import { findSession, makeFolder } from "../session/folder.ts";
import { exportSession } from "../session/markdown.ts";
import { listSessions, storedPresets } from "../session/stored-sessions.ts";
import { printable } from "../text/printable.ts";
import type { SessionActions } from "./conversation.ts";
import { withPresets } from "./guard-actions.ts";
import type { State } from "./state.ts";

export function sessionActions(state: State): SessionActions {
  const { agenda } = state;
  const { folders } = state.setup;
  return {
    create: () => agenda.alone(async () => state.moveTo(state.hold())),
    open: (id) => agenda.alone(() => open(state, fullId(state, id))),
    list() {
      state.held.flush();
      return listSessions(folders.workspace).filter(({ messages }) => messages > 0);
    },
    delete: (id = state.held.id) => agenda.alone(async () => remove(state, fullId(state, id))),
    fork: (turn) =>
      agenda.alone(async () => {
        requireWords(state, "fork");
        const id = forkSession(folders, state.held.id, turn);
        state.moveTo(state.hold({ id }));
        return id;
      }),
    exportTo: (file, force) => exportTo(state, file, force),
  };
}

/** The present session may not be on disk yet. */
function fullId({ held, setup }: State, prefix: string): string {
  return prefix === held.id ? prefix : findSession(setup.folders.workspace, prefix);
}

async function open(state: State, id: string): Promise<void> {
  if (id === state.held.id) return;
  const stored = storedPresets(state.setup.folders, id);
  // As on the command line, presets named by a flag come first.
  const named = state.options.flags.preset && state.setup.presets.length > 0;
  const setup = stored.trusted && !named ? await withPresets(state, stored.presets) : state.setup;
  state.moveTo(state.hold({ id }, setup), setup);
}

function remove(state: State, id: string): string {
  if (id === state.held.id) {
    const stored = state.held.isStored;
    state.moveTo(state.hold());
    if (!stored) return id;
  }
  return deleteSession(state.setup.folders, id);
}

function requireWords({ held }: State, action: string): void {
  if (!held.isStored) throw new Error(`There is nothing to ${action} yet. Send a message first.`);
  held.flush();
}

function exportTo(state: State, file: string | undefined, force = false): string {
  requireWords(state, "export");
  const { workspace, home } = state.setup.folders;
  const { id } = state.held;
  const markdown = printable(exportSession(workspace, id));
  try {
    const path = file
      ? resolve(
          workspace,
          file.replace(/^~(?=\/)/, () => home),
        )
      : join(makeFolder(workspace, ".agent/exports"), `${id}-${Date.now()}.md`);
    writeFileSync(path, markdown, { flag: force && file ? "w" : "wx" });
    return path;
  } catch (error) {
    if (codeOf(error) === "EEXIST")
      throw Object.assign(new Error(`${file} exists. Give another name.`), { code: "EEXIST" });
    throw new Error(`Cannot write ${file ?? "the export"} (${messageOf(error)}). Give a path in a writable folder.`);
  }
}
