import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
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

test("Plan refuses named writes, the network and terminals", async () => {
  const terminal = `await tools.terminal_session({ action: "exec", command: "sh test.sh" })`;
  const programs = [sh("touch made"), sh("sh test.sh", { network: true }), terminal];
  const t = await talking(
    programs.map((code) => ({ code })),
    { files },
  );
  t.talk.guards.setPlanning(true);
  await t.say("plan");
  expect(t.all("call").map(({ decision, rule }) => `${decision} ${rule}`)).toEqual(Array(3).fill("deny readonly"));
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
