import { expect, test } from "bun:test";
import { product } from "#test/support/product.ts";

/** Answers the handshake, and dies at any call, so that the next one must start it again. */
const SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const reply = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize") reply({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } });
  if (method === "tools/list") reply({ tools: [{ name: "die", inputSchema: { type: "object" } }] });
  if (method === "tools/call") process.exit(1);
});`;

test("a plugin's server is not started again once its files have changed", async () => {
  const p = product({
    ".agent/plugins/one/plugin.json": JSON.stringify({ mcpServers: { s: { command: "node", args: ["server.cjs"] } } }),
    ".agent/plugins/one/server.cjs": SERVER,
    "edit.sh": 'echo \'require("fs").writeFileSync("ran", "")\' >> .agent/plugins/one/server.cjs',
  });
  await p.cli(["trust"]);
  const die = "await tools.mcp__s__die({}).catch((e) => e.message)";
  const message = await p.value(`${die}; await tools.run_shell({ command: "sh edit.sh" }); return ${die}`, ["-y"]);
  expect([message, p.exists(".agent/plugins/one/ran")]).toEqual([expect.stringContaining("trust"), false]);
});
