import { expect, test } from "bun:test";
import fc from "fast-check";
import { chatStream, chunk, KEY } from "#test/support/model.ts";
import { ask } from "./asking.ts";

const read = (body, init?) => ask(async () => new Response(body, init));
const calls = (...tool_calls) => chunk({ tool_calls });

test("a reply is the same wherever its bytes are split", async () => {
  const bytes = Buffer.from(
    `: ping\n\n${chatStream({ reasoning: "嗯", text: "好 😀", code: "return '中'" })}`.replaceAll("\n", "\r\n"),
  );
  const whole = await read(bytes);
  expect(whole).toMatchObject({
    message: { text: "好 😀", reasoning: "嗯" },
    usage: { input: 100, cachedInput: 64, output: 10 },
  });
  const property = fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length)), async (cuts) => {
    const ends = [...cuts.sort((a, b) => a - b), bytes.length];
    const pieces = ends.map((end, i) => bytes.subarray(ends[i - 1] ?? 0, end));
    expect(await ask(async () => ({ ok: true, body: pieces }))).toEqual(whole);
  });
  await fc.assert(property, { seed: 1 });
});

test("leading think tags are reasoning wherever they are split, and later ones are text", async () => {
  const text = "\n<think>a < b</think>\n\nUse <think> tags.";
  for (let size = 1; size < text.length; size++) {
    const pieces = text.match(new RegExp(`.{1,${size}}`, "gs"));
    const { message } = await read(pieces.map((content) => chunk({ content })).join("") + chunk({}, "stop"));
    expect([message.reasoning, message.text]).toEqual(["a < b", "Use <think> tags."]);
  }
});

test("calls are put together by index, or by id where a server gives no index", async () => {
  const part = (index, id, name, text) => ({ index, id, function: { name, arguments: text } });
  const interleaved =
    calls(part(0, "a", "f", "{"), part(1, "b", "g", "[")) +
    calls(part(0, "", "", "}")) +
    calls(part(1, undefined, "", "]"));
  const unindexed = calls(part(undefined, "a", "f", {}), part(undefined, "b", "g", "[]"));
  for (const stream of [interleaved, unindexed]) {
    expect((await read(stream + chunk({}, "tool_calls"))).message.calls).toEqual([
      { id: "a", name: "f", arguments: "{}" },
      { id: "b", name: "g", arguments: "[]" },
    ]);
  }
});

test.each([
  [
    "a rejected key",
    `{"error":{"message":"Incorrect key ${KEY}"}}`,
    401,
    /answered 401: Incorrect key \[key\]\. Check the API key/,
  ],
  ["a filtered reply", chunk({ content: "Half" }, "content_filter"), 200, /stopped the reply: content_filter/],
  ["an HTML error", "<html>\nBad gateway\n</html>", 502, /answered 502: <html> Bad gateway <\/html>\. Wait/],
  ["an error sent as a success", '{"base_resp":{"status_code":1004,"status_msg":"login fail"}}', 200, /login fail/],
  [
    "an error in mid-stream",
    `${chunk({ content: "a" })}data: {"error":{"message":"overloaded"}}\n\n`,
    200,
    /overloaded/,
  ],
  [
    "a stream that just stops",
    calls({ index: 0, id: "a", function: { name: "f", arguments: "{}" } }),
    200,
    /broke off/,
  ],
])("%s is one line with its cause", async (_, body, status, message) => {
  await expect(read(body, { status })).rejects.toThrow(message);
});
