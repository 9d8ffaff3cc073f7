// Going back to an earlier message or program: with the files, the conversation or both.
import type { Entry } from "#log/entry.ts";
import { type RewindPoint, rewindMessages, rewindPoints } from "#log/rewind.ts";
import type { UndoResult } from "#system/undo/undo.ts";
import { shortened } from "#text/printable.ts";
import type { RewindChoice, RewindRequest } from "./conversation.ts";
import { listed } from "./model-notes.ts";
import { typedText } from "./replay.ts";
import type { ConversationState } from "./state.ts";
import { undoEntry } from "./undo-entry.ts";

export function rewindChoices(state: ConversationState): RewindChoice[] {
  const entries = state.current.stored?.entries() ?? [];
  const changed = new Set<string>();
  let end = entries.length;
  const newestFirst = rewindPoints(entries)
    .reverse()
    .map(({ text, step, index }): RewindChoice => {
      for (const path of changedIn(entries.slice(index, end))) changed.add(path);
      end = index;
      return { kind: step === undefined ? "message" : "program", text: typedText(text), changedSince: changed.size };
    });
  return newestFirst.reverse();
}

export async function rewind(
  state: ConversationState,
  request: RewindRequest,
  signal: AbortSignal,
): Promise<UndoResult> {
  state.logOutsideUndos();
  const entries = state.current.stored?.entries() ?? [];
  const point = rewindPoints(entries)[request.point - 1];
  if (!point) throw new Error(`There is no point ${request.point} to go back to. /rewind lists them.`);
  const later = entries.slice(point.index);
  // The files go first, since they can refuse, and then nothing must have changed.
  const result: UndoResult = request.files
    ? await rewindFiles(state, point, later, { force: request.force, signal })
    : { status: "nothing" };
  if (result.status === "edited" || result.status === "running") return result;
  if (request.conversation) rewindConversation(state, entries, point);
  const kept = request.files ? [] : [...new Set(changedIn(later))];
  if (kept.length > 0)
    state.tell(
      `The user took back part of this conversation, in which ${listed(kept)} changed. The files were not put back.`,
    );
  if (result.status === "done") state.logUndo({ ...undoEntry("undo", result, state.platform.workspace), rewind: true });
  await state.save();
  return result;
}

async function rewindFiles(
  { platform, current }: ConversationState,
  point: RewindPoint,
  later: readonly Entry[],
  options: { force?: boolean; signal: AbortSignal },
): Promise<UndoResult> {
  const program = later.find((entry) => entry.type === "program");
  if (!program) return { status: "nothing" };
  if (program.began === undefined)
    throw new Error(
      "An older cst-ptc logged that point, with no time to put the files back to. Use /undo, turn by turn.",
    );
  const label = shortened(typedText(point.text), 100);
  return platform.files.rewind({ ...options, session: current.id, since: program.began, label });
}

function rewindConversation(state: ConversationState, entries: readonly Entry[], point: RewindPoint): void {
  const { log, plan } = state.current.session;
  rewindMessages(log, entries, point);
  plan.setTodos([]);
  // A goal that was set since then goes. The one before it is not brought back, as anyone may have written its check into the log.
  const earlier = entries.slice(0, point.index).findLast((entry) => entry.type === "goal");
  if (plan.goal && plan.goal.objective !== earlier?.goal.objective) {
    plan.clearGoal();
    log.append({ type: "goal_cleared" });
  }
  state.showAnew();
}

function changedIn(entries: readonly Entry[]): string[] {
  return entries.flatMap((entry) => (entry.type === "result" ? entry.changed : []));
}
