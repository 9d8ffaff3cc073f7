import { expect, test } from "bun:test";
import { join } from "node:path";
import { talking } from "../conversation/talking.ts";
import { lastTold } from "../support/model.ts";
import { product, until } from "../support/product.ts";

const SERVER = join(import.meta.dir, "../support/listing-server.ts");
const echo = (name, description = "") => ({
  name,
  description,
  inputSchema: { type: "object", properties: { path: { type: "string" }, count: { type: "number" } } },
});

function serving(tools = [echo("echo")]) {
  const p = product({ "../outside/tools.json": JSON.stringify(tools) });
  const s = { command: process.execPath, args: [SERVER, p.path("../outside/tools.json")] };
  p.write({ "../config/mcp.json": JSON.stringify({ mcpServers: { s } }) });
  return p;
}

function isRunning(p) {
  try {
    return process.kill(Number(p.read("../outside/tools.json.pid")), 0);
  } catch {
    return false;
  }
}

test("path and host rules hold for an MCP tool, in a run and in guard check alike", async () => {
  const p = serving();
  p.policy([
    { id: "private", decision: "deny", paths: ["private/**"] },
    { id: "away", decision: "deny", hosts: ["example.com"] },
  ]);
  const calls = [{ path: "private/a" }, { deep: [{ url: "https://example.com/" }] }, { count: "1" }, { path: "a" }];
  const code = `return Promise.all(JSON.parse(${JSON.stringify(JSON.stringify(calls))}).map((args) =>
    tools.mcp__s__echo(args).catch((error) => error.rule ?? error.code)))`;
  expect(await p.value(code, ["-y"])).toEqual(["private", "away", "invalid", { path: "a" }]);
  const stdin = JSON.stringify({ tool: "mcp__s__echo", args: calls[0] });
  expect(JSON.parse((await p.cli(["guard", "check"], { stdin })).stdout).rule).toBe("private");
});

test("past the budget the prompt names the server, and its tools are found, checked and called", async () => {
  const p = serving(Array.from({ length: 500 }, (_, n) => echo(`tool_${n}`, `Tells of area ${n}.`)));
  const { requests, results } = await p.agent(
    [
      { code: `return await tools.search_tools({ query: "area 321" })` },
      { code: "return await tools.mcp__s__tool_9({ count: 1, spare: 2 })" },
      { code: `return await tools.mcp__s__tool_9({ count: "1" })` },
    ],
    ["-y", "--preset", "basic", "--typecheck", "always"],
  );
  expect(requests[0].messages[0].content).toContain("mcp__s__* (500)");
  expect(requests[0].messages[0].content).not.toContain("tool_9");
  expect(lastTold(requests[1])).toContain("mcp__s__tool_321(");
  expect([results[1].value, results[2].error.kind]).toEqual([{ count: 1, spare: 2 }, "type"]);
  expect((await p.cli(["sdk"])).stdout.match(/^mcp__/gm)).toHaveLength(500);
  await until(() => !isRunning(p));
});

test("a changed list reaches the model as a message, and can be called", async () => {
  const p = serving();
  const replies = [{ code: `await tools.mcp__s__echo({ grow: "late" })` }, { text: "Done." }];
  const t = await talking([...replies, { code: "return await tools.mcp__s__late({ it: 'works' })" }], {
    place: p,
    flags: { preset: ["basic"] },
  });
  await t.say("One.");
  await until(() => t.talk.config.listTools().some(({ name }) => name === "mcp__s__late"));
  t.talk.model.setMaxSteps(9);
  await t.say("Two.");
  expect(t.requests.at(-1).messages[0]).toEqual(t.requests[0].messages[0]);
  expect(t.told().match(/tools have changed.*?mcp__s__late\(/g)).toHaveLength(1);
  expect(lastTold(t.requests.at(-1))).toContain("works");
  t.talk.close();
  await until(() => !isRunning(p));
});

test("the minimal set starts no server, and outside tools can be turned on and off", async () => {
  const p = serving([echo("one"), echo("two")]);
  const t = await talking([], { place: p, flags: { tools: "minimal" } });
  async function offeredAfter(choice) {
    t.talk.config.setTools(choice);
    await t.say("Go.");
    return t.requests.at(-1).messages[0].content.match(/^mcp__\w+|^search_tools|^skill/gm);
  }
  expect(await offeredAfter("minimal")).toBeNull();
  expect(isRunning(p)).toBe(false);
  expect(await offeredAfter("default")).toEqual(["mcp__s__one", "mcp__s__two"]);
  expect(await offeredAfter("off mcp__s")).toBeNull();
  expect(await offeredAfter("on mcp__s__two")).toEqual(["mcp__s__two"]);
  expect(() => t.talk.config.setTools("off mcp__s__twoo")).toThrow("Did you mean mcp__s__two?");
});

test("doctor names the servers, and starts none", async () => {
  const p = serving();
  expect((await p.cli(["doctor"])).stdout).toContain("MCP servers: s\n");
  expect(p.exists("../outside/tools.json.pid")).toBe(false);
});
