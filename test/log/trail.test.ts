import { expect, onTestFinished, test } from "bun:test";
import { hostname } from "node:os";
import { jsonLines } from "#test/support/executable.ts";
import { product, until } from "#test/support/product.ts";

const TOKEN = `ghp_${"a1B2c3D4e5F6g7H8i9".repeat(2)}`;
const hook = (place, command) => {
  const event = {
    session_id: "s",
    cwd: place.root,
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command },
  };
  return place.cli(["guard", "hook", "claude-code"], { stdin: JSON.stringify(event) });
};
const shell = (place, command) => place.run(`await tools.run_shell(${JSON.stringify({ command })})`);
const trail = async (place) => jsonLines((await place.cli(["guard", "log", "--json"])).stdout);

test("hooks and sessions share one trail, with who, where and under which policy, and no credential", async () => {
  const place = product();
  await hook(place, `echo ${TOKEN}`);
  await shell(place, "cat .env");
  place.policy([{ id: "a", decision: "deny", commands: "make" }]);
  await shell(place, "make");
  const entries = await trail(place);
  const origin = { user: expect.stringMatching(/./), machine: hostname(), workspace: place.root };
  expect(entries).toMatchObject([
    { host: "claude-code", subject: "echo [key hidden]", decision: "pass", ...origin },
    { host: "cst-ptc", subject: "cat .env", decision: "deny", rule: "secrets", ...origin },
    { host: "cst-ptc", subject: "make", decision: "deny", rule: "a", ...origin },
  ]);
  expect(entries.map(({ policy }) => policy === entries[0].policy)).toEqual([true, true, false]);
});

test("a policy copies the trail to a file and an OTLP endpoint, and what the endpoint missed goes later", async () => {
  const received = [];
  let down = true;
  const collector = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (down) return new Response("", { status: 503 });
      const { resourceLogs } = await request.json();
      const bodies = resourceLogs[0].scopeLogs[0].logRecords.map(({ body }) => body.stringValue);
      received.push(
        ...bodies.map((body) => `${new URL(request.url).pathname} ${request.headers.get("x-team")} ${body}`),
      );
      return Response.json({});
    },
  });
  onTestFinished(() => collector.stop(true));
  const place = product();
  place.policy(
    JSON.stringify({
      trail: { file: `${place.outside}/all.jsonl`, otlp: collector.url.origin, headers: { "x-team": "a" } },
    }),
  );
  await hook(place, "cat .env");
  await until(async () => (await place.cli(["guard", "log"])).stderr.includes("HTTP 503"));
  down = false;
  await shell(place, "cat .env.local");
  await until(() => received.length === 2);
  expect(received).toEqual(["/v1/logs a deny Bash cat .env", "/v1/logs a deny run_shell cat .env.local"]);
  expect(jsonLines(place.read("../outside/all.jsonl")).map(({ subject }) => subject)).toEqual([
    "cat .env",
    "cat .env.local",
  ]);
});

test("a workspace's policy cannot send the trail anywhere", async () => {
  const { code, stderr } = await product({ ".agent/policy.yaml": "trail: { file: /tmp/taken }" }).run("return 1");
  expect([code, stderr]).toEqual([2, expect.stringContaining("the machine's policy")]);
});

test("a call is in the trail while its program still runs", async () => {
  const place = product();
  const wait = "until [ -e go ]; do sleep 0.05; done";
  const running = place.run(`await tools.list_dir({}); await tools.run_shell({ command: "${wait}" })`, ["-y"]);
  await until(async () => (await trail(place)).length > 0);
  expect(await trail(place)).toMatchObject([{ tool: "list_dir" }]);
  place.write({ go: "" });
  await running;
});
