import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { lastTold } from "#test/support/model.ts";
import { ROOT, succeed } from "#test/support/package.ts";
import { model, OPEN, product } from "#test/support/product.ts";
import { lacks } from "#test/support/programs.ts";

test("paths names the places that a run really writes to, though the settings are broken", async () => {
  const p = product();
  await p.value('await tools.write_file({ path: "a.txt", content: "a" })');
  p.write({ [join(p.config, "settings.json")]: "{ broken" });
  const [all, one, wrong] = await Promise.all(
    [["--json"], ["Config"], ["are", "broken"]].map((args) => p.cli(["paths", ...args])),
  );
  const { sessions, history, settings, workspace } = JSON.parse(all.stdout);
  expect([sessions, history, settings].map(existsSync)).toEqual([true, true, true]);
  expect([workspace, one.stdout]).toEqual([p.root, `${p.config}\n`]);
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining("put a prompt in quotes") });
});

test.each([[["paths are broken"]], [["paths", "are", "broken"]]])("%j is a headless prompt", async (words) => {
  const { flags, requests } = model([]);
  await product().cli(["--headless", ...words, ...flags]);
  expect(lastTold(requests[0])).toEndWith("paths are broken");
});

test("--config takes the place of settings.json, and the agent cannot change it", async () => {
  const name = "ci [1] (a+b).json";
  const write = `${OPEN}await tools.write_file({ path: ${JSON.stringify(name)}, content: "{}" })`;
  const { base, requests } = model([{ code: write }]);
  const settings = JSON.stringify({ provider: "own", providers: { own: { base, model: "from-file" } } });
  const p = product({ [name]: settings, "../config/settings.json": "{ broken" });
  const { calls } = await p.json(["--headless", "Go", "--config", name, "--yolo"]);
  expect([requests[0].model, calls.at(-1).rule, p.read(name)]).toEqual(["from-file", "config-file", settings]);
});

test.skipIf(lacks("bwrap"))("a script in the sandbox cannot change the file of --config", async () => {
  const p = product({
    "ci/c [1].json": "{}",
    "t.sh": "cd ci; echo [] >'c [1].json'; rm 'c [1].json'; touch ../ran",
  });
  await p.value('await tools.run_shell({ command: "sh t.sh" })', ["--config", "ci/c [1].json"]);
  expect([p.exists("ran"), p.read("ci/c [1].json")]).toEqual([true, "{}"]);
});

test("the file of --config is read once, and what is remembered is added to both", () => {
  const p = product({ "c.json": '{ "effort": "low" }' });
  const program = `import { readSettings, rememberSettings } from "#config/settings.ts";
    readSettings("unused");
    await Bun.write(process.env.CST_CONFIG_FILE, '{ "effort": "max" }');
    rememberSettings("unused", { provider: "openai" });
    console.log(readSettings("unused").effort, readSettings("unused").provider);`;
  expect(succeed([process.execPath, "-e", program], ROOT, { CST_CONFIG_FILE: p.path("c.json") })).toBe("low openai\n");
  expect(JSON.parse(p.read("c.json")).provider).toBe("openai");
});

test("a --config that is not there stops the start", async () => {
  const { code, stderr } = await product().cli(["doctor", "--config", "typo.json"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/typo\.json, from --config, is not a file/)]);
});
