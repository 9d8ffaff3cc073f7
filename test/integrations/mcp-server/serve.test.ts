import { expect, test } from "bun:test";
import { EXECUTABLE, jsonLines } from "#test/support/executable.ts";
import { OPEN, product, until } from "#test/support/product.ts";
import { connect, request, YES } from "./connect.ts";

const run = (client, code, options?) => client.callTool({ name: "run_code", arguments: { code } }, options);
const text = async (client, code) => (await run(client, code)).content[0].text;
const write = (path) => `await tools.write_file({ path: "${path}", content: "x" });`;

test("the one tool is run_code, described by the SDK and the gate's line", async () => {
  const { tools } = await (await connect(product(), ["mcp"])).listTools();
  expect(tools.map(({ name }) => name)).toEqual(["run_code"]);
  expect(tools[0].description).toMatch(/await tools.create_goal[\s\S]*declare const tools/);
  expect(tools[0].description).not.toMatch(/^task\(/m);
});

test("the gate holds, and the goal, the todos and the state last between calls", async () => {
  const place = product();
  const client = await connect(place, ["mcp"]);
  expect(await run(client, write("a"))).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("Discipline gate") }],
  });
  await run(client, `${OPEN} state.n = 41;`);
  expect(await text(client, `${write("a")} return state.n + 1;`)).toBe("42\nChanged: a");
  expect((await client.callTool({ name: "run_code", arguments: {} })).isError).toBe(true);
  await expect(client.callTool({ name: "other" })).rejects.toThrow("Call run_code");
});

test("a cancelled program stops, and the next one runs", async () => {
  const place = product();
  const client = await connect(place, ["mcp"]);
  const controller = new AbortController();
  const endless = run(client, `${OPEN}${write("began")} for (;;);`, { signal: controller.signal }).catch(
    () => "cancelled",
  );
  await until(() => place.exists("began"));
  controller.abort();
  expect([await endless, await text(client, "return 1")]).toEqual(["cancelled", "1"]);
});

test("an ask reaches the user by elicitation", async () => {
  const place = product();
  place.policy([{ id: "careful", decision: "ask", tools: ["write_file"] }]);
  const elicit = ({ message }) => (message.includes("yes.txt") ? YES : { action: "decline" });
  const client = await connect(place, ["mcp"], { elicit });
  await run(client, OPEN + write("yes.txt") + write("no.txt"));
  expect([place.exists("yes.txt"), place.exists("no.txt")]).toEqual([true, false]);
});

test("stdout holds nothing but protocol, whatever comes in", async () => {
  const call = request(1, "tools/call", { name: "run_code", arguments: { code: 'console.log("hi")' } });
  const { code, stdout } = await product().cli(["mcp"], { stdin: `{oops\n7\n${request(2, "nothing")}\n${call}` });
  expect(code).toBe(0);
  expect(
    jsonLines(stdout)
      .map(({ error, result }) => error?.code ?? result.content[0].text)
      .sort(),
  ).toEqual([-32600, -32601, -32700, "hi"]);
});

test("listed among its own servers, it does not start itself without end", async () => {
  const place = product();
  const [command, ...args] = [...EXECUTABLE, "mcp"];
  place.write({ "../config/mcp.json": JSON.stringify({ mcpServers: { self: { command, args } } }) });
  const { stdout, stderr } = await place.cli(["mcp"], { stdin: request(1, "tools/list") });
  expect(stdout).not.toContain("mcp__self");
  expect(stderr).toContain("self");
});
