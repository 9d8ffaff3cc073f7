import { expect, test } from "bun:test";
import fc from "fast-check";
import { headOf, textTokens } from "#agent/context/tokens.ts";
import { Windows } from "#agent/context/windows.ts";
import { chunk } from "#test/support/model.ts";
import { product } from "#test/support/product.ts";
import { rig } from "./rig.ts";

test("the size is the provider's figure plus what came since, in a resumed session too", () => {
  const { log, context, entries } = rig();
  log.append({ type: "user", text: "Hello" });
  log.append({ type: "request", provider: "p", model: "m" });
  log.append({ type: "assistant", text: "Hi", calls: [] });
  log.append({ type: "usage", input: 5000, cachedInput: 0, output: 20 });
  log.append({ type: "user", text: "中".repeat(100) });
  log.append({ type: "request", provider: "p", model: "m", purpose: "compaction" });
  log.append({ type: "usage", input: 77, cachedInput: 0, output: 7 });
  expect([context.used(), rig({ past: entries }).context.used()]).toEqual([5125, 5125]);
});

test("a step reads no earlier message", async () => {
  const r = rig({ window: 1e6 });
  let reads = 0;
  r.log.append(Object.defineProperty({ type: "user" }, "text", { get: () => `${++reads}` }));
  await r.prepare();
  const before = reads;
  r.step("more");
  await r.prepare();
  expect(reads).toBe(before);
});

test("reports shrink as the window fills, and share the room", () => {
  const { context, model, fill } = rig({ window: 20_000 });
  expect(context.reportBytes(model, 16_384, 1)).toBe(16_384);
  fill(14);
  const alone = context.reportBytes(model, 16_384, 1);
  expect(alone).toBeLessThan(8000);
  expect(context.reportBytes(model, 16_384, 2)).toBe(Math.floor(alone / 2));
});

test("a head is a whole-character start within its tokens", () => {
  const holds = (text, most) => {
    const head = headOf(text, most);
    expect([text.startsWith(head), head.isWellFormed(), textTokens(head) <= most]).toEqual([true, true, true]);
  };
  fc.assert(fc.property(fc.string({ unit: "binary" }), fc.nat(20), holds), { seed: 1 });
});

test.each([
  ["This model's maximum context length is 24000 tokens. However, you requested 30000", 24_000],
  ["prompt is too long: 210000 tokens > 200000 maximum", 200_000],
  ["The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", 1_048_576],
  ["request (9000 tokens) exceeds the available context size (4096 tokens)", 4096],
  ["context window exceeds limit (2013)", 50_000],
])("a refusal teaches the window: %s", (refusal, window) => {
  const windows = new Windows();
  const model = { provider: "p", name: "m" };
  windows.learn(model, refusal, 50_000);
  expect([windows.of(model), windows.of({ ...model, name: "other" })]).toEqual([window, Infinity]);
});

test("the token budget ends a run, and says so", async () => {
  const ran = await product().agent([], ["--token-budget", "300"], { otherwise: { code: "return 1" } });
  expect([ran.code, ran.requests.length]).toEqual([1, 3]);
  expect(ran.done.error).toMatch(/token budget of 300, with 330 spent.*--token-budget/);
});

test("with no usage reported, spending is estimated", async () => {
  const call = { index: 0, id: "c", function: { name: "run_code", arguments: '{"code":"1","description":"d"}' } };
  const otherwise = () => new Response(`${chunk({ tool_calls: [call] }, "tool_calls")}data: [DONE]\n\n`);
  const ran = await product().agent([], ["--token-budget", "2000"], { otherwise });
  expect([ran.code, ran.requests.length]).toEqual([1, 2]);
});

test("earlier runs are not charged to the budget", async () => {
  const past = [{ type: "usage", input: 900, cachedInput: 0, output: 1 }];
  expect(await rig({ past, budget: 10 }).prepare()).toBeUndefined();
});

test.each([
  [{}, 0],
  [{ compactRatio: 0.5 }, 1],
  [{ safetyRatio: 0.5 }, 1],
])("with the ratios %j, a window that is 60 percent full is compacted %d times", async (compaction, times) => {
  const { fill, prepare, requests } = rig({ window: 20_000, compaction });
  fill(12);
  await prepare();
  expect(requests.length).toBe(times);
});

test("a compaction keeps more recent steps with a larger ratio", async () => {
  const kept = async (keepRatio) => {
    const { fill, prepare, log } = rig({ window: 20_000, compaction: { keepRatio } });
    fill(16);
    await prepare();
    return log.messages.filter(({ type }) => type === "report").length;
  };
  expect([await kept(0), await kept(undefined), await kept(0.5)]).toEqual([1, 4, 9]);
});

test("a step's reports are held to their ratio", () => {
  const { context, model } = rig({ window: 100_000, compaction: { toolOutputRatio: 0.02 } });
  expect(context.reportBytes(model, 16_384, 2)).toBe(3000);
});

test("a ratio in settings.json reaches the session, and a wrong one is refused", async () => {
  const place = product({ "../config/settings.json": '{ "tool_output_ratio": 0.01 }' });
  const replies = [{ code: 'console.log("word ".repeat(3000))' }];
  const { requests } = await place.agent(replies, [], { env: { CST_CTX_TOKENS: "100000" } });
  expect(requests[1].messages.at(-1).content.length).toBeLessThan(3500);
  expect((await place.agent([], [], { env: { CST_COMPACT_RATIO: "80" } })).code).toBe(2);
});
