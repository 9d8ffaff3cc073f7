import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines } from "#test/support/executable.ts";
import { chunk, KEY, lastTold } from "#test/support/model.ts";
import { product, until } from "#test/support/product.ts";
import { FRAMES, TEXT_PROTOCOLS } from "./carrying.ts";

const CODE = 'await tools.write_file({ path: "made", content: "x" });\nreturn "made " + "it";';
const flags = (protocol) => ["--preset", "basic", "--protocol", protocol];

test.each(TEXT_PROTOCOLS)("%s: a cut call is not run, the model is told, and its next call runs", async (protocol) => {
  const frame = FRAMES[protocol](CODE);
  const script = [{ text: frame.slice(0, frame.indexOf("return")), finish: "length" }, { text: frame }];
  const { code, results, requests } = await product().agent(script, flags(protocol));
  expect([code, results.length, requests[0].tools]).toEqual([0, 1, undefined]);
  expect(lastTold(requests[1])).toMatch(/^result \S+ exit=1 \d+\nYour call was cut off/);
  expect(lastTold(requests[2])).toMatch(/^result \S+ exit=0 .*made it/s);
  expect(requests[2].messages.slice(0, requests[1].messages.length)).toEqual(requests[1].messages);
});

test("a CTL call runs while the stream is open, and not again when the stream breaks", async () => {
  const { agent, root } = product();
  async function* body() {
    yield chunk({ content: FRAMES.ctl(CODE) });
    await until(() => existsSync(join(root, "made")));
  }
  const { code, results, requests } = await agent([() => new Response(body())], flags("ctl"));
  expect([code, results.length, requests.length]).toEqual([0, 1, 2]);
  expect(lastTold(requests[1])).toContain("made it");
});

test("--demo-ctl says that it is scripted, when the call is confirmed, and that no cut runs", async () => {
  const { code, stdout } = await product().cli(["--demo-ctl"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/scripted.*CONFIRMED.* 0 cuts run a part/s);
});

test("the metrics hold a turn's timings, and none of its words", async () => {
  const { agent, root } = product();
  const { all } = await agent([{ code: 'return "plums"' }, { text: "Pears." }]);
  const text = readFileSync(join(root, ".agent/metrics", `${all("session")[0].id}.jsonl`), "utf8");
  const lines = jsonLines(text);
  expect(lines.map(({ type }) => type).join(" ")).toBe(
    "request first_token reply_end usage call_confirmed program request first_token reply_end usage turn",
  );
  expect(lines.at(-1)).toMatchObject({ version: 1, status: "ok", ms: expect.any(Number) });
  expect(text).not.toMatch(new RegExp(`plums|Pears|Do the task|a step|${KEY}`));
});

test("CST_METRICS=0 keeps none, and CST_METRICS_PATH gathers sessions in one file", async () => {
  const { agent, root } = product();
  await agent([], [], { env: { CST_METRICS: "0" } });
  for (const _ of [1, 2]) await agent([], [], { env: { CST_METRICS_PATH: "logs/all.jsonl" } });
  expect(existsSync(join(root, ".agent/metrics"))).toBe(false);
  const lines = jsonLines(readFileSync(join(root, "logs/all.jsonl"), "utf8"));
  expect(new Set(lines.map(({ session }) => session)).size).toBe(2);
});

test("metrics that cannot be written are mentioned once, and the turn goes on", async () => {
  const env = { CST_METRICS_PATH: "file/under.jsonl" };
  const { code, all } = await product({ file: "" }).agent([{ code: "return 1" }], [], { env });
  expect([code, all("notice").map(({ text }) => text)]).toEqual([0, [expect.stringContaining("CST_METRICS_PATH")]]);
});
