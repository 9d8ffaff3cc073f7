import { extensionActions } from "../extensions/actions.ts";
import type { Conversation } from "./conversation.ts";
import { goalActions } from "./goal-actions.ts";
import { configActions, guardActions } from "./guard-actions.ts";
import { modelActions } from "./model-actions.ts";
import { sessionActions } from "./session-actions.ts";
import { type ConversationOptions, State } from "./state.ts";
import { historyActions, programErrand, turnErrand } from "./turn-actions.ts";
import { workspaceActions } from "./workspace-actions.ts";

/** Throws a `LogError` when the session to go on with is not found, or is in use. */
export function openConversation(options: ConversationOptions): Required<Conversation> {
  const state: State = new State(options, (draft) => turnErrand(state, draft));
  const conversation: Required<Conversation> = {
    get status() {
      return state.status;
    },
    subscribe: (listener) => state.subscribe(listener),
    send: (draft, onBegin) => state.agenda.add(turnErrand(state, draft, onBegin)),
    runProgram: (draft, onBegin) => state.agenda.add(programErrand(state, draft, onBegin)),
    steer: (text) => state.agenda.steer(text),
    cancel: () => state.agenda.cancel(),
    idle: () => state.agenda.idle(),
    close: () => state.close(),
    history: historyActions(state),
    goal: goalActions(state),
    guards: guardActions(state),
    sessions: sessionActions(state),
    model: modelActions(state),
    config: configActions(state),
    workspace: workspaceActions(state),
    extensions: extensionActions(state.setup, {
      id: () => state.status.id,
      tuning: () => state.setup.tuning,
      reloadPolicies: () => conversation.config.setPresets(state.setup.presets),
    }),
  };
  return conversation;
}
