import { expect, test } from "bun:test";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CommandTable } from "#conversation/commands/table.ts";
import { talking } from "./talking.ts";

const GOAL = `await tools.create_goal({ objective: "g", todos: ["a"] });`;
const files = { "job.sh": "echo begun; until [ -e go ]; do sleep 0.02; done; echo x > made; echo built-$((6 * 7))" };
const start = (more = { background: true }) =>
  `${GOAL} const started = await tools.run_shell(${JSON.stringify({ command: "sh job.sh", ...more })});`;
const session = (action, more) =>
  `await tools.terminal_session({ action: "${action}", session_id: started.job, ...${JSON.stringify(more)} })`;

const release = (t) => writeFileSync(join(t.p.root, "go"), "");
const when = (t, holds) => new Promise((resolve) => t.talk.subscribe(() => holds() && resolve()));
const command = (t, line) => new CommandTable(t.talk).run(line);

test("a job's end wakes the model, with its output and the todos, and undo takes back what it wrote", async () => {
  const t = await talking([{ code: start() }, { text: "Waiting." }, { text: "Built." }], { files });
  await t.say("go");
  expect(t.talk.status.jobs).toEqual([{ id: "j1", command: "sh job.sh" }]);
  expect(t.requests[1].messages.at(-1).content).toContain("You will be told");
  expect(t.all("notice").at(-1).text).toMatch(/^Job j1 is running\.(?!.*terminal_session)/);
  release(t);
  await when(t, () => t.all("done").length === 2 && !t.talk.status.busy);
  expect(t.requests.at(-1).messages.at(-1).content).toMatch(/^Job j1, `sh job.sh`, exited with 0.*built-42$/s);
  expect([t.talk.status.jobs, t.talk.status.todos.length, t.all("user").length]).toEqual([undefined, 1, 1]);
  expect(JSON.stringify(t.talk.history.past())).toContain("exited with 0");
  expect(await t.talk.history.undo()).toMatchObject({ status: "done" });
  expect(existsSync(join(t.p.root, "made"))).toBe(false);
});

test.each(["auto", "off"])("a program waits for its job, which undo covers with the sandbox %s", async (sandbox) => {
  const code = `${start()} const first = ${session("exec", { until: "begun" })};
    await tools.write_file({ path: "go", content: "" }); return [first, ${session("exec", {})}]`;
  const slow = { "job.sh": files["job.sh"].replace("echo x", "sleep 0.5; echo x") };
  const t = await talking([{ code }], { files: slow, env: { CST_SANDBOX: sandbox } });
  await t.say("go");
  expect(t.all("result")[0].value).toEqual([
    { session_id: "j1", output: "begun\n", running: true },
    { session_id: "j1", output: "built-42\n", running: false, exitCode: 0 },
  ]);
  expect([t.requests.length, t.all("done")[0].changed.toSorted()]).toEqual([2, ["go", "made"]]);
});

test("a running command goes to the background, and one that the user stops wakes nobody", async () => {
  const t = await talking([{ code: `${start({})} return started` }], { files });
  t.talk.send({ text: "go" });
  await when(t, () => t.talk.status.slowCommand === "sh job.sh");
  expect((await command(t, "/jobs background")).text).toContain("j1");
  await t.talk.idle();
  expect(t.all("result")[0].value).toMatchObject({ job: "j1", stdout: "begun\n" });
  await command(t, "/jobs stop 1");
  expect((await command(t, "/jobs")).rows).toEqual([["j1", "was stopped by the user: sh job.sh"]]);
  expect(t.talk.status.busy).toBe(false);
  await t.say("and now?");
  expect(t.told()).toContain("was stopped by the user");
});

test("a job is judged like any command, and is no pass for a rule that waits for one", async () => {
  const policy = "rules: [{ id: tested, decision: deny, commands: [ls], unless: { passed: [sh job.sh] } }]";
  const programs = [
    `await tools.run_shell({ command: "cat .env", background: true })`,
    `${start()} await tools.run_shell({ command: "ls" })`,
  ];
  const replies = programs.map((code) => ({ code }));
  const t = await talking(replies, { files: { ...files, ".env": "A=b", ".agent/policy.yaml": policy } });
  await t.say("go");
  expect(t.all("call").flatMap(({ decision, rule }) => (decision === "deny" ? rule : []))).toEqual([
    "secrets",
    "tested",
  ]);
});

test("leaving a session ends its jobs and says so, also to the model when it is resumed", async () => {
  const t = await talking([{ code: start() }], { files });
  await t.say("go");
  const { id } = t.talk.status;
  await t.talk.sessions.create();
  expect(t.all("opened").at(-1).past.at(-1).text).toBe("Jobs ended with the session: j1 `sh job.sh`.");
  await t.talk.sessions.open(id);
  await t.say("again");
  expect(t.told()).toContain("Jobs ended with the session");
});
