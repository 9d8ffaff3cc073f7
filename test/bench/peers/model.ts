// A scripted model for any agent: it makes the given calls, one a reply, on the wire that it is asked on, and then answers.
import { events } from "../../model/providers/streams.ts";
import { chatStream, chunk } from "../../support/model.ts";

export const ANSWER = "All done.";

const chatReply = (call, id) => [
  chunk({ role: "assistant" }),
  chatStream(call ? { name: call[0], args: JSON.stringify(call[1]) } : { text: ANSWER }, id),
];

function responsesReply(call, id) {
  const item = call
    ? { type: "function_call", call_id: id, name: call[0], arguments: JSON.stringify(call[1]) }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: ANSWER }] };
  return [
    events({ type: "response.created", response: { id } }),
    events({ type: "response.output_item.done", item }, { type: "response.completed", response: { id } }),
  ];
}

/** Each reply pauses for `pauseMs` after its first event, as a model does while it writes. `seen` adds up the pauses. */
export function scriptedModel(calls, pauseMs) {
  const seen = { firstRequestAt: 0, pausedMs: 0, requests: 0, lastRequest: "" };
  async function* stream([head, rest]) {
    yield head;
    const began = performance.now();
    if (pauseMs) await Bun.sleep(pauseMs);
    seen.pausedMs += performance.now() - began;
    yield rest;
  }
  const answering = (reply) => async (request) => {
    seen.firstRequestAt ||= performance.now();
    seen.lastRequest = await request.text();
    const step = seen.requests++;
    return new Response(stream(reply(calls[step], `call_${step}`)), {
      headers: { "content-type": "text/event-stream" },
    });
  };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    // The network is this run's own, and an agent's settings should be the same for every turn.
    port: 8000,
    routes: { "/v1/chat/completions": answering(chatReply), "/v1/responses": answering(responsesReply) },
    fetch: () => new Response("", { status: 404 }),
  });
  return { base: `http://127.0.0.1:${server.port}/v1`, seen, stop: () => server.stop(true) };
}
