import { expect, test } from "bun:test";
import { readSettings } from "#config/settings.ts";
import { OPEN, until } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";
import { expectExtends } from "../support/sessions.ts";
import { talking } from "./talking.ts";

const WRITE = 'await tools.write_file({ path: "a", content: "x" });';
const DONE = { text: "Done." };

test("Plan reads with no goal, refuses writes, keeps every deny, and leaves the prefix whole", async () => {
  const probe = `await tools.read_file({ path: "b" }); await tools.read_file({ path: ".env" }).catch(() => {}); ${WRITE}`;
  const t = await talking([{ code: "state.n = 1" }, DONE, { code: probe }, DONE, { code: OPEN + WRITE }], {
    files: { b: "", ".env": "" },
    flags: { preset: ["discipline"] },
  });
  await t.say("warm up");
  t.talk.guards.setPlanning(true);
  await t.say("plan");
  expect(t.all("call").map(({ decision, rule }) => decision === "allow" || rule)).toEqual([
    true,
    "secrets",
    "readonly",
  ]);
  expect(t.talk.guards.lastObjection()).toMatchObject({
    rule: "readonly",
    origin: "Plan mode",
    decision: "deny",
  });
  t.talk.guards.setPlanning(false);
  await t.say("build");
  expect(t.p.read("a")).toBe("x");
  expect(t.told()).toMatch(/Plan mode is on.*Plan mode is off/);
  expectExtends(t.requests.at(-1), t.requests[1]);
});

test("changing presets and tools keeps the goal, the state and the journal", async () => {
  const second = "return [state.n, typeof (await tools.get_goal()).objective, Object.keys(tools).includes('glob')]";
  const t = await talking([{ code: `${OPEN}${WRITE} state.n = 7` }, DONE, { code: second }]);
  await t.say("one");
  await expect(t.talk.config.setPresets(["readonyl"])).rejects.toThrow('"readonly"');
  await t.talk.config.setPresets(["readonly"]);
  t.talk.config.setTools("off glob");
  await t.say("two");
  expect(t.all("result")[1].value).toEqual([7, "string", false]);
  expect(t.requests[2].messages[0].content).toContain("You can only read");
  expect(t.talk.config.listTools()).toContainEqual({ name: "glob", on: false });
  expect(() => t.talk.config.setTools("on globb")).toThrow("Did you mean glob?");
  expect((await t.talk.history.undo()).status).toBe("done");
});

test.each([{ flags: { tools: "minimal" } }, { env: { CST_TOOLS: "minimal" } }])(
  "with the minimal tools the gate is open, and goes unmentioned (%j)",
  async (options) => {
    const t = await talking([{ code: WRITE }, DONE, { code: WRITE }], options);
    await t.say("go");
    expect(t.p.exists("a")).toBe(true);
    expect(t.requests[0].messages[0].content).not.toMatch(/goal|todo|edit_file/i);
    t.talk.config.setTools("default");
    await t.say("again");
    expect(t.talk.guards.lastObjection().rule).toBe("discipline");
  },
);

test("a saved answer is listed, and after a reset the question comes again", async () => {
  let asked = 0;
  const touch = { code: `${OPEN}await tools.run_shell({ command: "touch a" })` };
  const approve = async () => ++asked && { answer: "prefix" };
  const t = await talking([touch, DONE, touch, DONE, touch], { approve });
  t.talk.guards.setApproval("ask");
  await t.say("one");
  expect(t.talk.guards.lastObjection()).toMatchObject({ decision: "ask", tool: "run_shell", rule: "mode" });
  await t.say("two");
  expect([asked, t.talk.config.permissions().length]).toEqual([1, 1]);
  await t.talk.config.resetPermissions();
  expect(t.talk.config.permissions()).toEqual([]);
  await t.say("three");
  expect(asked).toBe(2);
});

test("ask, the effort and the provider are remembered, and yolo is not", async () => {
  const { p, talk } = await talking([], { env: { DEEPSEEK_API_KEY: "sk-deepseek-key" } });
  talk.guards.setApproval("ask");
  talk.guards.setApproval("yolo");
  talk.model.setEffort("high");
  talk.model.setProvider("deepseek");
  talk.model.set("other");
  expect(talk.model.connection).toMatchObject({ key: "sk-deepseek-key", effort: "high" });
  const remembered = { approval: "ask", effort: "high", provider: "deepseek", models: { deepseek: "other" } };
  expect(readSettings(p.config)).toMatchObject(remembered);
  expect(() => talk.model.setProtocol("morse")).toThrow("native-eos");
});

test("the key given at the start goes to no other provider", async () => {
  const { talk } = await talking([], { env: { CST_API_KEY: "sk-for-the-first" } });
  expect(() => talk.model.setProvider("openai")).toThrow("no API key for openai");
  expect(talk.model.listProviders().find(({ name }) => name === "openai").key).toBe("missing");
});

test("another model is used from the next turn, and not remembered for a base of this run", async () => {
  const t = await talking();
  expect(await t.talk.model.list(new AbortController().signal)).toEqual(["m"]);
  t.talk.model.set("n");
  await t.say("go");
  expect(t.requests[0].model).toBe("n");
  expect(readSettings(t.p.config).models).toEqual({});
});

test("a preset that locks approval ends yolo", async () => {
  const place = scratch({ "../config/presets/locked.yaml": "lock: [approval]\n" });
  const { talk } = await talking([], { place, flags: { yolo: true } });
  expect((await talk.config.listPresets()).map(({ name }) => name)).toContain("locked");
  await talk.config.setPresets(["locked"]);
  expect(talk.status.approval).toBe("auto");
  expect(() => talk.guards.setApproval("yolo")).toThrow("locks approval");
});

test("the sandbox is looked for after opening", async () => {
  const { talk } = await talking([], { env: { CST_SANDBOX: "off" } });
  expect(talk.status.sandbox).toBeUndefined();
  await until(() => talk.status.sandbox === "none");
  expect((await talk.workspace.sandboxReport())[0]).toContain("CST_SANDBOX=off");
});
