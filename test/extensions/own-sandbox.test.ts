import { expect, onTestFinished, test } from "bun:test";
import { lacks } from "#test/system/process/os-sandbox/confined.ts";
import { started, withServers } from "./mcp/rig.ts";
import { failureOf, rig } from "./plugins/rig.ts";

const sandboxed = test.skipIf(lacks("bwrap"));

function site() {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(String(++seen.visits)) });
  onTestFinished(() => server.stop(true));
  const seen = { visits: 0, host: `127.0.0.1:${server.port}` };
  return seen;
}

sandboxed("a sandboxed MCP server writes the workspace only, and reaches only its hosts", async () => {
  const [ours, other] = [site(), site()];
  const first = `touch in ../outside/out; for host in ${ours.host} ${other.host}; do curl -sm 20 $host >&2; done; exec "$@"`;
  const p = withServers((small) => {
    const { command, args } = small();
    const wrapped = { command: "sh", args: ["-c", first, "sh", command, ...args], env: { LOG: "log" } };
    return { small: { ...wrapped, sandbox: true, hosts: [ours.host] } };
  });
  expect(await (await started(p)).call("look")).toBe("looked");
  expect([p.exists("in"), p.exists("../outside/out"), ours.visits, other.visits]).toEqual([true, false, 1, 0]);
});

sandboxed("a sandboxed plugin's command gets its input, and cannot write outside", async () => {
  const tools = [
    { name: "copy", command: ["sh", "-c", "cat"] },
    { name: "stray", command: ["touch", "../outside/out"] },
  ];
  const place = rig({ "../config/plugins/p/plugin.json": JSON.stringify({ tools, sandbox: true }) });
  const plugins = place.load();
  expect(await plugins.call("copy", { a: 1 })).toBe('{"a":1}\n');
  expect(await failureOf(plugins.call("stray"))).toContain("Read-only file system");
});

test("hosts without the sandbox is an error, since it would limit nothing", async () => {
  const { warnings } = await started(withServers((small) => ({ small: small({ hosts: ["a.example"] }) })));
  expect(warnings.join()).toContain('Add "sandbox": true');
});
