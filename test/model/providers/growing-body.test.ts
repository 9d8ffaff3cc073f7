import { expect, test } from "bun:test";
import fc from "fast-check";
import { withProtocol } from "#model/protocols/protocol.ts";
import { WIRES } from "#model/providers/provider.ts";
import { wireProvider } from "#model/providers/wire.ts";
import { CONNECTION, failureOf } from "./asking.ts";

const TOOLS = [{ name: "run_code", description: "", parameters: {} }];
const text = fc.constantFrom("", " ", "word", '中文 "]}', "half \ud83d");
const id = fc.constantFrom("a", "a__2", "no good!", "abcdefghi");
const images = fc.constantFrom(undefined, undefined, [{ name: "p.png", mediaType: "image/png", data: "AAAA" }]);
const call = fc.record({ id, name: fc.constant("run_code"), arguments: fc.constantFrom('{"code":"1"}', "{") });
const written = fc.constantFrom(undefined, { protocol: "xml", text: "as written" });
const message = fc.oneof(
  fc.record({ type: fc.constant("user"), text, images }),
  fc.record({ type: fc.constant("assistant"), text, calls: fc.array(call, { maxLength: 2 }), written }),
  fc.record({ type: fc.constant("report"), id, ok: fc.boolean(), text, images }),
);
/** Most steps extend the history. Some take its end back first, as a rewind does, or change the system prompt. */
const step = fc.record({
  takenBack: fc.constantFrom(0, 0, 0, 0, 2),
  added: fc.array(message, { maxLength: 3 }),
  system: fc.constantFrom("s", "s", "s", "s", ""),
});
const connection = fc.record({
  wire: fc.constantFrom(...WIRES),
  model: fc.constantFrom("m", "mistral-large", "claude-sonnet-4-5"),
  extraBody: fc.constantFrom(undefined, { after: [1], stream: null }, { messages: null, input: "mine" }),
});

/** Gives a function from a request to its body. The body is read late, as after a redirect. */
function sender(protocol, settings) {
  const fetch = async (_, { body, signal }) => {
    await Promise.resolve();
    bodies.set(signal, new TextDecoder().decode(body));
    return new Response("", { status: 401 });
  };
  const bodies = new Map();
  const provider = withProtocol(protocol, wireProvider({ ...CONNECTION, ...settings }, fetch));
  return async (request) => {
    const { signal } = new AbortController();
    await failureOf(provider.reply({ tools: TOOLS, ...request }, () => {}, signal));
    return bodies.get(signal);
  };
}

test("a request's bytes do not depend on the requests before it", async () => {
  const agrees = async (protocol, settings, steps) => {
    const send = sender(protocol, settings);
    const messages = [];
    for (const { takenBack, added, system } of steps) {
      messages.splice(messages.length - takenBack, takenBack, ...added);
      const body = await send({ system, messages });
      expect(JSON.parse(body).model).toBe(settings.model);
      expect(body).toBe(await sender(protocol, settings)({ system, messages }));
    }
  };
  const protocol = fc.constantFrom("native-eos", "xml", "ctl");
  const steps = fc.array(step, { minLength: 8, maxLength: 8 });
  await fc.assert(fc.asyncProperty(protocol, connection, steps, agrees), { seed: 1, numRuns: 150 });
});

test("requests that overlap, and begin alike, each keep their own body", async () => {
  const send = sender("native-eos", {});
  const messages = ["one ".repeat(100), "two", "three"].map((text) => ({ type: "user", text }));
  const requests = [1, 2, 3].map((length) => ({ system: "s", messages: messages.slice(0, length) }));
  await send(requests[0]);
  const bodies = await Promise.all(requests.map(send));
  expect(bodies.map((body) => JSON.parse(body).messages.length)).toEqual([2, 3, 4]);
});
