import { expect, test } from "bun:test";
import fc from "fast-check";
import { historyTokens } from "#agent/context/tokens.ts";
import { ProviderError } from "#model/providers/provider.ts";
import { chatStream } from "#test/support/model.ts";
import { product } from "#test/support/product.ts";
import { rig, said } from "./rig.ts";

const overflow = () =>
  Response.json(
    { error: { code: "context_length_exceeded", message: "maximum context length is 12000 tokens" } },
    { status: 400 },
  );

test("the goal, todos, changed files, request and recent steps are kept word for word", async () => {
  const r = rig({ window: 20_000 });
  r.plan.setUsersGoal("Count herons", "make test");
  r.plan.setTodos([{ content: "Find the pond", status: "pending" }]);
  r.log.append({ type: "result", program: "c", ok: true, changed: ["src/a.ts"], ms: 1 });
  r.fill(17);
  const recent = r.log.messages.slice(-4);
  await r.prepare();
  const [summary, request] = r.log.messages;
  expect(summary.text).toMatch(/A summary.*Count herons.*make test.*\[pending\] Find the pond.*src\/a\.ts/s);
  expect([request.text, r.log.messages.slice(-4)]).toEqual(["The request.", recent]);
  expect(r.requests.flatMap(({ tools }) => tools)).toEqual([]);
  expect(r.events.map(({ type }) => type)).not.toContain("text");
  expect(r.context.used()).toBeLessThan(8000);
  expect(rig({ past: r.entries }).context.used()).toBe(r.context.used());
});

test("nothing is compacted under 80%, or when compaction is off", async () => {
  const [under, off] = [rig({ window: 20_000 }), rig({ window: 10_000, compaction: { auto: false } })];
  for (const r of [under, off]) {
    r.fill(15);
    await r.prepare();
    expect(r.requests).toEqual([]);
  }
});

test("any history ends up paired and within the window, and every part fits", async () => {
  const holds = async (sizes) => {
    const r = rig({ window: 8000 });
    r.fill(0);
    for (const size of sizes) r.step("word 中 ".repeat(size));
    await r.prepare();
    const { messages } = r.log;
    const calls = messages.flatMap((message) => message.calls?.map(({ id }) => id) ?? []);
    expect(messages.filter(({ type }) => type === "report").map(({ id }) => id)).toEqual(calls);
    expect(r.context.used()).toBeLessThan(6400);
    for (const request of r.requests) expect(historyTokens(request.messages)).toBeLessThan(5700);
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.nat(5000), { maxLength: 12 }), holds), { seed: 5, numRuns: 40 });
});

test("an oversized history is summarised in parts, and no part is lost", async () => {
  const r = rig({ window: 8000, reply: ({ messages }) => said(messages[0].text.match(/step-\d+\./g).join(" ")) });
  r.fill(40);
  await r.prepare();
  expect(new Set(JSON.stringify(r.log.messages).match(/step-\d+\./g)).size).toBe(40);
});

test("parts that the provider refuses are halved", async () => {
  const reply = ({ messages }) =>
    historyTokens(messages) > 4000 ? Promise.reject(new ProviderError("Too long.", "overflow")) : said("Short.");
  const r = rig({ window: 20_000, reply });
  r.fill(17);
  await r.prepare();
  expect(r.events.at(-1).type).toBe("compaction");
});

test.each([
  ["failed", () => Promise.reject(new ProviderError("It broke."))],
  ["empty", () => said(" ")],
  ["cut", () => said("So f", { cut: true })],
  ["longer", () => said("x".repeat(90_000))],
])("a %s summary loses nothing, and is not asked for again at once", async (_, reply) => {
  const r = rig({ window: 20_000, reply });
  r.fill(17);
  const before = [...r.log.messages];
  await r.prepare();
  const asked = r.requests.length;
  await r.prepare();
  expect([r.log.messages, r.requests.length, r.events.at(-1).type]).toEqual([before, asked, "notice"]);
});

test("an interruption during a summary changes nothing", async () => {
  const r = rig({ window: 20_000, reply: () => r.stop.abort() ?? said("Late.") });
  r.fill(17);
  await expect(r.prepare()).rejects.toThrow();
  expect(r.log.messages).toHaveLength(35);
});

test("summaries are charged to the budget", async () => {
  const r = rig({ window: 20_000, budget: 1000, past: [{ type: "user", text: "x".repeat(70_000) }] });
  r.fill(0);
  await expect(r.prepare()).rejects.toThrow(/token budget/);
  expect(r.requests).toHaveLength(1);
});

test.each([
  ["keep", false, true],
  ["describe", true, false],
  ["omit", false, false],
])("images: %s", async (images, shown, kept) => {
  const r = rig({ window: 20_000, compaction: { images } });
  r.step("seen", [{ name: "a.png", mediaType: "image/png", data: "PIXELS" }]);
  r.fill(17);
  await r.prepare();
  const has = (where) => JSON.stringify(where).includes("PIXELS");
  expect([has(r.requests), has(r.log.messages)]).toEqual([shown, kept]);
  expect(r.log.messages[0].text).toContain("a.png");
});

test("an overflow compacts, and teaches the window so that there is no second one", async () => {
  let [steps, refusals] = [0, 0];
  const otherwise = (request) => {
    if (JSON.stringify(request).length > 48_000) return ++refusals && overflow();
    if (!request.tools) return { text: "So far." };
    return ++steps > 14 ? { text: "Done." } : { code: `console.log(${steps}, "word ".repeat(1200))` };
  };
  const withoutUsage = async (request) => {
    const reply = otherwise(request);
    return reply instanceof Response ? reply : new Response(chatStream(reply, `c${steps}`).replace('"usage"', '"x"'));
  };
  const ran = await product().agent([], [], { otherwise: withoutUsage });
  expect([ran.code, refusals, ran.all("compaction").length > 1]).toEqual([0, 1, true]);
  expect(ran.all("text").map(({ text }) => text)).toEqual(["Done."]);
});

test("when the last step is nearly all of a refused history, it is summarised too", async () => {
  const r = rig({ window: 200_000 });
  r.fill(1, 1);
  r.step("x".repeat(16_000));
  await r.context.recover(r.model, new ProviderError("Too long.", "overflow"), r.stop.signal);
  expect(r.log.messages.map(({ type }) => type)).toEqual(["user", "user"]);
});

test("a provider that always refuses ends the run with the cure", async () => {
  const ran = await product().agent([], [], { otherwise: overflow });
  expect([ran.code, ran.requests.length]).toEqual([1, 1]);
  expect(ran.done.error).toMatch(/new session.*name the file/);
});

test("a message that cannot fit is refused before any request", async () => {
  const ran = await product().agent([], [], { stdin: "word ".repeat(20_000), env: { CST_CTX_TOKENS: "8000" } });
  expect([ran.code, ran.requests.length]).toEqual([1, 0]);
  expect(ran.done.error).toContain("Save the text in a file");
});

test("files replace the prompts, and the SDK and the gate's line stay", async () => {
  const p = product({
    "../config/prompts/system.md": "\ufeffBe terse.\r\n",
    "../config/prompts/compaction.md": "Sum.",
  });
  const big = { code: 'console.log("word ".repeat(1200))' };
  const { requests } = await p.agent([big, big, overflow]);
  expect(requests[0].messages[0].content).toMatch(/^Be terse\.\n\n.*tools\.create_goal.*read_file/s);
  expect(requests[3].messages[0].content).toBe("Sum.");
});

test("a wrong image setting stops the start", async () => {
  const ran = await product({ "../config/settings.json": '{"compact_images":"burn"}' }).agent([]);
  expect([ran.code, ran.stderr]).toEqual([2, expect.stringContaining("keep, describe, omit")]);
});

test("the turn's steering messages outlive every compaction, and an earlier turn's goal is not the present one", async () => {
  const r = rig({ window: 20_000 });
  r.plan.setUsersGoal("Count herons");
  r.log.append({ type: "done", status: "ok" });
  r.fill(1);
  for (const text of ["Not the pond.", "Nor the lake."]) {
    r.log.append({ type: "user", from: "host", steering: true, text });
    for (let n = 0; n < 17; n++) r.step("x".repeat(4000));
    await r.prepare();
  }
  const [summary, ...said] = r.log.messages.filter(({ type }) => type === "user").map(({ text }) => text);
  expect(said).toEqual(["The request.", "Not the pond.", "Nor the lake."]);
  expect(summary).toMatch(/From an earlier turn.*Count herons/);
});
