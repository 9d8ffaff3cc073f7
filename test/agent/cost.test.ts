import { expect, test } from "bun:test";
import fc from "fast-check";
import { addUsage, NO_USAGE } from "#log/usage.ts";
import { costOf, priceOf, withCost } from "#model/providers/price.ts";
import { dollars } from "#text/figures.ts";
import { chunk } from "../support/model.ts";
import { model, product } from "../support/product.ts";

// A scripted reply has 100 tokens in, 64 of them cached, and 10 out. At this price that is 36 + 32 + 32 cents.
const PRICE = { input: 10_000, cachedInput: 5000, output: 32_000 };

function priced(price, replies = [], otherwise = undefined) {
  const { base, requests } = model(replies, otherwise);
  const settings = { providers: { work: { base, model: "m", price } } };
  const place = product({ "../config/settings.json": JSON.stringify(settings) });
  return { ...place, requests, go: ["--headless", "--prompt", "Go", "-P", "work"] };
}

test("cache reads, cache writes and output each have their rate, and a long request pays its tier's", () => {
  const tiers = [{ above: 200_000, input: 4, output: 15 }];
  const price = { input: 2, output: 10, cachedInput: 0.2, cacheWrite: 2.5, tiers };
  expect(costOf({ input: 200_000, cachedInput: 150_000, cacheWrite: 40_000, output: 1000 }, price)).toBe(0.16);
  expect(costOf({ input: 250_000, cachedInput: 100_000, output: 1000 }, price)).toBe(1.015);
});

test("a setting wins over the catalogue, for every model or for one", () => {
  const at = (model, price) => priceOf({ provider: "openai", base: "", model, price });
  const own = { input: 1, output: 2 };
  expect([at("gpt-4.1", own), at("gpt-4.1", { "gpt-4.1": own }), at("input", { input: own })]).toEqual([own, own, own]);
  expect(at("o3", { "gpt-4.1": own })).toEqual(at("o3", undefined));
  expect(at("constructor", { "gpt-4.1": own })).toBeUndefined();
});

test("a provider's own figure wins over the catalogue but not over a setting, and zeros have no cost", async () => {
  const cost = async (usage, price = undefined) => {
    const { reply } = withCost(
      { reply: async () => ({ usage }) },
      { provider: "openai", base: "", model: "o3", price },
    );
    return (await reply()).usage.cost;
  };
  const stated = { input: 1e6, cachedInput: 0, output: 0, cost: 7 };
  expect([await cost(stated), await cost(stated, { input: 3, output: 0 }), await cost(NO_USAGE)]).toEqual([
    7,
    3,
    undefined,
  ]);
});

test("a sum is unknown when no cost is known, and partial when only some are, in any order", () => {
  const holds = (cents) => {
    const usages = cents.map((each) => ({ input: 1, cachedInput: 0, output: 1, cost: each && each / 100 }));
    const known = cents.filter((each) => each !== undefined);
    const { cost, costPartial = false } = usages.reduce(addUsage, NO_USAGE);
    expect(cost).toBe(known.length > 0 ? known.reduce((sum, each) => sum + each) / 100 : undefined);
    expect(costPartial).toBe(known.length > 0 && known.length < cents.length);
  };
  fc.assert(fc.property(fc.array(fc.option(fc.nat(500), { nil: undefined })), holds), { seed: 1 });
});

test("only what is free reads as zero", () => {
  expect([0, 0.000_012_3, 0.0456, 0.1, 1234.5].map(dollars)).toEqual([
    "$0.00",
    "$0.000012",
    "$0.046",
    "$0.10",
    "$1234.50",
  ]);
});

test("each usage event has its cost, and the end of the run has the sum, a subagent's included", async () => {
  const place = priced(PRICE, [
    { code: 'return await tools.task({ description: "Look", prompt: "Look", agent: "explore" })' },
  ]);
  const ran = await place.json(place.go);
  expect(ran.all("usage").map(({ cost }) => cost)).toEqual([1, 1, 1]);
  expect([ran.all("usage").filter(({ subagent }) => subagent).length, ran.done.cost]).toEqual([1, 3]);
  expect((await place.cli([...place.go, "-c"])).stderr).toEndWith("Cost: $1.00\n");
});

test("a summary is paid for too", async () => {
  const steps = Array.from({ length: 3 }, () => ({ code: 'console.log("word ".repeat(900))' }));
  const overflow = Response.json({ error: { message: "maximum context length is 6000 tokens" } }, { status: 400 });
  const place = priced(PRICE, [...steps, overflow]);
  const ran = await place.json(place.go);
  expect([ran.all("compaction").length, ran.done.cost]).toEqual([1, place.requests.length - 1]);
});

test("with no price the cost is unknown, and a budget in money is refused before any request", async () => {
  const place = priced(undefined);
  const refused = await place.cli([...place.go, "--cost-budget", "5"]);
  expect([refused.code, place.requests.length]).toEqual([2, 0]);
  expect(refused.stderr).toContain("providers.work.price");
  const ran = await place.json(place.go);
  expect([...ran.all("usage"), ran.done].map((event) => "cost" in event)).toEqual([false, false]);
  expect((await place.cli(place.go)).stderr).toContain("Cost: unknown");
});

test("the cost budget ends a run, and the next run has a fresh one", async () => {
  const place = priced(PRICE, [], { code: "return 1" });
  const ran = await place.json([...place.go, "--cost-budget", "2.5"]);
  expect([ran.code, place.requests.length]).toEqual([1, 3]);
  expect(ran.done.error).toMatch(/cost budget of \$2\.50, with \$3\.00 spent.*--cost-budget/);
  await place.json([...place.go, "-c"], { env: { CST_COST_BUDGET: "$2" } });
  expect(place.requests.length).toBe(5);
});

test("with no usage reported, the budget counts an estimate", async () => {
  const call = { index: 0, id: "c", function: { name: "run_code", arguments: '{"code":"1","description":"d"}' } };
  const place = priced(PRICE, [], () => new Response(`${chunk({ tool_calls: [call] }, "tool_calls")}data: [DONE]\n\n`));
  const ran = await place.json([...place.go, "--cost-budget", "1"]);
  expect([ran.code, place.requests.length]).toEqual([1, 1]);
});

test.each([[{ input: 1 }], [{ input: -1, output: 1 }], [{ input: 1, output: 1, cached: 1 }], [{ m: 3 }], [{}], [3]])(
  "the price %j is refused",
  async (price) => {
    const place = priced(price);
    expect(await place.cli(place.go)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("work.price is wrong"),
    });
  },
);

test.each(["0", "-1", "lots", "1,5"])("the budget %s is refused", async (budget) => {
  const place = priced(PRICE);
  expect((await place.cli([...place.go, `--cost-budget=${budget}`])).code).toBe(2);
});
