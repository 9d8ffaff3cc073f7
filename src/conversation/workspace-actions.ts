// The workspace's files: taking changes back, showing them, and naming them.

import type { WorkspaceActions } from "./conversation.ts";
import type { State } from "./state.ts";
import { commandErrand } from "./turn-actions.ts";

/** Long enough for one name to be typed. */
const NAMES_FRESH_MS = 3000;

export function workspaceActions(state: State): WorkspaceActions {
  state.listen((event) => {
    if (event.type === "result" && event.changed.length > 0) state.fileNames = undefined;
  });

  return {
    runCommand: (line) => state.agenda.add(commandErrand(state, line)),
    sandboxReport: async () => (await import("../host/guard-status.ts")).sandboxLines(state.setup),
    takeEdits: () => state.held.opened?.takeEdits(),
    gitChanges: async (path, signal) => (await import("../host/git-changes.ts")).gitChanges(state.setup, path, signal),
    async fileNames(signal = new AbortController().signal) {
      signal.throwIfAborted();
      const known = state.fileNames;
      if (known && performance.now() < known.until) return known.names;
      const names = await (await import("../host/platform.ts")).localPlatform(state.setup).files.names(signal);
      state.fileNames = { names, until: performance.now() + NAMES_FRESH_MS };
      return names;
    },
  };
}
