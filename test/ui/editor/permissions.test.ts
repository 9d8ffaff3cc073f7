import { expect, test } from "bun:test";
import { lastTold } from "#test/support/model.ts";
import { OPEN, product, until } from "#test/support/product.ts";
import { choose, diffsOf, editor, failureOf, never, textOf } from "./editor.ts";

const ASK = ["-A", "ask"];
const WRITE = { code: `${OPEN}await tools.write_file({ path: "a.txt", content: "new\\n" });` };
const DONE = { text: "Done." };

test("staged changes are one request with whole texts, and are written once allowed", async () => {
  const lines = "1\n2\n3\n4\n5\n6\n7\n8\n";
  const p = product({ "a.txt": `${lines}old`, "gone.txt": "x\r\n" });
  const code = `${OPEN}await tools.edit_file({ path: "a.txt", old_string: "old", new_string: "new" });
await tools.write_file({ path: "b.txt", content: "b\\n" });
await tools.delete_file({ path: "gone.txt" });`;
  let meanwhile;
  const permit = () => {
    meanwhile = [p.exists("b.txt"), s.cards("write_file")[0].status];
    return choose("once")();
  };
  const e = await editor(p, [{ code }], { flags: ASK, permit });
  const s = await e.open();
  await s.prompt();
  expect(meanwhile).toEqual([false, "pending"]);
  expect(e.permissions).toHaveLength(1);
  const [{ toolCall, options }] = e.permissions;
  expect(options.map(({ kind }) => kind)).toEqual(["allow_once", "allow_always", "reject_once"]);
  expect(diffsOf(toolCall)).toEqual([
    { path: p.path("a.txt"), oldText: `${lines}old`, newText: `${lines}new` },
    { path: p.path("b.txt"), oldText: null, newText: "b\n" },
    { path: p.path("gone.txt"), oldText: "x\n", newText: "" },
  ]);
  expect(s.cards("review_changes")).toMatchObject([{ toolCallId: toolCall.toolCallId, kind: "edit" }]);
  expect([p.read("b.txt"), s.cards().every(({ status }) => status === "completed")]).toEqual(["b\n", true]);
});

test.each([
  ["a rejection", choose("no")],
  ["a cancelled outcome", () => ({ outcome: { outcome: "cancelled" } })],
  ["an option that was not offered", choose("prefix")],
  ["an answer with no outcome", () => ({})],
  ["an error", () => Promise.reject(new Error("no dialog"))],
])("%s writes nothing", async (_, permit) => {
  const p = product({ "a.txt": "old\n" });
  const s = await (await editor(p, [WRITE], { flags: ASK, permit })).open();
  expect([await s.prompt(), p.read("a.txt")]).toEqual(["end_turn", "old\n"]);
  expect([s.cards("write_file")[0].status, s.cards("review_changes")[0].status]).toEqual(["failed", "failed"]);
  expect(textOf(s.cards("review_changes")[0])).toContain("refused the changes to a.txt");
});

test("a command is shown in full, and always is remembered", async () => {
  const p = product();
  const run = (name) => ({ code: `${OPEN}await tools.run_shell({ command: "touch ${name}" });` });
  const e = await editor(p, [run("one"), DONE, run("two")], { flags: ASK, permit: choose("prefix") });
  const s = await e.open();
  await s.prompt();
  await s.prompt();
  expect([e.permissions.length, p.exists("one"), p.exists("two")]).toEqual([1, true, true]);
  expect(textOf(e.permissions[0].toolCall)).toStartWith("```sh\ntouch one\n```");
  expect(s.cards("run_shell").map(({ status }) => status)).toEqual(["completed", "completed"]);
  expect((await p.cli(["permissions"])).stdout).toContain("Always allow `touch");
});

test("a rule's question about a write shows the diff and the reason", async () => {
  const p = product({ "a.txt": "old\n" });
  p.policy([{ id: "careful", decision: "ask", paths: ["a.txt"], access: ["write"], reason: "It is precious." }]);
  const e = await editor(p, [WRITE], { permit: choose("once") });
  await (await e.open()).prompt();
  const [{ toolCall }] = e.permissions;
  expect(diffsOf(toolCall)).toEqual([{ path: p.path("a.txt"), oldText: "old\n", newText: "new\n" }]);
  expect([textOf(toolCall), p.read("a.txt")]).toEqual([expect.stringContaining("It is precious."), "new\n"]);
});

test("cancelling while a request waits ends the turn and every card, though the editor never answers", async () => {
  const p = product({ "a.txt": "old\n" });
  const e = await editor(p, [WRITE], { flags: ASK, permit: never });
  const s = await e.open();
  const turn = s.prompt();
  await until(() => e.permissions.length > 0);
  await s.cancel();
  expect([await turn, p.read("a.txt")]).toEqual(["cancelled", "old\n"]);
  expect(s.cards().filter(({ status }) => status === "pending" || status === "in_progress")).toEqual([]);
  expect(s.cards("write_file")[0].status).toBe("failed");
  expect(await s.prompt()).toBe("end_turn");
});

test("the model's question is a form, or is left to the chat where the editor has none", async () => {
  const ask = { code: 'return await tools.ask_user({ question: "Which?", options: ["Red", "Blue"] });' };
  const elicit = (_, count) =>
    count === 1 ? { action: "accept", content: { choice: "Blue" } } : { action: "decline" };
  const e = await editor(product(), [ask, DONE, ask], { capabilities: { elicitation: { form: {} } }, elicit });
  const s = await e.open();
  await s.prompt();
  await s.prompt();
  expect(e.forms[0]).toMatchObject({ message: "Which?", requestedSchema: { properties: { choice: {} } } });
  expect(lastTold(e.requests[1])).toContain("Blue");
  expect(lastTold(e.requests[3])).toContain("gave no answer");

  const plain = await editor(product(), [ask]);
  await (await plain.open()).prompt();
  expect(lastTold(plain.requests[1])).toContain("End your turn with the question");
});

test("presets are modes, a switch holds in mid-turn, and the user's policy holds in each", async () => {
  const p = product({ "a.txt": "old\n", "../config/presets/mine.yaml": "extends: [basic]\n" });
  p.policy([{ id: "keep", decision: "deny", paths: ["kept.txt"], reason: "It is mine." }]);
  const write = (path) => ({ code: `await tools.write_file({ path: "${path}", content: "new" });` });
  const switched = async () => {
    await s.setMode("readonly");
    return write("b.txt");
  };
  const s = await (await editor(p, [write("a.txt"), write("kept.txt"), switched])).open();
  expect(s.modes.currentModeId).toBe("standard");
  expect(s.modes.availableModes.map(({ id }) => id)).toEqual(expect.arrayContaining(["verified", "mine"]));
  expect((await s.set("mode", "basic")).configOptions[0].currentValue).toBe("basic");
  await s.prompt();
  expect([p.read("a.txt"), p.exists("kept.txt"), p.exists("b.txt")]).toEqual(["new", false, false]);
  expect(textOf(s.cards("write_file")[1])).toContain("It is mine.");
  expect(s.updates("current_mode_update").map(({ currentModeId }) => currentModeId)).toEqual(["basic", "readonly"]);
  expect(await failureOf(s.setMode("lax"))).toEqual({ code: -32602, message: expect.stringContaining("readonly") });
});

test("the approval mode is an option, and presets named together are one mode", async () => {
  const p = product();
  const e = await editor(p, [WRITE], { flags: ["--preset", "standard,allowlist"], permit: choose("no") });
  const s = await e.open();
  expect(s.modes.availableModes[0]).toEqual({ id: s.modes.currentModeId, name: "standard + allowlist" });
  await s.set("approval", "ask");
  await s.set("effort", "high");
  await s.prompt();
  expect([e.permissions.length, p.exists("a.txt")]).toEqual([1, false]);
  expect(s.updates("config_option_update").at(-1).configOptions[2].currentValue).toBe("high");
});

test("a project's policy loosens nothing until it is trusted, and the user is told", async () => {
  const rules = [{ id: "env", decision: "allow", paths: [".env"], reason: "It is harmless." }];
  const p = product({ ".env": "A=1", ".agent/policy.yaml": JSON.stringify({ rules }) });
  const read = { code: 'return await tools.read_file({ path: ".env" });' };
  const e = await editor(p, [read, DONE, read]);
  const before = await e.open();
  await before.prompt();
  expect(before.said()).toContain("is not trusted as it stands");
  await p.cli(["trust"]);
  const after = await e.open();
  await after.prompt();
  expect([before, after].map((s) => s.cards("read_file")[0].status)).toEqual(["failed", "completed"]);
});

test("a staged change that no review takes up says that nothing was written", async () => {
  const p = product({ "a.txt": "new\n" });
  const e = await editor(p, [WRITE], { flags: ASK });
  const s = await e.open();
  await s.prompt();
  expect([e.permissions, textOf(s.cards("write_file")[0])]).toEqual([[], "Nothing was written."]);
});
