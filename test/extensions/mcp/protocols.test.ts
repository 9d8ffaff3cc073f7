import { expect, onTestFinished, test } from "bun:test";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { until } from "#test/support/product.ts";
import { everythingOverHttp, started, withServers } from "./rig.ts";
import { sdkServer } from "./sdk-server.mjs";

function serve(fetch) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch });
  onTestFinished(() => server.stop(true));
  return `http://127.0.0.1:${server.port}/mcp`;
}

const STATELESS = {
  stdio: () => ({ command: process.execPath, args: [join(import.meta.dir, "sdk-server.mjs")] }),
  http() {
    const added = [];
    const handler = createMcpHandler(() => sdkServer(added, () => handler.notify.toolsChanged()), { legacy: "reject" });
    return { url: serve((request) => handler.fetch(request)) };
  },
};

test.each(Object.keys(STATELESS))("a server that speaks only the 2026-07-28 protocol works over %s", async (kind) => {
  const p = withServers(() => ({ new: STATELESS[kind]() }));
  const { call, tool, warnings } = await started(p);
  expect(warnings).toEqual([]);
  // Over HTTP the server refuses this call unless the argument is in a header too.
  expect(await call("where", { region: "Zürich" })).toBe("in Zürich");
  expect(await call("roots")).toBe(pathToFileURL(p.root).href);
  await call("grow");
  await until(() => tool("late"));
  expect(await call("late")).toBe("late");
});

test.each(["sse", "http", undefined])("a server on the older SSE transport works with the type %s", async (type) => {
  const { url } = await everythingOverHttp(0, "sse");
  const { call } = await started(withServers(() => ({ old: { url, type } })));
  expect(await call("echo", { message: "hi" })).toBe("Echo: hi");
});

test("an SSE server that dies in a call fails it, and is met again when it is back", async () => {
  const { child, port, url } = await everythingOverHttp(0, "sse");
  const { call, failure } = await started(withServers(() => ({ old: { url, type: "sse" } })));
  const slow = failure("trigger-long-running-operation", { duration: 50, steps: 50 });
  await call("echo", { message: "after it" });
  child.kill("SIGKILL");
  expect(await slow).toMatch(/stopped during.*was not repeated/);
  await everythingOverHttp(port, "sse");
  expect(await call("echo", { message: "back" })).toBe("Echo: back");
});

test("the entry's headers go with every way that is tried, and a wrong address is reported by its first answer", async () => {
  const seen = [];
  const url = serve((request) => {
    seen.push(`${request.method} ${request.headers.get("authorization")}`);
    return new Response("No such route", { status: 404 });
  });
  const { warnings } = await started(withServers(() => ({ lost: { url, headers: { Authorization: "Bearer t" } } })));
  expect(warnings.join()).toMatch(/lost did not start: it answered HTTP 404 No such route/);
  expect(seen).toEqual(["POST Bearer t", "POST Bearer t", "GET Bearer t"]);
});

test("an SSE stream that names no endpoint is given up at the start's time limit", async () => {
  const silent = () => new ReadableStream({ start: (stream) => stream.enqueue(": hello\n\n") });
  const url = serve(() => new Response(silent(), { headers: { "content-type": "text/event-stream" } }));
  const { warnings } = await started(withServers(() => ({ mute: { url, type: "sse", startTimeout: 1 } })));
  expect(warnings.join()).toMatch(/mute did not start: no answer in 1 s/);
});

test("an SSE server that wants a sign-in names the command", async () => {
  const url = serve(() => new Response("", { status: 401 }));
  const { warnings } = await started(withServers(() => ({ locked: { url, type: "sse" } })));
  expect(warnings.join()).toContain("cst-ptc mcp-login locked");
});
