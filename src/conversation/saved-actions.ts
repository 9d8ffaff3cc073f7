// The user's saved commands and scripts, as a conversation offers them.
import type { ResultEvent } from "#agent/events.ts";
import { type ProgramRequest, readCall } from "#agent/run-code.ts";
import type { SavedCommand } from "#extensions/saved/saved.ts";
import type { Entry } from "#log/entry.ts";
import type { ConversationEvent, SavedActions } from "./conversation.ts";
import type { ConversationState } from "./state.ts";

/** Long enough for one name to be typed. */
const FRESH_MS = 1500;
/** A program that only keeps the plan up to date is not what the user means. */
const PLAN_TOOL = /_goal$|^todo_write$/;

export function savedActions(state: ConversationState): SavedActions | undefined {
  const { extensions } = state.platform;
  if (!extensions) return undefined;
  let known: { commands: SavedCommand[]; until: number } | undefined;
  let follow: ((event: ConversationEvent) => void) | undefined;
  state.listeners.push((event) => follow?.(event));
  return {
    list() {
      if (!known || performance.now() > known.until)
        known = { commands: extensions.savedCommands(), until: performance.now() + FRESH_MS };
      return known.commands;
    },
    runScript(draft) {
      state.queue.requireIdle();
      return new Promise((resolve) => {
        let result: ResultEvent | undefined;
        follow = (event) => {
          if (event.type === "result") result = event;
          if (event.type !== "done") return;
          follow = undefined;
          resolve(result);
        };
        state.queue.add({ kind: "program", draft });
      });
    },
    async save(typed, options) {
      const program = lastGoodProgram(state.current.stored?.entries() ?? []);
      if (!program)
        throw new Error("No program of this session has ended well yet. Have the work done once, then save.");
      const file = await extensions.saveScript(program, typed, options);
      known = undefined;
      return file;
    },
  };
}

/** Of the model's programs. Their inputs are kept only in the model's own call. */
function lastGoodProgram(entries: readonly Entry[]): ProgramRequest | undefined {
  const calls = entries.flatMap((entry) => (entry.type === "assistant" ? entry.calls : []));
  for (const [at, result] of [...entries.entries()].reverse()) {
    if (result.type !== "result" || !result.ok) continue;
    const start = entries.findLastIndex((entry, index) => index < at && entry.type === "program");
    const program = entries[start];
    const call = calls.findLast(({ id }) => id === result.program);
    const tools = entries.slice(start, at).flatMap((entry) => (entry.type === "call" ? entry.tool : []));
    if (program?.type !== "program" || !call || (tools.length > 0 && tools.every((tool) => PLAN_TOOL.test(tool))))
      continue;
    const request = readCall(call, false, []);
    return { ...program, inputs: "inputs" in request ? request.inputs : undefined };
  }
  return undefined;
}
