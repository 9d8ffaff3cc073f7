import type { Conversation, ConversationOptions, WorkspaceActions } from "./conversation.ts";
import { historyActions, sessionActions } from "./history-actions.ts";
import { jobActions } from "./job-actions.ts";
import { runJob } from "./jobs.ts";
import { acceptOffer } from "./offers.ts";
import { OpenApprovals } from "./open-approvals.ts";
import type { Platform } from "./platform.ts";
import { savedActions } from "./saved-actions.ts";
import { configActions, goalActions, guardActions, modelActions } from "./setting-actions.ts";
import { asTyped, ConversationState } from "./state.ts";

/** Long enough for one name to be typed. */
const NAMES_FRESH_MS = 3000;

/** It closes `platform`. Rejects with a `LogError` when the session to go on with is not found, or is in use. */
export async function openConversation(platform: Platform, options: ConversationOptions = {}): Promise<Conversation> {
  const approvals = new OpenApprovals();
  const approver = options.approver && approvals.watch(options.approver);
  const state: ConversationState = new ConversationState(platform, { ...options, approver }, (job, signal) =>
    runJob(state, job, signal),
  );
  const { queue } = state;
  await begin(state).catch((error) => {
    state.close();
    throw error;
  });
  return {
    get status() {
      return state.status;
    },
    subscribe(listener) {
      listener({ type: "opened", past: state.current.past() });
      state.listeners.push(listener);
      platform.onNotice?.((text) => state.notice(text));
    },
    send: (draft, onBegin) => queue.add({ kind: "message", draft, onBegin }),
    runProgram: (draft, onBegin) => queue.add({ kind: "program", draft, onBegin }),
    steer: (text) => queue.add({ kind: "steer", draft: { text } }),
    accept: (offer) => acceptOffer(state, offer),
    cancel: () => queue.cancel().map(asTyped),
    stopSubagent: (id) => state.current.opened?.stopSubagent(id) ?? false,
    idle: () => queue.idle(),
    stop() {
      state.closing = true;
      queue.cancel();
      return queue.idle().then(() => state.save());
    },
    close: () => state.close(),
    answerApproval: (approval) => approvals.answer(approval),
    saved: savedActions(state),
    history: historyActions(state),
    goal: goalActions(state),
    guards: guardActions(state),
    jobs: jobActions(state),
    sessions: sessionActions(state),
    model: modelActions(state),
    config: configActions(state),
    workspace: workspaceActions(state),
  };
}

async function begin(state: ConversationState): Promise<void> {
  const { resume, modes, oneTurn, storedAtOnce } = state.options;
  const id = resume && (await state.platform.sessions.find(resume));
  if (id) await state.moveTo(id, modes);
  const { current } = state;
  if (resume && !id) current.addOpeningNotice("This workspace has no session to go on with, so this is a new one.");
  if (oneTurn) {
    state.listeners.push(oneTurn);
    state.platform.onNotice?.((text) => oneTurn({ type: "notice", text }));
  } else if (!storedAtOnce) return;
  // Opened now, so that a log that cannot be written stops the start, and the `session` event comes first.
  current.kept = true;
  void current.session;
  for (const event of current.openingEvents) oneTurn?.(event);
}

function workspaceActions(state: ConversationState): WorkspaceActions | undefined {
  const { commands } = state.platform;
  const { names } = state.platform.files;
  if (!commands || !names) return undefined;
  let known: { names: readonly string[]; until: number } | undefined;
  state.listeners.push((event) => {
    if (event.type === "result" ? event.changed.length > 0 : event.type === "undo" || event.type === "redo")
      known = undefined;
  });
  return {
    runCommand: (text) => state.queue.add({ kind: "command", draft: { text } }),
    sandboxReport: () => commands.sandboxReport(state.settings),
    takeEdits: () => state.current.opened?.takeEdits(),
    async fileNames(signal = new AbortController().signal) {
      signal.throwIfAborted();
      if (!known || performance.now() > known.until)
        known = { names: await names(signal), until: performance.now() + NAMES_FRESH_MS };
      return known.names;
    },
  };
}
