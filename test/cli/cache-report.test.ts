import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { CacheStatistics } from "#log/cache-statistics.ts";
import { product } from "../support/product.ts";

const request = (provider, model, purpose?) => ({ type: "request", provider, model, purpose });
const usage = (input, cachedInput, more = {}) => ({ type: "usage", input, cachedInput, output: 5, ...more });

function log(id, entries, version = 1) {
  const header = { type: "session", version, id, kind: "chat", created: "2026-01-01T00:00:00Z", presets: [] };
  return { [`.agent/sessions/${id}.jsonl`]: [header, ...entries].map((each) => `${JSON.stringify(each)}\n`).join("") };
}

const a = request("openai", "a");
const b = request("ollama", "b");
const LOGS = {
  ...log("aaa1", [a, usage(1000, 0), a, usage(1200, 1000), request("openai", "a", "compaction"), usage(1800, 1400)]),
  ...log("bbb1", [b, b, usage(500, 0, { cacheUnknown: true })]),
};

const report = async (place, ...words) => (await place.json(["cache-report", ...words])).events[0];

test("the rate takes in cold requests and compactions, and leaves out what is unknown", async () => {
  const found = await report(product(LOGS));
  const known = { compactions: 1, cold: 1, input: 4000, cachedInput: 2400, hitRate: 0.6 };
  expect(found).toMatchObject({ ...known, requests: 5, unknown: 2, sessions: 2 });
  expect(found.models).toContainEqual({ provider: "openai", model: "a", ...known, requests: 3, unknown: 0 });
  expect(found.models.find(({ model }) => model === "b")).toMatchObject({ cold: 0, unknown: 2, hitRate: null });
});

test("the text says which rates are unknown", async () => {
  const { stdout } = await product(LOGS).cli(["cache-report"]);
  expect(stdout).toMatch(/ollama\/b .* unknown\n/);
  expect(stdout).toMatch(/All .* 60\.0%\n\n.*2 of 5 requests/);
});

test("the start of an id chooses one session", async () => {
  const place = product(LOGS);
  expect(await report(place, "aa")).toMatchObject({ requests: 3, unknown: 0 });
  expect((await place.cli(["cache-report", "zz"])).code).toBe(2);
});

test("a workspace with no sessions has no rate", async () => {
  const place = product();
  expect(await report(place)).toMatchObject({ requests: 0, hitRate: null });
  expect((await place.cli(["cache-report"])).stdout).toContain("unknown");
});

test("impossible figures are unknown, and a near miss is not rounded up", async () => {
  const entries = [a, usage(0, 0), a, usage(10, 20), a, usage("10", 5), a, usage(100_000, 99_999)];
  const place = product(log("c1", entries));
  expect(await report(place)).toMatchObject({ unknown: 3, cold: 0, input: 100_000 });
  expect((await place.cli(["cache-report"])).stdout).toContain("99.9%");
});

test("a log from a newer version is named, and the rest still count", async () => {
  const { events, stderr } = await product({ ...LOGS, ...log("new1", [a], 99) }).json(["cache-report"]);
  expect(events[0]).toMatchObject({ requests: 5, unreadable: 1 });
  expect(stderr).toContain("new1");
});

test("what a fork copied is counted once, in a fork of a fork too", async () => {
  const place = product();
  await place.agent([{ code: "return 1" }]);
  let { id } = (await place.json(["-L"])).events[0];
  for (let depth = 0; depth < 2; depth++) {
    id = (await place.cli(["sessions", "fork", id])).stdout.trim();
    await place.agent([], ["-R", id]);
  }
  expect(await report(place)).toMatchObject({ sessions: 3, requests: 4, input: 400, cachedInput: 256 });
  expect(await report(place, id)).toMatchObject({ requests: 1 });
});

test("a deleted session still counts, though it was made before any statistics were kept", async () => {
  const place = product(LOGS);
  const before = await report(place);
  expect((await place.cli(["sessions", "delete", "aaa1"])).code).toBe(0);
  expect(await report(place)).toEqual({ ...before, deleted: 1, models: expect.arrayContaining(before.models) });
  expect((await place.cli(["cache-report"])).stdout).toContain("1 deleted session.");
});

test("sessions count once, and outlast the removal of their folder", async () => {
  const place = product();
  await place.agent([{ code: 'return await tools.task({ description: "Look", prompt: "Look", agent: "explore" })' }]);
  await place.agent([], ["-c"]);
  const counts = { sessions: 1, requests: 4, unknown: 0, input: 400, cachedInput: 256 };
  expect(await report(place)).toMatchObject({ ...counts, deleted: 0 });
  rmSync(join(place.root, ".agent"), { recursive: true });
  expect(await report(place)).toMatchObject({ ...counts, deleted: 1 });
});

test("kept statistics are read past a torn line, and those of a newer version are named", async () => {
  const place = product();
  const { folder } = new CacheStatistics({ workspace: place.root, data: place.data });
  const line =
    '{"version":1,"provider":"p","model":"m","requests":2,"compactions":0,"cold":1,"unknown":0,"input":100,"cachedInput":40}';
  await Bun.write(join(folder, "old1.jsonl"), `${line}\nnull\n${line}\n{"version":1,"prov`);
  await Bun.write(join(folder, "new1.jsonl"), '{"version":2}\n');
  const { events, stderr } = await place.json(["cache-report"]);
  expect(events[0]).toMatchObject({ requests: 4, hitRate: 0.4, unreadable: 1 });
  expect(stderr).toContain("newer cst-ptc");
});

test("the target is met, missed, or not judged while a request is unknown", async () => {
  const place = product(LOGS);
  expect(await report(place, "aa")).toMatchObject({ target: 0.9, targetMet: false });
  place.write({ "../config/settings.json": '{ "cache_target": 0.6 }' });
  expect(await report(place, "aa")).toMatchObject({ target: 0.6, targetMet: true });
  expect(await report(place)).toMatchObject({ hitRate: 0.6, targetMet: null });
  expect((await place.cli(["cache-report", "aa"])).stdout).toContain("The target of 60% is met.");
  expect((await place.cli(["cache-report"], { env: { CST_CACHE_TARGET: "99" } })).code).toBe(2);
});
