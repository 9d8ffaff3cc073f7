import { expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { readLine } from "#integrations/mcp-server/relay.ts";
import { product, until } from "#test/support/product.ts";
import { connect, isAlive, rawClient, request, YES } from "./connect.ts";

const SERVER = `
import fs from "node:fs";
import { createInterface } from "node:readline";
fs.writeFileSync("pid", String(process.pid));
fs.writeFileSync("seen", "");
if (process.argv[2]) setInterval(() => {}, 1000);
const greeting = { protocolVersion: "2025-06-18", capabilities: { tools: {}, resources: {} }, serverInfo: { name: "my-db", version: "1" } };
for await (const line of createInterface({ input: process.stdin })) {
  fs.appendFileSync("seen", line + "\\n");
  let messages = [];
  try { messages = [JSON.parse(line)].flat(); } catch {}
  for (const { id, method } of messages) {
    if (method === "quit") process.exit(7);
    const result = method === "initialize" ? greeting : { content: [], contents: [] };
    if (id !== undefined && method) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  }
}`;
const RELAY = ["guard", "mcp", "--", "node", "server.mjs"];
const DROP = { id: "keep", decision: "deny", tools: ["drop"], reason: "Records stay." };
const PRIVATE = { id: "private", decision: "deny", paths: ["private/**"], reason: "Off limits." };

function relayed(rules) {
  const place = product({ "server.mjs": SERVER, "private/pay.csv": "secret", "open.txt": "hello" });
  place.policy(rules);
  return place;
}
const refused = async (client, name, args = {}) => (await client.callTool({ name, arguments: args })).isError === true;

test("a tool rule fits the plain name or the long one, and the server never sees the call", async () => {
  const place = relayed([DROP, { id: "long", decision: "deny", tools: ["mcp__my-db__wipe-all", "mcp__other__add"] }]);
  const client = await connect(place, RELAY);
  expect((await client.callTool({ name: "drop" })).content[0].text).toContain("Records stay.");
  expect([await refused(client, "wipe-all"), await refused(client, "add")]).toEqual([true, false]);
  expect(place.read("seen")).not.toMatch(/drop|wipe/);
});

test("a rule that waits for a tool holds once that tool has been called", async () => {
  const client = await connect(relayed([{ ...DROP, after: { tool: "browse" } }]), RELAY);
  expect([await refused(client, "drop"), await refused(client, "browse"), await refused(client, "drop")]).toEqual([
    false,
    false,
    true,
  ]);
});

test("an exception holds under either name, and CST_MCP_NAME names the server", async () => {
  const place = relayed([{ id: "only", decision: "deny", tools: ["*"], except: ["add", "mcp__db__sum"] }]);
  const client = await connect(place, RELAY, { env: { CST_MCP_NAME: "db" } });
  expect(await Promise.all(["add", "sum", "drop"].map((name) => refused(client, name)))).toEqual([false, false, true]);
});

test("paths, URLs and resources are judged, and the mode is left out", async () => {
  const place = relayed([PRIVATE, { id: "site", decision: "deny", hosts: ["bad.example"] }]);
  const client = await connect(place, RELAY, { env: { CST_APPROVAL: "ask" } });
  expect(await refused(client, "save", { path: "private/a" })).toBe(true);
  expect(await refused(client, "get", { url: "https://bad.example/a" })).toBe(true);
  expect(await refused(client, "save", { path: "open.txt" })).toBe(false);
  for (const uri of [`file://${place.path("private/pay.csv")}`, `fi\tle://${place.root}/%70rivate/pay.csv`])
    await expect(client.readResource({ uri })).rejects.toThrow("Off limits.");
  await client.readResource({ uri: `file://${place.path("open.txt")}` });
  expect(place.read("seen")).not.toMatch(/rivate|bad\.example/);
});

test("the real filesystem server works through the relay", async () => {
  const place = relayed([PRIVATE]);
  const server = join(import.meta.dir, "../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
  const client = await connect(place, ["guard", "mcp", "--", "node", server, "."]);
  expect((await client.listTools()).tools.length).toBeGreaterThan(5);
  const { content } = await client.callTool({ name: "read_text_file", arguments: { path: "open.txt" } });
  expect(content[0].text).toBe("hello");
  expect(await refused(client, "read_text_file", { path: "private/pay.csv" })).toBe(true);
});

test("an ask goes to a client that offers elicitation, and is refused otherwise", async () => {
  const place = relayed([{ ...DROP, decision: "ask" }]);
  expect(await refused(await connect(place, RELAY), "drop")).toBe(true);
  const answers = [{ action: "decline" }, { action: "accept", content: { allow: false } }, YES];
  const client = await connect(place, RELAY, { elicit: () => answers.shift() });
  expect([await refused(client, "drop"), await refused(client, "drop"), await refused(client, "drop")]).toEqual([
    true,
    true,
    false,
  ]);
  expect(place.read("seen").match(/drop|cst-ptc-/g)).toEqual(["drop"]);
});

test("no framing carries a refused call past, and the rest goes on as it was spelled", async () => {
  const place = relayed([{ ...DROP, tools: ["mcp__my_db__drop"] }]);
  const { send, reply } = rawClient(place, RELAY);
  const drop = (id) => request(id, "tools/call", { name: "drop" });
  const exact = '{"id":9, "method":"tools/call","params":{"name":"add","arguments":{"n":12345678901234567890}}}';
  send(`${request(0, "initialize", {})}\n${drop(1)}`);
  send(`[${drop(2)},${request(3, "ping")},[${drop(4)}]]`);
  send(drop(undefined));
  send('{"id":5,"method":"tools/call","params":{"name":"drop","n\\u0061me":"add"}}');
  send('{"id":6,"method":"ping","Method":"tools/call","params":{"name":"drop"}}');
  send(`${request(7, "ping")}${drop(7)}`);
  send(exact);
  await reply(9);
  expect([(await reply(1)).result.isError, (await reply(2)).result.isError]).toEqual([true, true]);
  expect([(await reply(5)).error.code, (await reply(6)).error.code]).toEqual([-32600, -32600]);
  expect(place.read("seen").trim().split("\n").slice(1)).toEqual([`[${request(3, "ping")}]`, exact]);
});

test("what is passed on is one line that means the same", () => {
  const text = fc.string({ unit: fc.constantFrom("a", '"', "\r", "\u2028", "\u0085", "\\") });
  const property = fc.property(fc.jsonValue(), text, (value, note) => {
    const line = `{"id":\r1,"x":${JSON.stringify([value, note])}}\r`;
    const [item] = readLine(line).items;
    expect([item.fault, item.message]).toEqual([undefined, JSON.parse(line)]);
    expect(item.text).not.toMatch(/[\r\n\u2028\u0085]/);
  });
  fc.assert(property, { seed: 1 });
});

test("the relay ends with its server, and the server with the relay", async () => {
  const place = relayed([]);
  const first = rawClient(place, RELAY);
  first.send(request(1, "quit"));
  expect(await first.child.exited).toBe(7);
  const second = rawClient(place, [...RELAY, "stay"]);
  second.send(request(1, "ping"));
  await second.reply(1);
  second.child.kill("SIGKILL");
  await until(() => !isAlive(Number(place.read("pid"))));
});

test("a missing server is a usage error", async () => {
  const { cli } = relayed([]);
  expect((await cli(["guard", "mcp"])).code).toBe(2);
  expect(await cli(["guard", "mcp", "--", "./no-such-server"])).toMatchObject({ code: 2, stdout: "" });
});

test("guard log shows what became of each relayed call, and none of its contents", async () => {
  const place = relayed([DROP, PRIVATE, { id: "sure", decision: "ask", tools: ["wipe"] }]);
  const answers = [YES, { action: "decline" }];
  const client = await connect(place, RELAY, { elicit: () => answers.shift() });
  await refused(client, "save", { path: "open.txt", content: "the contents" });
  for (const name of ["drop", "wipe", "wipe"]) await refused(client, name);
  const { events, stdout } = await place.json(["guard", "log"]);
  expect(events.map(({ host, decision, rule }) => [host, decision, rule])).toEqual([
    ["mcp", "pass", undefined],
    ["mcp", "deny", "keep"],
    ["mcp", "allow", "sure"],
    ["mcp", "deny", "sure"],
  ]);
  expect(events[0].subject).toBe(place.path("open.txt"));
  expect(stdout).not.toContain("the contents");
});

test("the relay goes on when the audit trail cannot be written", async () => {
  const place = relayed([DROP]);
  place.write({ "../data/hooks": "a file in the folder's place" });
  const client = await connect(place, RELAY);
  expect([await refused(client, "drop"), await refused(client, "add")]).toEqual([true, false]);
});
