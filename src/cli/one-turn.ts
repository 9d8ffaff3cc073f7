// What `--headless` and `run` share: a conversation that runs one turn, with nobody to ask.
import type { DoneEvent, Emit } from "#agent/events.ts";
import type { Conversation, ConversationEvent, ConversationOptions } from "#conversation/conversation.ts";
import { endedWords } from "#conversation/job-actions.ts";
import { openConversation } from "#conversation/open-conversation.ts";
import type { Platform } from "#conversation/platform.ts";
import { closeOnExit, complain, interruption } from "./process.ts";

interface OneTurn extends Pick<ConversationOptions, "kind" | "resume" | "modes"> {
  /** Receives the agent's events, which are those of `--json`. */
  emit: Emit;
  start(conversation: Conversation): void;
}

export async function oneTurn(platform: Platform, { emit, start, ...options }: OneTurn): Promise<DoneEvent> {
  const { promise, resolve } = Promise.withResolvers<DoneEvent>();
  function receive(event: ConversationEvent): void {
    if (event.type === "done") resolve(event);
    const { type } = event;
    if (type !== "status" && type !== "opened" && type !== "user" && type !== "mode" && !("restored" in event))
      emit(event);
  }
  const conversation = closeOnExit(await openConversation(platform, { ...options, oneTurn: receive }));
  interruption().addEventListener("abort", () => conversation.cancel());
  start(conversation);
  const done = await promise;
  if (done.error) complain(done.error);
  const ended = endedWords(conversation.jobs.list());
  if (ended) complain(ended.en);
  return done;
}
