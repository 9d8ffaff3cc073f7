import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { wireProvider } from "#model/providers/wire.ts";
import { chunk } from "#test/support/model.ts";
import { CONNECTION, failureOf } from "./asking.ts";
import { block, events, item } from "./streams.ts";

const user = (text) => ({ type: "user", text });
const STALE = "Invalid `signature` in `thinking` block";

/** A signed reply on each wire. */
const SIGNING = {
  anthropic: (signature) =>
    block(0, { type: "thinking", thinking: "Hmm", signature }) +
    block(1, { type: "text", text: "Hi" }) +
    events({ type: "message_stop" }),
  responses: (encrypted_content) =>
    item(0, { type: "reasoning", id: "rs_1", summary: [], encrypted_content }) +
    item(1, { type: "message", id: "msg_1" }, "output_text", "Hi") +
    events({ type: "response.completed", response: {} }),
  chat: (signature) =>
    chunk({ reasoning_details: [{ type: "reasoning.text", text: "Hmm", signature }] }) +
    chunk({ content: "Hi" }, "stop"),
};

/** Signs each reply with its account and all that came before, and refuses a signature that no longer fits. */
function bindingServer(wire) {
  const server = { account: "a", refusals: 0, signaturesSeen: 0, fetch: undefined };
  server.fetch = async (_, init) => {
    const { system, instructions, tools, messages, input } = JSON.parse(new TextDecoder().decode(init.body));
    const history = messages ?? input;
    const sign = (end) =>
      `SIG${Bun.hash(JSON.stringify([server.account, system, instructions, tools, history.slice(0, end)]))}`;
    const found = history.map((entry) => /SIG\d+/.exec(JSON.stringify(entry))?.[0]);
    server.signaturesSeen = found.filter(Boolean).length;
    if (found.every((signature, at) => !signature || signature === sign(at)))
      return new Response(SIGNING[wire](sign()));
    server.refusals++;
    return Response.json({ error: { message: STALE } }, { status: 400 });
  };
  return server;
}

/** Each turn is taken by a new provider, from a history that has been through JSON, as after a resume. */
function conversation(wire) {
  const server = bindingServer(wire);
  const request = { system: "s", tools: [], messages: [] };
  const pieces = [];
  const turn = async () => {
    request.messages.push(user("Go"));
    const provider = wireProvider({ ...CONNECTION, wire }, server.fetch);
    const { message } = await provider.reply(request, (piece) => pieces.push(piece), new AbortController().signal);
    request.messages = JSON.parse(JSON.stringify([...request.messages, message]));
    return server.signaturesSeen;
  };
  return { server, request, pieces, turn };
}

const CHANGES = {
  nothing: () => {},
  system: (request) => Object.assign(request, { system: `${request.system}+` }),
  systemBack: (request) => Object.assign(request, { system: "s" }),
  tools: (request) => request.tools.push({ name: "f", description: "", parameters: {} }),
  compaction: (request) => request.messages.splice(0, 2, user("A summary")),
  rewind: (request) => request.messages.splice(-2),
};

describe.each(Object.keys(SIGNING))("signed reasoning on the %s wire", (wire) => {
  test.each(["system", "tools", "compaction"])(
    "goes back until a change of %s, and then starts again",
    async (change) => {
      const { server, request, turn } = conversation(wire);
      expect([await turn(), await turn(), await turn()]).toEqual([0, 1, 2]);
      CHANGES[change](request);
      expect([await turn(), await turn(), server.refusals]).toEqual([0, 1, 0]);
    },
  );

  test("is never refused, whatever happens to the conversation", async () => {
    const property = fc.asyncProperty(fc.array(fc.constantFrom(...Object.keys(CHANGES))), async (changes) => {
      const { server, request, turn } = conversation(wire);
      for (const change of changes) {
        CHANGES[change](request);
        await turn();
      }
      expect(server.refusals).toBe(0);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("stored with no digest of its prefix, as by the first release, is left out", async () => {
    const { server, request, turn } = conversation(wire);
    await turn();
    const { prefix: _, ...native } = request.messages[1].native;
    request.messages[1].native = native;
    expect([await turn(), await turn(), server.refusals]).toEqual([0, 1, 0]);
  });

  test("that is refused all the same costs one request, once", async () => {
    const { server, pieces, turn } = conversation(wire);
    await turn();
    server.account = "b";
    expect([await turn(), await turn(), await turn(), server.refusals]).toEqual([0, 1, 2, 1]);
    expect(pieces.filter(({ type }) => type === "retry")).toHaveLength(1);
  });

  test("is given up on when leaving it out does not help", async () => {
    const { server, turn } = conversation(wire);
    await turn();
    server.fetch = async () => {
      server.refusals++;
      return new Response(STALE, { status: 400 });
    };
    expect([(await failureOf(turn())).message, server.refusals]).toEqual([expect.stringContaining(STALE), 2]);
  });
});
