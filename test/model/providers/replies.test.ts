import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { chunk, KEY } from "#test/support/model.ts";
import { ask, failureOf } from "./asking.ts";
import { block, CALLS, events, item, STREAMS } from "./streams.ts";

async function hear(wire, ...body) {
  const confirmed = [];
  const onPiece = (piece) => piece.type === "call" && confirmed.push(piece.call);
  const fetch = async () => ({ ok: true, body: body.map((part) => Buffer.from(part)) });
  const reply = await ask(fetch, { wire }, {}, onPiece).catch((error) => ({ error }));
  return { ...reply, confirmed };
}

describe.each(Object.keys(STREAMS))("the %s wire", (wire) => {
  const bytes = Buffer.from(STREAMS[wire]);

  test("reads the same reply wherever its bytes are split", async () => {
    const whole = await hear(wire, bytes);
    expect(whole).toMatchObject({ message: { text: "Hi", reasoning: "Hmm", calls: CALLS }, confirmed: CALLS });
    expect(whole.usage).toEqual({ input: 10, cachedInput: 6, cacheWrite: 3, output: 5 });
    const property = fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length)), async (cuts) => {
      const ends = [...cuts.sort((a, b) => a - b), bytes.length];
      expect(await hear(wire, ...ends.map((end, i) => bytes.subarray(ends[i - 1] ?? 0, end)))).toEqual(whole);
    });
    await fc.assert(property, { seed: 1 });
  });

  test("cut at any byte, confirms only whole calls, and fails in a way worth retrying", async () => {
    const early = new Set();
    for (let end = 0; end < bytes.length; end++) {
      const { confirmed, error, message } = await hear(wire, bytes.subarray(0, end));
      expect(confirmed).toEqual(CALLS.slice(0, confirmed.length));
      expect(error ? error.kind : message.calls).toEqual(error ? "transient" : CALLS);
      if (error) early.add(confirmed.length);
    }
    expect(early).toContain(1);
  });
});

const WHOLE = {
  chat: {
    choices: [
      {
        message: {
          content: "Hi",
          reasoning_content: "Hmm",
          tool_calls: CALLS.map(({ id, ...call }) => ({ id, function: call })),
        },
      },
    ],
    usage: { prompt_tokens: 10, completion_tokens: 5 },
  },
  anthropic: {
    content: [
      { type: "thinking", thinking: "Hmm", signature: "SIGNED" },
      { type: "text", text: "Hi" },
      ...CALLS.map(({ id, name, arguments: text }) => ({ type: "tool_use", id, name, input: JSON.parse(text) })),
    ],
    stop_reason: "tool_use",
    usage: { input_tokens: 10, output_tokens: 5 },
  },
  responses: {
    status: "completed",
    error: null,
    output: [
      { type: "reasoning", summary: [{ text: "Hmm" }], encrypted_content: "SEALED" },
      { type: "message", content: [{ text: "Hi" }] },
      ...CALLS.map(({ id, ...call }) => ({ type: "function_call", call_id: id, ...call })),
    ],
    usage: { input_tokens: 10, output_tokens: 5 },
  },
};

describe.each(Object.keys(WHOLE))("a whole JSON answer on the %s wire", (wire) => {
  test("is read like a stream, however long and however laid out", async () => {
    const json = JSON.stringify({ padding: "x".repeat(100_000), ...WHOLE[wire] }, null, 2);
    expect(await hear(wire, "\n\n", json.slice(0, 70_000), json.slice(70_000))).toMatchObject({
      message: { text: "Hi", reasoning: "Hmm", calls: CALLS },
      usage: { input: 10, output: 5 },
      confirmed: CALLS,
      cut: false,
    });
  });

  test("fails in the provider's words when it is an error, and names the wire when it is anything else", async () => {
    expect((await hear(wire, '{"error":{"message":"No way"}}')).error.message).toContain("No way");
    for (const body of ["<html>Sign in</html>", '{"hello":1}', "null"]) {
      expect((await hear(wire, body)).error).toMatchObject({ kind: "final", code: "wire" });
    }
  });
});

test("a request that was cut to fit, and left no room for a reply, is an overflow", async () => {
  const usage = events({ usage: { prompt_tokens: 8000, completion_tokens: 0 } });
  expect((await hear("chat", chunk({}, "length"), usage)).error.kind).toBe("overflow");
});

test.each([
  [400, "Unknown parameter: 'stream_options'", "extra_body"],
  [400, "max_tokens is too large: 64000", "max_tokens_field"],
  [400, "registry.ollama.ai/library/x does not support tools", "can call tools"],
  [400, "Function tools with reasoning_effort are not supported. Please use /v1/responses instead", "responses wire"],
  [400, "Unsupported value: 'reasoning.effort' does not support 'max'", "another effort"],
  [400, "x is not a valid model ID", "model's name"],
  [400, "API key not valid", "Another region? Check the API key"],
  [401, "no", "Another region? Check the API key"],
  [500, "image input is not supported", "Leave the image out"],
  [500, "tools param requires --jinja flag", "the option that it names"],
  [403, "Forbidden", "may use this model"],
  [400, "messages.3: the moon is full", "change what the provider names"],
])("%d with %j is shown with its words and its own cure", async (status, message, cure) => {
  const refuse = async () => Response.json({ error: { message } }, { status });
  const error = await failureOf(ask(refuse, { keyHint: "Another region?" }));
  expect(error.message.split(`${message}. `)[1]).toContain(cure);
});

test("Responses items that overlap, and have no output_index, are told apart by their ids", async () => {
  const thought = { type: "reasoning", id: "rs_1", content: [{ text: "Hmm" }] };
  const calls = CALLS.map(({ id, ...call }) => ({ type: "function_call", call_id: id, ...call }));
  const stream = events(
    { type: "response.output_item.added", item: { ...thought, content: [] } },
    { type: "response.reasoning_text.delta", item_id: "rs_1", delta: "Hmm" },
    ...calls.flatMap((call) => [
      { type: "response.output_item.added", item: { ...call, arguments: "" } },
      { type: "response.function_call_arguments.delta", item_id: call.call_id, delta: call.arguments },
    ]),
    ...[thought, ...calls].map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: {} },
  );
  expect(await hear("responses", stream)).toMatchObject({ message: { reasoning: "Hmm" }, confirmed: CALLS });
});

test("a call at the output limit is not confirmed", async () => {
  const half = '{"code":"re';
  const streams = {
    chat: chunk({ tool_calls: [{ index: 0, id: "a", function: { name: "f", arguments: "{}" } }] }, "length"),
    anthropic:
      block(0, { type: "tool_use", id: "a", name: "f", input: {} }) +
      events({ type: "message_delta", delta: { stop_reason: "max_tokens" } }),
    responses:
      item(0, { type: "function_call", call_id: "a", name: "f", arguments: half, status: "incomplete" }) +
      events({ type: "response.incomplete", response: {} }),
  };
  for (const [wire, stream] of Object.entries(streams)) {
    expect(await hear(wire, stream)).toMatchObject({ cut: true, confirmed: [], message: { calls: [{ id: "a" }] } });
  }
});

test("an unfinished call holds back the one that is interleaved with it", async () => {
  const part = (index, text) => chunk({ tool_calls: [{ index, function: { name: "f", arguments: text } }] });
  expect((await hear("chat", part(0, '{"a":'), part(1, "{}"), part(2, "{"))).confirmed).toEqual([]);
});

test("usage without a cache figure says so", async () => {
  const { usage } = await hear("chat", chunk({ content: "a" }, "stop"), events({ usage: { prompt_tokens: 3 } }));
  expect(usage).toEqual({ input: 3, cachedInput: 0, output: 0, cacheUnknown: true });
});

test.each([
  [400, "This model's maximum context length is 8192 tokens", "overflow"],
  [400, "prompt is too long: 213462 tokens > 200000 maximum", "overflow"],
  [400, "Your input exceeds the context window of this model", "overflow"],
  [400, "The input token count (9) exceeds the maximum number of tokens allowed (8)", "overflow"],
  [400, "invalid params, context window exceeds limit (2013)", "overflow"],
  [500, "the request exceeds the available context size", "overflow"],
  [400, "Prompt exceeds max length", "overflow"],
  [400, "Input length 9 exceeds the maximum allowed input length of 8 tokens", "overflow"],
  [400, "Prompt has 9 tokens, but the configured context size is 8 tokens", "overflow"],
  [400, "litellm.ContextWindowExceededError", "overflow"],
  [400, "The decoder prompt (length 9) is longer than the maximum model length of 8", "overflow"],
  [400, "decoded body exceeds 1000 bytes", "overflow"],
  [400, "too many tokens in the request", "overflow"],
  [400, "Token limit exceeded", "overflow"],
  [500, "ThrottlingException: Too many tokens, please wait", "transient"],
  [413, "", "overflow"],
  [429, "You exceeded your current quota, please check your plan", "final"],
  [429, "You exceeded your current quota: GenerateRequestsPerMinute", "transient"],
  [429, "Rate limit reached: too many tokens", "transient"],
  [400, "Your credit balance is too low", "final"],
  [529, "Overloaded", "transient"],
  [404, "no such model", "final"],
])("%d with %j is %s, in mid-stream too", async (status, message, kind) => {
  const error = await failureOf(ask(async () => Response.json({ error: { message } }, { status })));
  expect([error.kind, error.status]).toEqual([kind, status]);
  for (const wire of Object.keys(STREAMS)) {
    expect((await hear(wire, events({ type: "error", error: { code: status, message } }))).error.kind).toBe(kind);
  }
});

test.each([
  [{ "retry-after": "2" }, 2000],
  [{ "retry-after": "2", "retry-after-ms": "1500" }, 1500],
  [{ "retry-after": "Mon, 01 Jan 2024 00:00:09 GMT", date: "Mon, 01 Jan 2024 00:00:00 GMT" }, 9000],
  [{ "retry-after": "soon" }, undefined],
])("%j asks for a wait of %p", async (headers, ms) => {
  expect((await failureOf(ask(async () => new Response("", { status: 429, headers })))).retryAfterMs).toBe(ms);
});

test.each([
  ["ENOTFOUND", "final"],
  ["CERT_HAS_EXPIRED", "final"],
  ["ECONNREFUSED", "transient"],
])("%s is %s", async (code, kind) => {
  expect((await failureOf(ask(() => Promise.reject(Object.assign(new Error("no"), { code }))))).kind).toBe(kind);
});

test("no key reaches an error, from any header", async () => {
  const headers = { "X-Gate": "Token gate-0123456789", "x-pin": "4711" };
  const echo = async () => new Response(`${KEY} gate-0123456789 4711`, { status: 401 });
  expect((await failureOf(ask(echo, { headers }))).message).toContain("401: [key] [key] [key].");
  const broken = await failureOf(ask(echo, { key: "first-half\nsecond-half" }));
  expect(broken.message).toStartWith('The header "authorization" cannot be sent. Check');
});
