import { onTestFinished } from "bun:test";
import { loadSetup } from "#cli/invocation.ts";
import { findEndpoint, withKey } from "#config/connection.ts";
import { openLocalConversation } from "#platform/local/conversation.ts";
import { KEY, startModel } from "../support/model.ts";
import { scratch } from "../support/scratch.ts";

export const never = (signal) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

/** A conversation with a scripted model, in a scratch workspace. `approve` stands for the user at a prompt. */
export async function talking(replies = [], { files = {}, flags = {}, env = {}, approve, place, resume } = {}) {
  let talk;
  onTestFinished(() => talk?.close());
  const p = place ?? scratch(files);
  const model = startModel(replies);
  onTestFinished(model.stop);
  const given = { workspace: p.root, "api-base": model.base, "api-key": KEY, model: "m", typecheck: "off", ...flags };
  const variables = { ...p.env, ...env };
  const setup = await loadSetup({ flags: given, words: [], env: variables }, "standard");
  const connection = withKey(findEndpoint(given, variables, setup.settings, p.config), variables);
  const approver = { approve: approve ?? (async () => ({ answer: "once" })), answer: async () => "yes" };
  talk = await openLocalConversation({ setup, connection, flags: given, approver, resume });
  const events = [];
  talk.subscribe((event) => events.push(event));
  return {
    p,
    talk,
    requests: model.requests,
    all: (type) => events.filter((event) => event.type === type),
    /** All that the model was told in its last request, but for the system prompt. */
    told: () => JSON.stringify(model.requests.at(-1).messages.slice(1)),
    say(text) {
      talk.send({ text });
      return talk.idle();
    },
  };
}
