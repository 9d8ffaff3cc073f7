import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { lastTold } from "#test/support/model.ts";
import { OPEN, product, until } from "#test/support/product.ts";
import { isAlive, requestsTo, workerPlugin } from "./rig.ts";

const REPOSITORY = join(import.meta.dir, "../../..");
const WRITE = `${OPEN}await tools.write_file({ path: "a.txt", content: "a" })`;
const replacing = (part, answer) => product(workerPlugin("w", { replaces: [part] }, answer));

function withExample(name, files = {}) {
  const place = product(files);
  cpSync(join(REPOSITORY, "examples/plugins", name), join(place.config, "plugins", name), { recursive: true });
  return place;
}

/** Two long steps, and then a refusal of the history's length. */
const overflowing = () => [
  { text: "First I look.", code: "return 'alpha '.repeat(900)" },
  { code: "return 'beta '.repeat(900)" },
  Response.json(
    { error: { code: "context_length_exceeded", message: "maximum context length exceeded" } },
    { status: 400 },
  ),
];

test("the word-count example gives a typed result, under the path rules", async () => {
  const { value, run, policy } = withExample("word-count", { "a.txt": "one two\r\nthree", "b.txt": "" });
  policy([{ id: "private", decision: "deny", paths: ["b.txt"] }]);
  expect(await value('return await tools.word_count({ path: "a.txt" })')).toEqual({ lines: 2, words: 3 });
  expect((await run('await tools.word_count({ path: "b.txt" })')).calls).toMatchObject([{ rule: "private" }]);
});

test("the compactor example summarises with no model request", async () => {
  const { done, requests } = await withExample("brief-compactor").agent(overflowing());
  expect(done.status).toBe("ok");
  expect(requests).toHaveLength(4);
  expect(JSON.stringify(requests[3].messages)).toContain("assistant: First I look.");
  expect(JSON.stringify(requests[3].messages)).not.toContain("alpha alpha");
});

test("the type-errors example reports after the edit that breaks a type", async () => {
  const tsconfig = JSON.stringify({ compilerOptions: { types: [], lib: ["es5"], skipLibCheck: true } });
  const { agent } = withExample("type-errors", { "tsconfig.json": tsconfig });
  const write = (value) => ({
    code: `await tools.write_file({ path: "a.ts", content: "const a: number = ${value};" })`,
  });
  const env = { PATH: `${join(REPOSITORY, "node_modules/.bin")}:${process.env.PATH}` };
  const { requests } = await agent([write("true"), write(1)], ["--preset", "basic"], { env });
  expect(lastTold(requests[1])).toMatch(/Type errors:\s+a\.ts\(1,7\): error TS2322/);
  expect(lastTold(requests[2])).not.toContain("plugin");
});

test.each(["write", "shell", "net"])("a tool with the perm %s is asked about", async (perm) => {
  const tools = [{ name: "stamp", command: ["touch", "stamp"], perm }];
  const { run, exists, cli } = product({ "../config/plugins/p/plugin.json": JSON.stringify({ tools }) });
  const code = `${OPEN}await tools.stamp({})`;
  expect((await run(code)).calls.at(-1)).toMatchObject({ decision: "deny", rule: "mode" });
  expect(exists("stamp")).toBe(false);
  await run(code, ["-y"]);
  expect(exists("stamp")).toBe(true);
  if (perm === "net") return;
  await cli(["undo"]);
  expect(exists("stamp")).toBe(false);
});

test("a worker's tool keeps its state between calls, and the worker ends with the run", async () => {
  const answer = "setInterval(() => {}, 1000); kept.n = (kept.n ?? 0) + 1; return [kept.n, process.pid]";
  const { value } = product(workerPlugin("w", {}, answer, { tools: [{ name: "count", perm: "read" }] }));
  const [count, pid] = await value("await tools.count({}); return await tools.count({})");
  expect(count).toBe(2);
  await until(() => !isAlive(pid));
});

test.each([
  ["return { decision: 'deny', reason: 'Not today.' }", "Not today."],
  ["process.exit(1)", "exited with code 1"],
  ["return 'sure'", "Mend it to answer"],
])("a hook that does %s refuses", async (answer, words) => {
  const { run, exists } = product(workerPlugin("w", { hooks: { before_tool: ["write_*"] } }, answer));
  const { calls } = await run(WRITE, ["-y"]);
  expect(calls.at(-1)).toMatchObject({ tool: "write_file", decision: "deny", reason: expect.stringContaining(words) });
  expect(exists("a.txt")).toBe(false);
});

test("neither a hook nor an approver hears of what a rule denies", async () => {
  const worker = { hooks: { before_tool: ["write_file"] }, replaces: ["approver"] };
  const place = product(workerPlugin("w", worker, "return { decision: 'allow' }"));
  place.policy([{ id: "no", decision: "deny", paths: ["a.txt"] }]);
  expect((await place.run(WRITE)).calls.at(-1)).toMatchObject({ decision: "deny", rule: "no" });
  expect(requestsTo(place, "w")).toEqual([]);
});

test.each([
  ["{ decision: 'allow' }", "The plugin w approved it."],
  ["{ decision: 'deny', reason: 'Too late.' }", "The plugin w refused this write_file call. They say: Too late."],
  ["{ decision: 'ask' }", "nobody is here"],
  ["true", "Mend it to answer"],
])("an approver that answers %s settles a rule's question", async (answer, words) => {
  const { run, policy, exists } = replacing("approver", `return ${answer}`);
  policy([{ id: "careful", decision: "ask", paths: ["a.txt"] }]);
  expect((await run(WRITE)).calls.at(-1).reason).toContain(words);
  expect(exists("a.txt")).toBe(words.includes("approved"));
});

test("a compactor's nonsense fails the turn, and the model is not asked instead", async () => {
  const { done, requests } = await replacing("compactor", "return { summary: ' ' }").agent(overflowing());
  expect(done.error).toContain("The plugin w failed at compact");
  expect(requests).toHaveLength(3);
});

test("a budget is asked once before each request, in the token budget's place", async () => {
  const place = replacing("budget", "return { decision: params.spent < 200 ? 'allow' : 'deny', reason: 'Enough.' }");
  const { done, requests } = await place.agent([], ["--token-budget", "100"], { otherwise: { code: "return 1" } });
  expect(done.error).toBe("Stopped by the budget of the plugin w: Enough.");
  expect(requests).toHaveLength(2);
  expect(requestsTo(place, "w").map(({ params }) => [params.spent, params.limit])).toEqual([
    [0, 100],
    [110, 100],
    [220, 100],
  ]);
});

test("what a subagent spends counts against its parent's budget", async () => {
  const place = replacing("budget", "return { decision: 'allow' }");
  await place.agent([{ code: 'return await tools.task({ agent: "explore", description: "Look", prompt: "Look." })' }]);
  expect(requestsTo(place, "w").at(-1).params.spent).toBe(220);
});

test("a memory store serves the tools and the conversation", async () => {
  const store = `
    if (method === "memory_set") kept[params.key] = params.value;
    if (method === "memory_delete") delete kept[params.key];
    return { entries: { ...kept, drink: "oolong" } }`;
  const code = `await tools.memory_set({ key: "a", value: "1" }); await tools.memory_set({ key: "b", value: "2" });
    await tools.memory_delete({ key: "a" }); return await tools.memory_get({})`;
  const { requests, result } = await replacing("memory", store).agent([{ code }]);
  expect(JSON.stringify(requests[0].messages)).toContain("oolong");
  expect(result.value).toEqual({ b: "2", drink: "oolong" });
  const wrong = await replacing("memory", "return []").run("await tools.memory_get({})");
  expect(wrong.result.error.message).toContain("The plugin w failed at memory_get");
});

test("the workspace's memory is told at the start, and again after a compaction", async () => {
  const place = withExample("brief-compactor");
  await place.value('await tools.memory_set({ key: "drink", value: "oolong" })');
  const { requests } = await place.agent(overflowing());
  const told = ({ messages }) => messages.filter(({ content }) => /^Memory saved.*\n.*oolong/m.test(content)).length;
  expect(requests.map(told)).toEqual([1, 1, 1, 1]);
});

const HEADLESS = ["--headless", "--prompt", "Add."];

test("a provider streams and runs programs, with no API key", async () => {
  const { json } = replacing(
    "provider",
    `const last = params.messages.at(-1);
    if (last.role === "user") return { calls: [{ name: "run_code", arguments: { code: "return 40 + 2", description: "Add" } }] };
    send({ id, piece: { type: "text", text: "It is " } });
    return { text: "It is " + /42/.exec(last.text), usage: { input: 9, output: 3 } }`,
  );
  const { done, all } = await json(HEADLESS);
  expect(done).toMatchObject({ status: "ok", text: "It is 42" });
  expect(all("usage")).toMatchObject([{ input: 9, output: 3 }]);
});

test("a provider that fails is not asked again, and -P passes it by", async () => {
  const place = replacing("provider", "return { txet: 'hi' }");
  expect((await place.json(HEADLESS)).done.error).toContain("The plugin w failed at reply");
  expect((await place.agent([], ["-P", "deepseek"])).done.status).toBe("ok");
  expect(requestsTo(place, "w")).toHaveLength(1);
});
