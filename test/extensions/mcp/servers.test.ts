// biome-ignore-all lint/suspicious/noTemplateCurlyInString: mcp.json has references of this form.
import { expect, onTestFinished, test } from "bun:test";
import { readdirSync } from "node:fs";
import { McpServers } from "#extensions/mcp/servers.ts";
import { PNG } from "#test/support/images.ts";
import { until } from "#test/support/product.ts";
import { everythingOverHttp, placeOf, started, withServers } from "./rig.ts";

const one = (more?) => withServers((small) => ({ s: small(more) }));
const text = (value) => ({ type: "text", text: value });

test("every page of tools is listed, with what each declares and whether it is approved", async () => {
  const { servers, tool } = await started(one({ autoApprove: ["get_env", "mcp__s__look"] }));
  expect(servers.status()).toMatchObject([{ name: "s", state: "connected", tools: 8 }]);
  expect(tool("look")).toMatchObject({ effects: [{ kind: "network" }], access: "read", approved: true });
  expect(tool("hang")).toMatchObject({ effects: [{ kind: "unknown" }], access: "write", approved: false });
  expect(tool("get-env").approved).toBe(true);
});

test("a result is the structured content, else the text, and pictures are shown", async () => {
  const { call, failure, told } = await started(one());
  expect(await call("echo", { reply: { content: [text("1")], structuredContent: { n: 1 } } })).toEqual({ n: 1 });
  const content = [
    text("{}"),
    { type: "image", data: PNG.toBase64(), mimeType: "image/png" },
    { type: "image", data: "AAAA", mimeType: "image/png" },
    { type: "audio", data: "AAAA", mimeType: "audio/wav" },
    { type: "resource", resource: { uri: "a:b", text: "inside" } },
    { type: "resource_link", uri: "a:c", name: "c" },
  ];
  expect(await call("echo", { reply: { content } })).toBe("{}\ninside\nc: a:c");
  expect(told).toMatchObject([
    { mediaType: "image/png" },
    expect.stringMatching(/left out/),
    expect.stringMatching(/wav/),
  ]);
  expect(await failure("echo", { reply: { content: [text("no record")], isError: true } })).toBe("no record");
});

test("a server inherits no model key, but gets what its entry names", async () => {
  const p = one({ env: { MINE: "${GIVEN}" } });
  const env = await (await started(p, { OPENAI_API_KEY: "sk-0123456789", GIVEN: "yes" })).call("get-env");
  expect([env.OPENAI_API_KEY, env.MINE, env.HOME]).toEqual([undefined, "yes", p.home]);
});

test("a changed list has arrived when the call that changed it returns", async () => {
  const { servers, call } = await started(one());
  let changes = 0;
  servers.onChange(() => changes++);
  await call("grow");
  expect([changes, await call("grown")]).toEqual([1, "new"]);
});

test("a crash fails its call and those beside it, replays none, and the next call starts the server again", async () => {
  const p = one();
  const { servers, call, failure } = await started(p);
  for (const message of await Promise.all([failure("hang"), failure("crash")]))
    expect(message).toMatch(/exited with code 3.*not repeated/);
  expect(servers.status()[0]).toMatchObject({ state: "failed", error: expect.stringMatching(/out of cheese$/) });
  expect(await Promise.all([call("look"), call("look")])).toEqual(["looked", "looked"]);
  expect(p.log().match(/^initialize|crash|hang/gm)).toEqual(["initialize", "hang", "crash", "initialize"]);
});

test("the server is told of a cancelled call, and goes on serving", async () => {
  const p = one();
  const { call, failure } = await started(p);
  const stop = new AbortController();
  const failed = failure("hang", {}, stop.signal);
  await until(() => p.log().includes("hang"));
  stop.abort(new Error("Esc"));
  expect([await failed, await call("look")]).toEqual(["Esc", "looked"]);
  expect(p.log()).toContain("notifications/cancelled");
});

test("a silent call times out, and one that reports progress does not", async () => {
  const { call, failure, told } = await started(one({ timeout: 0.7 }));
  expect(await Promise.all([failure("hang"), call("plod")])).toEqual([
    expect.stringMatching(/no answer in 0.7 s/),
    "there",
  ]);
  expect(told).toContain("step 1\n");
});

test("a missing, mute or disabled server stops no other", async () => {
  const p = withServers((small) => ({
    gone: { command: "no-such-program" },
    mute: small({ env: { MOOD: "mute" }, startTimeout: 0.2 }),
    s: small(),
    off: small({ disabled: true }),
  }));
  const { servers, call, warnings } = await started(p);
  expect(servers.status().map(({ state }) => state)).toEqual(["failed", "failed", "connected", "disabled"]);
  expect(warnings.toSorted().join()).toMatch(/no-such-program is not found.*no answer in 0.2 s/);
  expect(await call("look")).toBe("looked");
});

test("waiting for a mute server can be given up, and closing it warns of nothing", async () => {
  const p = one({ env: { MOOD: "mute" } });
  const { place, warnings } = placeOf(p);
  const servers = new McpServers(place);
  onTestFinished(() => servers.close());
  await servers.ready(AbortSignal.timeout(10));
  await until(p.log);
  servers.close();
  await servers.ready();
  expect([servers.tools(), warnings]).toEqual([[], []]);
});

test("a remembered list is ready before the server starts, unless it is damaged or the entry changed", async () => {
  const p = one();
  const stateAtStart = async () => {
    const { servers } = await started(p);
    const [{ state, tools }] = servers.status();
    servers.close();
    return `${state} ${tools}`;
  };
  expect([await stateAtStart(), await stateAtStart()]).toEqual(["connected 8", "idle 8"]);
  p.write({ [`../data/mcp/${readdirSync(`${p.data}/mcp`)[0]}`]: '{"version": 1, "tools": [null]}' });
  expect(await stateAtStart()).toBe("connected 8");
  p.configure((small) => ({ s: small({ env: { OTHER: "1" } }) }));
  expect(await stateAtStart()).toBe("connected 8");
});

test("a tool remembered as read-only is not run once the server says otherwise", async () => {
  const p = one();
  (await started(p)).servers.close();
  p.write({ "../outside/log.writes": "" });
  const { failure, tool } = await started(p);
  expect(await failure("look")).toMatch(/no longer calls look read-only/);
  expect([tool("look").access, p.log().includes("tools/call")]).toEqual(["write", false]);
});

test("an HTTP server that dies in a call fails it, and is met again when it is back", async () => {
  const { child, port, url } = await everythingOverHttp();
  const { call, failure } = await started(withServers(() => ({ e: { url } })));
  const failed = failure("trigger-long-running-operation", { duration: 50, steps: 500 });
  await call("echo", { message: "by now the other has begun" });
  child.kill("SIGKILL");
  expect(await failed).toMatch(/stopped during.*not repeated/);
  await everythingOverHttp(port);
  expect(await call("echo", { message: "back" })).toBe("Echo: back");
});
