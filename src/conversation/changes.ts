// The changes of a turn, of a session or since the last commit, as the user may be shown them.
import { resolve } from "node:path";
import type { Shown } from "#agent/shown-diffs.ts";
import { within } from "#guards/paths.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { ChangeScope } from "./conversation.ts";
import type { ConversationState } from "./state.ts";

export async function changesOf(state: ConversationState, scope: ChangeScope, path?: string): Promise<Shown> {
  const diffs = await (scope === "git" ? uncommitted(state, path) : recorded(state, scope, path));
  // The session's guards say which files are hidden.
  return diffs.length === 0 ? { diffs, unlisted: 0 } : (await state.current.session.programs()).shown(diffs);
}

function recorded(
  { platform, current }: ConversationState,
  scope: "turn" | "session",
  path?: string,
): Promise<FileDiff[]> {
  const wanted = path && resolve(platform.workspace, path);
  return platform.files.diffs({
    session: current.id,
    lastTurn: scope === "turn",
    includes: (changed) => !wanted || within(wanted, changed) !== undefined,
  });
}

function uncommitted({ platform }: ConversationState, path?: string): Promise<FileDiff[]> {
  if (!platform.files.gitDiffs)
    throw new Error("There is no git here. /diff session shows all that this session changed.");
  return platform.files.gitDiffs(path);
}
