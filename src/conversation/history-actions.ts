// Reading the session's history, changing it (a retry, a compaction, an undo), and moving to another session.

import type { UndoEntry } from "#log/entry.ts";
import { isQuestion } from "#log/tally.ts";
import { dropLastReply, turnsOf } from "#log/turns.ts";
import type { UndoResult } from "#system/undo/undo.ts";
import { hinted } from "#text/error-codes.ts";
import type { HistoryActions, SessionActions } from "./conversation.ts";
import type { ConversationState } from "./state.ts";
import { undoEntry } from "./undo-entry.ts";

export function historyActions(state: ConversationState): HistoryActions {
  return {
    past() {
      state.logOutsideUndos();
      return state.current.past();
    },
    turns: () =>
      turnsOf(state.current.stored?.entries() ?? []).map(({ question }, at) => ({ turn: at + 1, text: question.text })),
    lastAnswer: () =>
      state.current.opened?.log.messages.findLast((message) => message.type === "assistant" && message.text.trim())
        ?.text,
    rename(title) {
      state.current.rename(title);
      state.changed();
      void state.save();
    },
    retry: () => retry(state),
    compact: () => state.queue.alone((signal) => compact(state, signal)),
    undo: (force, turn) => reverse(state, "undo", force, turn),
    redo: (force, turn) => reverse(state, "redo", force, turn),
    rewindPoints: async () => (await import("./rewind.ts")).rewindChoices(state),
    rewind: (request) =>
      state.queue.alone(async (signal) => (await import("./rewind.ts")).rewind(state, request, signal)),
    changes: async (scope, path) => (await import("./changes.ts")).changesOf(state, scope, path),
    review: async (prompt) => (await import("./review.ts")).startReview(state, prompt),
    async context() {
      const programs = (state.current.stored?.entries() ?? []).filter((entry) => entry.type === "program");
      return state.current.opened?.context.breakdown(new Map(programs.map(({ id, description }) => [id, description])));
    },
  };
}

function reverse(
  state: ConversationState,
  type: UndoEntry["type"],
  force?: boolean,
  turn?: number,
): Promise<UndoResult> {
  return state.queue.alone(async (signal) => {
    state.logOutsideUndos();
    if (turn !== undefined && turn !== state.status[`${type}Turn`]) return { status: "nothing" };
    const result = await state.platform.files[type]({ session: state.current.id, force, signal });
    if (result.status !== "done") return result;
    state.logUndo(undoEntry(type, result, state.platform.workspace));
    await state.save();
    return result;
  });
}

function retry(state: ConversationState): void {
  state.queue.requireIdle();
  const log = state.current.opened?.log;
  const since =
    log?.messages.slice(log.messages.findLastIndex(isQuestion)).filter((message) => message.type === "user") ?? [];
  const question = log && dropLastReply(log);
  if (!question) throw new Error("There is no message to ask again. Send one first.");
  // Notes of what the user did since are not part of the reply, so the model is told them again.
  for (const { text, program, note } of since) if (program || note) state.tell(text);
  state.showAnew();
  state.queue.add({ kind: "message", draft: { text: question.text, images: question.images } });
  for (const { text, steering } of since) if (steering) state.queue.add({ kind: "steer", draft: { text } });
}

async function compact(state: ConversationState, signal: AbortSignal): ReturnType<HistoryActions["compact"]> {
  const context = state.current.opened?.context;
  if (!context) return undefined;
  const before = context.used();
  try {
    const shrank = await context.compact(await state.platform.models.connect(state.settings.tuning), "user", signal);
    await state.save();
    return shrank ? { before, after: context.used() } : undefined;
  } catch (error) {
    throw new Error(
      signal.aborted ? "The compaction was stopped. The history is as it was." : hinted(error, state.platform.hints),
    );
  }
}

export function sessionActions(state: ConversationState): SessionActions | undefined {
  const { queue } = state;
  const { sessions } = state.platform;
  const { fork, exportTo } = sessions;
  if (!fork || !exportTo) return undefined;

  /** The present session may not be stored yet. */
  const fullId = async (id: string): Promise<string> =>
    id === state.current.id ? id : ((await sessions.find({ id })) ?? id);
  function storedId(action: string): string {
    if (!state.current.isStored) throw new Error(`There is nothing to ${action} yet. Send a message first.`);
    state.current.stored?.store.flush();
    return state.current.id;
  }
  return {
    async list() {
      state.current.stored?.store.flush();
      return (await sessions.list()).filter(({ messages }) => messages > 0);
    },
    create: () => queue.alone(() => state.moveTo()),
    open: (start) =>
      queue.alone(async () => {
        const id = await fullId(start);
        if (id !== state.current.id) await state.moveTo(id);
      }),
    delete: (start = state.current.id) =>
      queue.alone(async () => {
        const id = await fullId(start);
        const { current } = state;
        if (id === current.id) await state.moveTo();
        if (id !== current.id || current.isStored) await sessions.delete(id);
        return id;
      }),
    fork: (turn) =>
      queue.alone(async () => {
        const id = fork(storedId("fork"), turn);
        await state.moveTo(id);
        return id;
      }),
    exportTo: (file, force) => exportTo(storedId("export"), file, force),
  };
}
