import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { planSteps } from "#conversation/offers.ts";
import { summaryOf } from "#conversation/transcript/wording.ts";
import { talking } from "./talking.ts";

const files = { "test.sh": 'echo ran-$((6 * 7)); echo x > made; echo y > "$TMPDIR/scratch" && echo temp-ok' };
const sh = (command, more) => `return await tools.run_shell(${JSON.stringify({ command, ...more })})`;

test.each([
  ["auto", {}, files],
  ["yolo", { yolo: true }, files],
])("under %s, Plan runs a script, and the sandbox keeps the workspace read-only", async (_mode, flags, files) => {
  const t = await talking([{ code: sh("sh test.sh") }], { files, flags });
  t.talk.guards.setPlanning(true);
  await t.say("plan");
  expect(t.all("result")[0].value.stdout).toBe("ran-42\ntemp-ok\n");
  expect(existsSync(join(t.p.root, "made"))).toBe(false);
});

test("Plan refuses named writes, signals, the network and terminals", async () => {
  const terminal = `await tools.terminal_session({ action: "exec", command: "sh test.sh" })`;
  const programs = [sh("touch made"), sh("kill %1"), sh("sh test.sh", { network: true }), terminal];
  const t = await talking(
    programs.map((code) => ({ code })),
    { files },
  );
  t.talk.guards.setPlanning(true);
  await t.say("plan");
  expect(t.all("call").map(({ decision, rule }) => `${decision} ${rule}`)).toEqual(Array(4).fill("deny readonly"));
});

test("with no sandbox, Plan runs only read-only commands, and says why", async () => {
  const t = await talking([{ code: sh("sh test.sh") }, { code: sh("ls") }], { files, env: { CST_SANDBOX: "off" } });
  t.talk.guards.setPlanning(true);
  await t.say("plan");
  expect(t.all("call").map(({ decision }) => decision)).toEqual(["deny", "allow"]);
  expect(t.told()).toContain("No OS sandbox keeps the workspace read-only here");
});

test("a read-only subagent runs a script, and it and the next one hear a steer", async () => {
  const task = `await tools.task({ agent: "explore", description: "d", prompt: "look" });`;
  const steering = () => t.talk.steer("leave herons alone") ?? { code: sh("sh test.sh") };
  const t = await talking([{ code: task + task }, steering, { text: "First." }, { text: "Second." }], { files });
  await t.say("go");
  const told = t.requests.map(({ messages }) => JSON.stringify(messages));
  expect(told.map((text) => text.split("leave herons alone").length - 1)).toEqual([0, 0, 1, 1, 1]);
  expect(told[2]).toContain("ran-42");
  expect(existsSync(join(t.p.root, "made"))).toBe(false);
});

test("the end of a turn names a replaced check and its replacement", async () => {
  const goal = (check) => ({ code: `await tools.create_goal({ objective: "g", check: "${check}", todos: ["a"] })` });
  const t = await talking([goal("false"), { text: "Done." }, goal("true")]);
  await t.say("go");
  expect(summaryOf(t.all("done")[0]).at(-1)).toEndWith("replaced `false`, which had not passed, with `true`.");
});

test("a plan is offered, and building it leaves Plan with its steps as the todos", async () => {
  const write = { code: `await tools.write_file({ path: "made", content: "x" })` };
  const t = await talking([{ text: "It is in a.js." }, { text: "Plan:\n1. Add it\n2. Test it" }, write]);
  t.talk.guards.setPlanning(true);
  await t.say("where?");
  expect(t.talk.status.offer).toBeUndefined();
  expect(() => t.talk.accept("build")).toThrow("lists no steps");
  await t.say("plan");
  expect(t.talk.status.offer).toBe("build");
  await t.say(t.talk.accept("build").text);
  expect(t.talk.status).toMatchObject({
    planning: false,
    offer: undefined,
    todos: [
      { content: "Add it", status: "in_progress" },
      { content: "Test it", status: "pending" },
    ],
  });
  expect(existsSync(join(t.p.root, "made"))).toBe(true);
});

test("a turn that reaches its limit offers to go on, with its todos", async () => {
  const goal = { code: `await tools.create_goal({ objective: "g", todos: ["a"] })` };
  const t = await talking([goal], { flags: { "max-steps": "1" } });
  await t.say("go");
  expect(t.talk.status.offer).toBe("continue");
  await t.say(t.talk.accept("continue").text);
  expect([t.all("done")[1].status, t.talk.status.todos.length]).toEqual(["ok", 1]);
});

test.each([
  [
    "Findings:\n1. x\n2. y\n3. z\n\n## Steps\r\n\r\n1. **A**: one\r\n   - detail\r\n   1. inner\r\n2) B",
    ["A: one", "B"],
  ],
  ["### Step 1: A\n1. inner\n```\n### 9. code\n```\n### Step 2 - B", ["A", "B"]],
  ["1. A\n````md\n```\n2. code\n```\n````\n2. B", ["A", "B"]],
  ["The plan:\n- A\n- [ ] B\n\nRisks:\n- C", ["A", "B"]],
  ["It is used in:\n- a.js\n- b.js", []],
])("the steps of %j", (answer, steps) => expect(planSteps(answer)).toEqual(steps));
