// Talking to the model, and running the user's commands.
import { messageOf } from "../../guards/errors.ts";
import { shownFrom } from "../../guards/paths.ts";
import type { DoneEvent } from "../agent/events.ts";
import type { UndoResult } from "../history/undo.ts";
import { isQuestion } from "../session/tally.ts";
import { dropLastReply, turnsOf } from "../session/turns.ts";
import type { Errand } from "./agenda.ts";
import { listed } from "./briefing.ts";
import type { Draft, HistoryActions } from "./conversation.ts";
import { userEvent } from "./replay.ts";
import type { State } from "./state.ts";
import { steeredTurn } from "./steered-turn.ts";

export function historyActions(state: State): HistoryActions {
  return {
    past: () => state.held.past(),
    turns: () => turnsOf(state.held.entries()).map(({ question }, index) => ({ turn: index + 1, text: question.text })),
    lastAnswer: () =>
      state.held.opened?.log.messages.findLast((message) => message.type === "assistant" && message.text.trim())?.text,
    rename(title) {
      state.held.rename(title);
      state.changed();
    },
    retry: () => retry(state),
    compact: () => state.agenda.alone((signal) => compact(state, signal)),
    undo: (force) => reverse(state, "undoTurn", force),
    redo: (force) => reverse(state, "redoTurn", force),
  };
}

function reverse(state: State, way: "undoTurn" | "redoTurn", force?: boolean): Promise<UndoResult> {
  const { folders, env } = state.setup;
  return state.agenda.alone(async (signal) => {
    const history = await import("../history/undo.ts");
    const place = { workspace: folders.workspace, data: folders.data, env };
    const change = (): Promise<UndoResult> => history[way](place, { session: state.held.id, force });
    const seat = state.setup.commons?.lease((text) => state.notice(text));
    const result = await (seat ? seat.alone(change, signal) : change());
    if (result.status !== "done") return result;
    state.fileNames = undefined;
    const paths = [...result.restored, ...result.removed].map((path) => shownFrom(folders.workspace, path));
    state.briefing.add(`The user has ${way === "undoTurn" ? "undone" : "redone"} changes to ${listed(paths)}.`);
    return result;
  });
}

export function turnErrand(state: State, draft: Draft, onBegin?: () => void): Errand {
  return {
    draft,
    async run(signal) {
      onBegin?.();
      state.emit(userEvent(draft));
      const done = await takeTurn(state, draft, signal).catch((error) => failToBegin(state, error));
      return done.status === "ok";
    },
  };
}

async function takeTurn(state: State, draft: Draft, signal: AbortSignal): Promise<DoneEvent> {
  const { session } = state.held;
  return steeredTurn(state, session, { ...draft, signal }, await state.model());
}

function failToBegin(state: State, error: unknown): DoneEvent {
  const { goal } = state.status;
  const done: DoneEvent = { type: "done", status: "error", text: "", goal, changed: [], error: messageOf(error) };
  state.emit(done);
  return done;
}

export function programErrand(state: State, draft: Draft, onBegin?: () => void): Errand {
  async function runIt(signal: AbortSignal): Promise<DoneEvent> {
    const { held } = state;
    const { session } = held;
    // Its changes are undone by the session's id.
    held.keep();
    const request = { text: "A program of the user's", check: draft.check, signal };
    const done = await session.runProgram(request, draft.text, `program_${session.log.length}`);
    if (done.changed.length > 0) state.briefing.add(`The user ran a program that changed ${listed(done.changed)}.`);
    return done;
  }
  return {
    draft,
    async run(signal) {
      onBegin?.();
      return (await runIt(signal).catch((error) => failToBegin(state, error))).status === "ok";
    },
  };
}

export function commandErrand(state: State, line: string): Errand {
  return {
    draft: { text: `!${line}` },
    async run(signal) {
      await state.held.session.runCommand(line, signal);
      return true;
    },
  };
}

function retry(state: State): void {
  state.agenda.requireIdle();
  const log = state.held.opened?.log;
  const since = log?.messages.slice(log.messages.findLastIndex(isQuestion)) ?? [];
  const question = log && dropLastReply(log);
  if (!question) throw new Error("There is no message to ask again. Send one first.");
  state.showAnew();
  state.agenda.add(turnErrand(state, { text: question.text, images: question.images }));
  // What the user said or ran since is theirs, and not part of the reply.
  for (const message of since) {
    if (message.type === "user" && message.steering) state.agenda.steer(message.text);
    if (message.type === "user" && message.program) state.briefing.add(message.text);
  }
}

async function compact(state: State, signal: AbortSignal): ReturnType<HistoryActions["compact"]> {
  const context = state.held.opened?.context;
  if (!context) return undefined;
  const before = context.used();
  try {
    const shrank = await context.compact(await state.model(), "user", signal);
    return shrank ? { before, after: context.used() } : undefined;
  } catch (error) {
    throw signal.aborted ? new Error("The compaction was stopped. The history is as it was.") : error;
  }
}
