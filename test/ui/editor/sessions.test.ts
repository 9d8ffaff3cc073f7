import { expect, test } from "bun:test";
import { join } from "node:path";
import { everythingOverHttp } from "#test/extensions/mcp/rig.ts";
import { jsonLines } from "#test/support/executable.ts";
import { lastTold, startModel } from "#test/support/model.ts";
import { OPEN, product, until } from "#test/support/product.ts";
import { choose, diffsOf, editor, failureOf, never, textOf } from "./editor.ts";

const SERVER = join(import.meta.dir, "../../support/listing-server.ts");
const TOOLS = JSON.stringify([{ name: "echo", inputSchema: { type: "object" } }]);
const serverIn = (p, file = "tools.json") => ({
  name: "From editor",
  command: process.execPath,
  args: [SERVER, p.path(file)],
  env: [],
});

function isAlive(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

test("a missing key is an authentication error that names the cure, until there is one", async () => {
  const p = product();
  const e = await editor(p, null, { capabilities: { auth: { terminal: true } } });
  expect(e.hello.authMethods).toMatchObject([{ type: "terminal", args: ["setup"] }, { id: "key" }]);
  const missing = { code: -32000, message: expect.stringContaining("run cst-ptc setup") };
  expect(await failureOf(e.open())).toEqual(missing);
  expect(await failureOf(e.agent.request("authenticate", { methodId: "key" }))).toEqual(missing);

  const local = startModel([]);
  const settings = { provider: "local", providers: { local: { base: local.base, model: "m" } } };
  p.write({ "../config/settings.json": JSON.stringify(settings) });
  await e.agent.request("authenticate", { methodId: "key" });
  expect(await (await e.open()).prompt().finally(local.stop)).toBe("end_turn");
});

test("acp setup is the wizard, and flags for one session are refused", async () => {
  const p = product();
  await p.terminal(["acp", "setup"]).shows(/provider/i);
  expect(await p.cli(["acp", "--prompt", "Hi"])).toMatchObject({ code: 2, stdout: "" });
});

test("broken lines get errors, and what was asked is answered although the input has ended", async () => {
  const p = product();
  const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
  const lines = [
    `\ufeff${request(1, "initialize", { protocolVersion: 99 })}`,
    "",
    "not json",
    request(2, "session/new", { cwd: p.root, mcpServers: [] }),
    request(3, "session/new", { cwd: "relative", mcpServers: [] }),
    request(4, "session/new", { cwd: p.path("absent"), mcpServers: [] }),
    request(5, "session/prompt", { sessionId: "none", prompt: [] }),
    request(6, "session/load", { sessionId: "../x", cwd: p.root, mcpServers: [] }),
    request(7, "nonsense", {}),
  ];
  const { code, stdout } = await p.cli(["acp", "--api-key", "none"], { stdin: lines.join("\r\n") });
  const answers = new Map(jsonLines(stdout).map((line) => [line.id, line.result ?? line.error?.code]));
  expect(answers.get(1)).toMatchObject({ protocolVersion: 1, authMethods: [{ id: "key" }] });
  expect(answers.get(2).sessionId).toBeString();
  expect([null, 3, 4, 5, 6, 7].map((id) => answers.get(id))).toEqual([-32700, -32602, -32602, -32002, -32002, -32601]);
  expect([code, p.exists(".agent")]).toEqual([0, false]);
});

test("a wrong policy is an error that names its file", async () => {
  const e = await editor(product({ ".agent/policy.yaml": "rules: 3" }));
  expect((await failureOf(e.open())).message).toContain("policy.yaml:1");
});

test("a session is listed, and loaded with its history and its mode in another process", async () => {
  const p = product({ "a.txt": "old" });
  const code = `${OPEN}await tools.edit_file({ path: "a.txt", old_string: "old", new_string: "new" });`;
  const first = await editor(p, [{ text: "On it.", code }]);
  const earlier = await first.open();
  await earlier.prompt("Renew it");
  await earlier.setMode("readonly");
  await first.open();
  const { sessionId } = earlier;

  const e = await editor(p);
  expect((await failureOf(e.open({ sessionId }, "session/load"))).message).toMatch(/in use|is open/);
  await first.leave();
  expect(await e.agent.request("session/list", { cwd: p.root })).toEqual({
    sessions: [{ sessionId, cwd: p.root, title: "Renew it", updatedAt: expect.any(String) }],
  });
  const s = await e.open({ sessionId }, "session/load");
  expect([s.said("user_message_chunk"), s.said(), s.modes.currentModeId]).toEqual([
    "Renew it",
    "On it.Done.\n\nChanged: a.txt\n\nClaimed, not proven: the goal had no check.\n\n",
    "readonly",
  ]);
  expect(diffsOf(s.cards("edit_file")[0])).toEqual([{ path: p.path("a.txt"), oldText: "old", newText: "new" }]);
  expect(s.cards().map(({ status }) => status)).toEqual(["completed", "completed", "completed"]);
  await s.prompt("And now?");
  expect(JSON.stringify(e.requests[0].messages)).toContain("Renew it");

  await e.open({ sessionId }, "session/resume");
  expect(s.said("user_message_chunk")).toBe("Renew it");
  expect(await s.prompt()).toBe("end_turn");
  expect((await e.agent.request("session/list", {})).sessions).toHaveLength(1);
});

test("sessions in two folders run at once, with paths as the editor spelt them", async () => {
  const p = product({ "../other/a.txt": "a" });
  p.link(p.path("../other"), "../linked");
  const e = await editor(p, [never, { code: `${OPEN}await tools.write_file({ path: "a.txt", content: "b" });` }]);
  const [slow, quick] = [await e.open(), await e.open({ cwd: p.path("../linked") })];
  const waiting = slow.prompt();
  await until(() => e.requests.length === 1);
  expect(await quick.prompt()).toBe("end_turn");
  expect(diffsOf(quick.cards("write_file")[0])[0].path).toBe(p.path("../linked/a.txt"));
  await e.agent.request("session/close", { sessionId: slow.sessionId });
  expect([await waiting, slow.cards(), p.exists("a.txt")]).toEqual(["cancelled", [], false]);
  expect((await failureOf(slow.prompt())).code).toBe(-32002);
});

test("the editor's MCP servers are tools behind the same guards, and end with their session", async () => {
  const file = "${UNSET}.json";
  const p = product({ [file]: TOOLS });
  const call = (args) => ({ code: `${OPEN}return await tools.mcp__From_editor__echo(${JSON.stringify(args)});` });
  const e = await editor(p, [call({ word: "hello" }), call({ path: ".env" })], {
    permit: choose("once"),
    capabilities: { session: { notices: {} } },
  });
  const older = { type: "sse", name: "older", url: "http://127.0.0.1:1/sse", headers: [] };
  const s = await e.open({ mcpServers: [serverIn(p, file), older] });
  await s.prompt();
  expect(textOf(e.permissions[0].toolCall)).toContain('"word": "hello"');
  expect([e.permissions.length, lastTold(e.requests[1])]).toEqual([1, expect.stringContaining("hello")]);
  expect(textOf(s.cards().at(-1))).toStartWith("Refused");
  expect(s.updates("notice")).toMatchObject([{ title: expect.stringContaining("older") }]);
  await e.agent.request("session/close", { sessionId: s.sessionId });
  await until(() => !isAlive(p.read(`${file}.pid`)));
});

test.each([
  ["the end of input", (child) => child.stdin.end(), 0],
  ["SIGTERM", (child) => child.kill("SIGTERM"), 130],
])("%s ends the turn, its command and its servers, and the log is whole", async (_, end, exitCode) => {
  const p = product({ "tools.json": TOOLS });
  const code = `${OPEN}await tools.run_shell({ command: "echo $$ > pid; exec sleep 60" });`;
  const e = await editor(p, [{ code }], { flags: ["-y"] });
  const s = await e.open({ mcpServers: [serverIn(p)] });
  const turn = s.prompt();
  await until(() => p.exists("pid") && p.read("pid"));
  end(e.child);
  expect([await turn, await e.child.exited]).toEqual(["cancelled", exitCode]);
  await until(() => !isAlive(p.read("pid")) && !isAlive(p.read("tools.json.pid")));
  expect(jsonLines(p.read(`.agent/sessions/${s.sessionId}.jsonl`))).toContainEqual({
    type: "done",
    status: "interrupted",
  });
});

test("an editor's MCP server is reached over HTTP too", async () => {
  const { url } = await everythingOverHttp();
  const code = `${OPEN}return await tools.mcp__web__echo({ message: "hello" });`;
  const e = await editor(product(), [{ code }], { flags: ["-y"] });
  await (await e.open({ mcpServers: [{ type: "http", name: "web", url, headers: [] }] })).prompt();
  expect(lastTold(e.requests[1])).toContain("Echo: hello");
});

test("a fault in a preset that is not in use stops no session", async () => {
  const s = await (await editor(product({ ".agent/presets/broken.yaml": "rules: 3" }))).open();
  expect([await s.prompt(), s.said()]).toEqual(["end_turn", expect.stringContaining("broken.yaml")]);
});

test("a session that is loaded twice at once goes on", async () => {
  const p = product();
  const first = await editor(p);
  const { sessionId, prompt } = await first.open();
  await prompt();
  await first.leave();
  const e = await editor(p);
  const [s] = await Promise.all([1, 2].map(() => e.open({ sessionId }, "session/load")));
  expect([await s.prompt(), await e.leave()]).toEqual(["end_turn", 0]);
});

test("sessions in one folder take turns to change it", async () => {
  const p = product();
  const hold = `touch ${p.outside}/begun; until [ -e ${p.outside}/go ]; do sleep 0.02; done; touch one`;
  const shell = (command) => ({ code: `await tools.run_shell(${JSON.stringify({ command })})` });
  const e = await editor(p, [shell(hold), shell("test -e one && touch two")], { flags: ["-y", "--preset", "basic"] });
  const [one, two] = [await e.open(), await e.open()];
  const first = one.prompt();
  await until(() => p.exists("../outside/begun"));
  const second = two.prompt();
  await until(() => JSON.stringify(two.updates()).includes("Waiting for another session"));
  p.write({ "../outside/go": "" });
  await Promise.all([first, second]);
  expect(p.exists("two")).toBe(true);
});

test("the editor is offered the provider's models, and its choice is used", async () => {
  const e = await editor(product(), [], { env: { CST_MODELS: "mine" }, flags: ["-m", "first"] });
  const s = await e.open();
  const menu = ({ configOptions }) => configOptions.find(({ category }) => category === "model");
  const names = (options) => menu(options).options.map(({ value }) => value);
  expect(names(s)).toEqual(["mine", "first"]);
  await until(() => s.updates("config_option_update").length > 0);
  expect(names(s.updates("config_option_update")[0])).toEqual(["mine", "first", "m"]);
  expect(menu(await s.set("model", "mine")).currentValue).toBe("mine");
  await s.prompt();
  expect(e.requests[0].model).toBe("mine");
  expect((await failureOf(s.set("model", "nosuch"))).message).toContain("/model");
});
