// Running what the user sent: a message, a program or a command.

import type { DoneEvent } from "#agent/events.ts";
import { hinted } from "#text/error-codes.ts";
import type { Draft } from "./conversation.ts";
import { listed, tellPlanMode } from "./model-notes.ts";
import { planSteps } from "./offers.ts";
import { userEvent } from "./replay.ts";
import type { ConversationState } from "./state.ts";
import type { Job } from "./turn-queue.ts";

/** Never rejects. False when it failed. */
export async function runJob(
  state: ConversationState,
  { kind, draft, onBegin, woken }: Job,
  signal: AbortSignal,
): Promise<boolean> {
  const { current } = state;
  try {
    onBegin?.();
    state.logOutsideUndos();
    state.inTurn = true;
    state.offer = undefined;
    if (!woken && (kind === "message" || kind === "steer")) state.emit(userEvent(draft));
    const { session } = current;
    state.logModes();
    if (state.platform.policies.hasChanged?.(state.settings))
      state.revise(await state.withPresets(state.settings.presets));
    if (kind !== "command")
      return (await (kind === "program" ? runProgram : converse)(state, { ...draft, woken }, signal)).status === "ok";
    await session.runCommand(draft.text, signal);
    return true;
  } catch (error) {
    const { goal } = state.status;
    const text = hinted(error, state.platform.hints);
    if (kind === "command") state.notice(text);
    else state.emit({ type: "done", status: "error", text: "", goal, changed: [], error: text });
    return false;
  } finally {
    state.inTurn = false;
    if (current.opened) current.deliverNotes();
    await state.save();
  }
}

/** Before each step, the model is told what the user has said and done since the last. */
async function converse(
  state: ConversationState,
  draft: Draft & Pick<Job, "woken">,
  signal: AbortSignal,
): Promise<DoneEvent> {
  const { session } = state.current;
  const { log } = session;
  const model = await state.platform.models.connect(state.settings.tuning);
  const beforeStep = (): void => {
    state.logOutsideUndos();
    state.current.deliverNotes();
    tellPlanMode(log, state.planning);
    for (const text of state.queue.takeSteers()) {
      log.append({ type: "user", from: "host", steering: true, text });
      state.emit(userEvent({ text, steering: true }));
    }
  };
  tellPlanMode(log, state.planning);
  const todos = draft.woken ? session.plan.todos : state.nextTodos;
  state.nextTodos = undefined;
  const isPlan = (answer: string): boolean => state.planning && !draft.answerSchema && planSteps(answer).length > 0;
  return session.turn({ ...draft, todos, isPlan, signal, beforeStep }, model);
}

async function runProgram(
  state: ConversationState,
  { text, check, name, inputs, isScript }: Draft,
  signal: AbortSignal,
): Promise<DoneEvent> {
  const { current } = state;
  const { session } = current;
  // Its changes are undone by the session's id.
  current.kept = true;
  const request = { text: name ?? "A program of the user's", check, inputs, isScript, signal };
  if (state.options.kind === "run") return session.runProgram(request, text);
  const done = await session.runProgram(request, text, `program_${session.log.length}`);
  if (done.changed.length > 0) state.tell(`The user ran a program that changed ${listed(done.changed)}.`);
  return done;
}
