import { describe, expect, test } from "bun:test";
import { chunk, KEY } from "#test/support/model.ts";
import { ask, sent } from "./asking.ts";
import { CALLS, STREAMS } from "./streams.ts";

const WIRES = Object.keys(STREAMS);
const IMAGE = { name: "a.png", mediaType: "image/png", data: "UElY" };
const user = (text, images?) => ({ type: "user", text, images });
const report = (id, text = "ok", images?) => ({ type: "report", id, ok: true, text, images });
const said = (text, ...ids) => ({ type: "assistant", text, calls: ids.map((id) => ({ ...CALLS[0], id })) });
const turnsOf = ({ body }) => body.input ?? body.messages.filter(({ role }) => role !== "system");

async function historyFrom(stream, connection) {
  const { message } = await ask(async () => new Response(stream), connection, { messages: [user("Go")] });
  return JSON.parse(JSON.stringify([user("Go"), message, ...message.calls.map(({ id }) => report(id))]));
}

async function echoed(stream, connection) {
  return turnsOf(await sent(connection, { messages: await historyFrom(stream, connection) })).slice(1);
}

describe.each(WIRES)("the %s wire", (wire) => {
  test("sends its reasoning to no other wire, provider or model", async () => {
    const messages = await historyFrom(STREAMS[wire], { wire });
    const others = WIRES.filter((other) => other !== wire).map((other) => ({ wire: other }));
    for (const other of [...others, { wire, model: "n" }, { wire, provider: "p" }]) {
      expect(JSON.stringify((await sent(other, { messages })).body)).not.toMatch(/Hmm|SIGNED|SEALED|fc_|msg_/);
    }
  });

  test("only ever extends its request", async () => {
    const first = await historyFrom(STREAMS[wire], { wire });
    const messages = [...first, said("", "a"), report("a", "", [IMAGE]), said("Done"), user("More")];
    const requests = [];
    for (const end of [1, 4, 6, 8]) requests.push(await sent({ wire }, { messages: messages.slice(0, end) }));
    const texts = requests.map(({ body }) => JSON.stringify(body));
    for (const i of [1, 2, 3]) expect(texts[i]).toStartWith(texts[i - 1].slice(0, -2));
  });

  test("carries images in messages and reports, by data or by id", async () => {
    const messages = [user("", [IMAGE]), said("", "a"), report("a", "ok", [{ ...IMAGE, fileId: "file-1" }])];
    const text = JSON.stringify((await sent({ wire }, { messages })).body);
    expect([text.split("UElY").length - 1, text.includes('"file_id":"file-1"')]).toEqual([1, true]);
  });

  test("honours the connection, and sends no tools when there are none", async () => {
    const connection = { wire, maxTokens: 77, headers: { "X-Own": "1" }, extraBody: { top_p: 1, stream: null } };
    const { body, headers } = await sent(connection, { messages: [user("half \ud83d")] });
    expect([body.max_tokens ?? body.max_output_tokens, body.top_p, headers["x-own"]]).toEqual([77, 1, "1"]);
    expect(["tools" in body, "stream" in body, JSON.stringify(body).includes("\\ud83d")]).toEqual([
      false,
      false,
      false,
    ]);
    expect(headers["x-api-key"] ?? headers.authorization).toEndWith(KEY);
    expect(Object.keys((await sent({ wire, key: "" })).headers).join()).not.toMatch(/authorization|api-key/);
  });
});

test("Anthropic's signed and redacted thinking goes back in its place", async () => {
  expect((await echoed(STREAMS.anthropic, { wire: "anthropic" }))[0].content).toEqual([
    { type: "thinking", thinking: "Hmm", signature: "SIGNED" },
    { type: "text", text: "Hi" },
    { type: "redacted_thinking", data: "SEALED" },
    ...CALLS.map(({ id, name, arguments: text }) => ({ type: "tool_use", id, name, input: JSON.parse(text) })),
  ]);
});

test("a Responses item goes back as it was when it ended", async () => {
  expect((await echoed(STREAMS.responses, { wire: "responses" })).slice(0, 3)).toMatchObject([
    { type: "reasoning", id: "rs_1", encrypted_content: "SEALED" },
    { type: "message", id: "msg_1", phase: "commentary", content: [{ text: "Hi" }] },
    { type: "function_call", id: "fc_a", call_id: "a" },
  ]);
});

test.each([
  [[{ reasoning_content: "r" }], { reasoning_content: "r" }],
  [[{ reasoning: "r" }], { reasoning: "r" }],
  [[{ content: [{ thinking: [{ text: "r" }] }] }], {}],
  [[{ content: "<think>r</think>" }], { content: "<think>r</think>\n\nt" }],
  [
    [{ text: "a" }, { text: "b" }, { signature: "s" }].map((part) => ({
      reasoning: part.text,
      reasoning_details: [{ type: "reasoning.text", index: 0, ...part }],
    })),
    { reasoning_details: [{ type: "reasoning.text", index: 0, text: "ab", signature: "s" }] },
  ],
])("chat reasoning goes back the way it came: %j", async (deltas, fields) => {
  const stream = deltas.map((delta) => chunk(delta)).join("") + chunk({ content: "t" }, "stop");
  expect(await echoed(stream, {})).toEqual([{ role: "assistant", content: "t", ...fields }]);
});

test("Gemini gets its signature back, and it and DeepSeek get what they need with another's call", async () => {
  const extra_content = { google: { thought_signature: "s" } };
  const stream = chunk({ tool_calls: [{ id: "a", function: { name: "f", arguments: "{}" }, extra_content }] }, "stop");
  expect((await echoed(stream, { provider: "gemini" }))[0].tool_calls[0].extra_content).toEqual(extra_content);
  const foreign = async (provider) => turnsOf(await sent({ provider }, { messages: [said("", "a"), report("a")] }))[0];
  expect((await foreign("gemini")).tool_calls[0].extra_content.google.thought_signature).toStartWith("skip_");
  expect((await foreign("deepseek")).reasoning_content).toBe("");
});

test("DeepSeek gets reasoning_content on a reply without calls too, through a router as well", async () => {
  const messages = [user("a"), said("Hi"), user("b")];
  for (const connection of [{ provider: "deepseek" }, { provider: "openrouter", model: "deepseek/deepseek-v4-pro" }]) {
    expect(turnsOf(await sent(connection, { messages }))[1].reasoning_content).toBe("");
  }
  expect(turnsOf(await sent({}, { messages }))[1]).toEqual({ role: "assistant", content: "Hi" });
});

test.each([
  [{ wire: "responses" }, "prompt_cache_key"],
  [{ base: "https://api.openai.com/v1" }, "prompt_cache_key"],
  [{ provider: "mistral" }, "prompt_cache_key"],
  [{ provider: "openrouter" }, "session_id"],
  [{ provider: "openrouter", wire: "anthropic" }, "session_id"],
  [{ provider: "xai" }, "x-grok-conv-id"],
])("%j gets a cache key, in %s, that lasts as long as the conversation", async (connection, name) => {
  const keyOf = async (...messages) => {
    const { body, headers } = await sent(connection, { messages });
    return body[name] ?? headers[name];
  };
  const key = await keyOf(user("a"));
  expect(key).toMatch(/^\w{16}$/);
  expect(await keyOf(user("a"), said("Hi"), user("b"))).toBe(key);
  expect(await keyOf(user("b"))).not.toBe(key);
});

test("a server that is not known to take a cache key gets none", async () => {
  for (const provider of ["own", "openai", "gemini"]) {
    expect(Object.keys((await sent({ provider })).body)).toEqual(["model", "stream", "stream_options", "messages"]);
  }
});

test.each([
  ["anthropic/claude-sonnet-5.5", 2],
  ["~anthropic/claude-sonnet-latest", 2],
  ["~anthropic/claude-yet-to-come", 2],
  ["openai/gpt-5.5", 0],
])("%s on OpenRouter gets %d cache markers", async (model, count) => {
  const { body } = await sent({ provider: "openrouter", model });
  expect(JSON.stringify(body).split('"cache_control"').length - 1).toBe(count);
});

test("another provider's history is made to fit", async () => {
  const step = [said(" ", "functions.f:0"), report("functions.f:0", "")];
  const messages = [user("a"), said(""), user("b"), ...step, ...step, user("c")];
  const turns = turnsOf(await sent({ wire: "anthropic" }, { messages }));
  expect(turns.map(({ content }) => content.map((block) => block.text ?? block.id ?? block.tool_use_id))).toEqual([
    ["a", "b"],
    ["call00000"],
    ["call00000"],
    ["call00001"],
    ["call00001", "c"],
  ]);
  const [, reply] = turnsOf(await sent({ wire: "responses" }, { messages: [user("a"), said("Hi")] }));
  expect(reply).toEqual({ type: "message", role: "assistant", content: "Hi" });
  const mistral = turnsOf(await sent({ model: "devstral-small" }, { messages }));
  expect(mistral.map(({ role }) => role[0]).join("")).toBe("uauatatau");
  expect(mistral[4].tool_call_id).toBe("call00000");
});

test.each([
  [{}, {}],
  [{ model: "gpt-5" }, { reasoning_effort: "high" }],
  [{ model: "gpt-5.2" }, { reasoning_effort: "xhigh" }],
  [{ provider: "deepseek" }, { reasoning_effort: "max" }],
  [
    { provider: "deepseek", model: "deepseek-flash", effort: "medium" },
    { reasoning_effort: "high", thinking: { type: "enabled" } },
  ],
  [{ provider: "minimax", model: "MiniMax-M2.7" }, {}],
  [{ provider: "gemini", model: "gemini-3.8-flash" }, { reasoning_effort: "high" }],
  [{ provider: "ollama", model: "gpt-oss:20b" }, { reasoning_effort: "high" }],
  [{ provider: "zai", model: "glm-4.7" }, { thinking: { type: "enabled", clear_thinking: false } }],
  [{ model: "claude-sonnet-5-5" }, {}],
  [{ provider: "openrouter", model: "anthropic/claude-sonnet-5.5" }, { reasoning: { effort: "max" } }],
  [{ wire: "responses", model: "gpt-6-luna" }, { reasoning: { effort: "max", summary: "auto" } }],
  [
    { wire: "anthropic", provider: "bedrock", model: "anthropic.claude-sonnet-5-5" },
    { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort: "max" } },
  ],
  [{ provider: "openrouter", effort: "low" }, { reasoning: { effort: "low" } }],
  [{ wire: "responses", model: "gpt-4.1" }, {}],
  [{ wire: "responses", model: "o3" }, { reasoning: { effort: "high", summary: "auto" } }],
  [{ wire: "anthropic", model: "claude-3-5-haiku" }, {}],
  [
    { wire: "anthropic", model: "claude-sonnet-4-5-20250929", maxTokens: 4000 },
    { thinking: { type: "enabled", budget_tokens: 3000 } },
  ],
  [
    { wire: "anthropic", model: "claude-opus-4-6" },
    { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort: "max" } },
  ],
])("effort for %j is %j", async (connection, fields) => {
  const { reasoning_effort, reasoning, thinking, output_config } = (await sent(connection)).body;
  expect({ reasoning_effort, reasoning, thinking, output_config }).toEqual(fields);
});

test("a model with a thinking budget finishes another's run of calls without one", async () => {
  const connection = { wire: "anthropic", model: "claude-haiku-4-5" };
  const own = await historyFrom(STREAMS.anthropic, connection);
  expect((await sent(connection, { messages: own })).body.thinking.type).toBe("enabled");
  expect(
    (await sent(connection, { messages: [user("Go"), said("", "a"), report("a")] })).body.thinking,
  ).toBeUndefined();
});
