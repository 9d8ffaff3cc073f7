import { expect, test } from "bun:test";
import { defaultWire } from "#model/providers/presets.ts";
import { wireProvider } from "#model/providers/wire.ts";
import { chatStream, chunk } from "#test/support/model.ts";
import { ask, CONNECTION, failureOf, sent } from "./asking.ts";
import { events } from "./streams.ts";

const REQUEST = { system: "s", messages: [], tools: [] };
const reply = (provider) => provider.reply(REQUEST, () => {}, new AbortController().signal);

test.each([
  [{ base: "https://api.openai.com/v1", model: "gpt-4.1" }, "responses"],
  [{ base: "https://eu.api.openai.com/v1" }, "responses"],
  [{ provider: "openai", model: "gpt-4.1" }, "chat"],
  [{ provider: "openai", model: "gpt-5.2" }, "chat"],
  [{ model: "gpt-5.5" }, "responses"],
  [{ model: "gpt-5.4-2026-03-05" }, "responses"],
  [{ provider: "openrouter", model: "openai/gpt-5.5" }, "chat"],
  [{ wire: "anthropic", model: "gpt-5.5" }, "anthropic"],
])("the default wire for %j is %s", (where, wire) => {
  expect(defaultWire({ ...CONNECTION, ...where })).toBe(wire);
});

test("on the chat wire, a newer OpenAI model gets its tools or an effort, never both", async () => {
  const tools = [{ name: "f", description: "", parameters: {} }];
  expect((await sent({ model: "gpt-5.5" }, { tools })).body.reasoning_effort).toBeUndefined();
  expect((await sent({ model: "gpt-5.5" })).body.reasoning_effort).toBe("xhigh");
});

test("a server without the Responses API is asked on the preset's wire from then on, unless the user chose", async () => {
  const paths = [];
  const fetch = async (url) => {
    paths.push(url.split("/").at(-1));
    return url.endsWith("/responses") ? new Response("", { status: 404 }) : new Response(chatStream({ text: "Hi" }));
  };
  const provider = wireProvider({ ...CONNECTION, wire: "responses", presetWire: "chat" }, fetch);
  expect([(await reply(provider)).message.text, (await reply(provider)).message.text]).toEqual(["Hi", "Hi"]);
  expect(paths).toEqual(["responses", "completions", "completions"]);
  expect((await failureOf(ask(fetch, { wire: "responses" }))).status).toBe(404);
});

test("a rejected key is renewed once for a request, and kept, and not shown", async () => {
  let good = "token-number-1";
  let runs = 0;
  const fetch = async (_, { headers: { authorization } }) =>
    authorization === `Bearer ${good}`
      ? new Response(chatStream({ text: "Hi" }))
      : new Response(`bad ${authorization}`, { status: 401 });
  const provider = wireProvider({ ...CONNECTION, renewKey: async () => `token-number-${++runs}` }, fetch);
  await reply(provider);
  await reply(provider);
  expect(runs).toBe(1);
  good = "none";
  expect([(await failureOf(reply(provider))).message, runs]).toEqual([expect.stringContaining("bad Bearer [key]"), 2]);
});

/** Sends what `next` gives, every millisecond, until it gives nothing. */
const trickle = (next) => async () =>
  new Response(
    new ReadableStream({
      async pull(stream) {
        await Bun.sleep(1);
        const text = next();
        if (text) stream.enqueue(Buffer.from(text));
        else stream.close();
      },
    }),
  );

test.each([
  ["chat", ": keep-alive\n\n"],
  ["chat", "\n"],
  ["chat", chunk({ content: "" })],
  ["anthropic", events({ type: "ping" })],
  ["responses", events({ type: "keepalive" })],
])("a %s stream of nothing but %j stalls", async (wire, keepAlive) => {
  const error = await failureOf(
    reply(
      wireProvider(
        { ...CONNECTION, wire },
        trickle(() => keepAlive),
        20,
      ),
    ),
  );
  expect(error).toMatchObject({ kind: "transient", code: "stall", message: expect.stringContaining("keep-alives") });
});

test("a reply that goes on writing does not stall", async () => {
  const chunks = [...Array(30).fill(chunk({ content: "a" })), chunk({ content: "." }, "stop")];
  const { message } = await reply(
    wireProvider(
      CONNECTION,
      trickle(() => chunks.shift()),
      5,
    ),
  );
  expect(message.text).toHaveLength(31);
});
