import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { updateTrust } from "#config/trust.ts";
import { reviewTrust } from "#config/trust-review.ts";
import { product } from "#test/support/product.ts";
import { failureOf, rig } from "./rig.ts";

const FOLDER = ".agent/plugins/hi";
const FILES = {
  [`${FOLDER}/plugin.json`]: JSON.stringify({ tools: [{ name: "hi", command: ["sh", "hi.sh"], perm: "read" }] }),
  [`${FOLDER}/hi.sh`]: "echo hi",
  "../outside/lib/more.sh": "",
};

test.each([
  ["changed", ({ write }) => write({ [`${FOLDER}/hi.sh`]: "echo ho" })],
  ["added", ({ write }) => write({ [`${FOLDER}/deep/.new`]: "" })],
  ["removed", ({ path }) => rmSync(path(`${FOLDER}/hi.sh`))],
  ["changed behind a link", ({ write }) => write({ "../outside/lib/more.sh": "echo" })],
])("a workspace's plugin waits for trust, and loses it when a file is %s", async (_, change) => {
  const place = rig(FILES);
  place.link(place.path("../outside/lib"), `${FOLDER}/lib`);
  place.link(".", `${FOLDER}/loop`);
  expect(place.load().tools()).toEqual([]);
  expect(place.warnings.join()).toContain("cst-ptc trust");
  updateTrust(place.config, place.root, () => reviewTrust(place.place.folders, place.root).trusted);
  const { call } = place.load();
  expect(await call("hi")).toBe("hi\n");
  change(place);
  expect(await failureOf(call("hi"))).toContain("not trusted as it stands");
  expect(place.load().status()).toMatchObject([{ name: "hi", state: "untrusted" }]);
});

test("trust shows what each plugin and server would run", async () => {
  const { cli } = product({
    ...FILES,
    ".agent/plugins/w/plugin.json": '{"worker": {"command": ["node", "w.mjs"], "replaces": ["approver"],}}',
    ".agent/mcp.json": JSON.stringify({
      mcpServers: {
        local: { command: "sh", args: ["-c", "one\ntwo"], env: { A: "${B}" } },
        far: { url: "http://127.0.0.1:1/mcp" },
      },
    }),
  });
  const { stdout } = await cli(["trust"]);
  expect(stdout).toContain("tool hi (read) runs sh hi.sh");
  expect(stdout).toContain('worker runs node w.mjs; replaces: ["approver"]');
  expect(stdout).toContain('server local runs sh -c "one\\ntwo"; env: {"A":"${B}"}');
  expect(stdout).toContain("server far connects to http://127.0.0.1:1/mcp");
});
