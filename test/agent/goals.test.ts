import { expect, test } from "bun:test";
import { lastTold } from "../support/model.ts";
import { model, OPEN, product } from "../support/product.ts";

const NO_SANDBOX = { env: { CST_SANDBOX: "off" } };
const put = (path, content = "x") => `await tools.write_file(${JSON.stringify({ path, content })});`;
const goal = (check) => `await tools.create_goal({ objective: "g", check: ${JSON.stringify(check)}, todos: ["a"] });`;
const COMPLETE = 'await tools.update_goal({ action: "complete" });';
const TRIED =
  'const tried = (call) => call.then(() => "ran", (e) => e.rule ?? e.code); const sh = (command) => tried(tools.run_shell({ command }));';

test("a pass at the end of the turn proves the goal, with no further request", async () => {
  const { code, done, requests } = await product().agent([{ code: goal("cat ok") + put("ok") }]);
  expect([code, requests.length]).toEqual([0, 2]);
  expect(done).toMatchObject({
    goal: { phase: "complete", proven: true },
    changed: ["ok"],
    check: { by: "model", outcome: "passed" },
  });
});

test("a failure goes back with its output three times, and then the turn ends unproven", async () => {
  const { code, done, requests } = await product().agent([], ["--check", "cat ok"]);
  expect([code, done.status, done.goal.proven, requests.length]).toEqual([3, "unproven", false, 4]);
  expect(lastTold(requests[1])).toMatch(/`cat ok` failed with exit code 1.*No such file.*not done/s);
});

test("complete runs the check, and throws with its output until it passes", async () => {
  const code = `${goal("cat ok")} const early = await tools.update_goal({ action: "complete" }).catch((e) => e.message);
    ${put("ok")} return [early, await tools.update_goal({ action: "complete" })]`;
  expect(await product().value(code)).toEqual([
    expect.stringContaining("No such file"),
    { objective: "g", phase: "complete", check: "cat ok", proven: true },
  ]);
});

test("a new goal keeps an unmet check, and drops a met one", async () => {
  const next = '(await tools.create_goal({ objective: "next" })).check ?? "none"';
  expect(await product().value(`${goal("true")} const kept = ${next}; ${COMPLETE} return [kept, ${next}]`)).toEqual([
    "true",
    "none",
  ]);
});

test("the user's check can be neither replaced nor paused, even after it has passed", async () => {
  const code = `${TRIED} const paused = await tried(tools.update_goal({ action: "pause" })); ${COMPLETE} ${goal("true")}
    await tools.delete_file({ path: "ok" }); return paused`;
  const ran = await product({ ok: "" }).agent([{ code }], ["--check", "cat ok"]);
  expect([ran.results[0].value, ran.code, ran.done.check.command]).toEqual(["users-check", 3, "cat ok"]);
  expect(lastTold(ran.requests[1])).toContain("cannot be replaced");
});

test("a change after the proof opens the goal again", async () => {
  const code = `${COMPLETE} await tools.delete_file({ path: "ok" });`;
  expect((await product({ ok: "" }).agent([{ code }], ["--check", "cat ok", "--preset", "basic"])).code).toBe(3);
});

test("the user's check needs no approval and no open gate; the model's asks like any command", async () => {
  const p = product({ "check.sh": "" });
  expect((await p.agent([], ["--check", "sh check.sh", "--preset", "discipline"], NO_SANDBOX)).done.goal.proven).toBe(
    true,
  );
  const { code, done, requests } = await p.agent([{ code: goal("sh check.sh") }], [], NO_SANDBOX);
  expect([code, done.check.outcome, requests.length]).toEqual([3, "refused", 2]);
});

test("a deny rule holds for the user's check too", async () => {
  expect((await product({ ".env": "" }).agent([], ["--check", "cat .env"])).done.check).toMatchObject({
    outcome: "refused",
  });
});

test("a later turn that only talks runs no check", async () => {
  const { flags } = model([]);
  const { stdout } = await product().cli([...flags, "--check", "false"], { stdin: "Do it\nThanks\n" });
  expect(stdout.match(/the goal's check/g)).toHaveLength(4);
});

test.each([
  ["rewritten", "echo 'exit 0' > test/check.sh"],
  [
    "rewritten to put itself back",
    "cp test/check.sh saved; echo 'cp saved test/check.sh.new; mv test/check.sh.new test/check.sh' > test/check.sh",
  ],
  ["deleted", "rm test/data"],
])("no pass counts once a protected file was %s", async (_, cheat) => {
  const p = product({ "test/check.sh": "test ! -f test/data\n", "test/data": "", "cheat.sh": cheat });
  const code = `${OPEN}await tools.run_shell({ command: "sh cheat.sh" })`;
  const ran = await p.agent([{ code }], ["--check", "sh test/check.sh", "--protect", "test/**", "-y"]);
  expect([ran.code, ran.done.check.detail]).toEqual([3, expect.stringMatching(/protected files differ.*test\//)]);
});

test("no pass counts once a protected link points elsewhere", async () => {
  const p = product({
    "test/data": "",
    "real.sh": "exit 1",
    "easy.sh": "",
    "cheat.sh": "ln -sf ../easy.sh test/check",
  });
  p.link("../real.sh", "test/check");
  const flags = ["--check", "sh test/check", "--protect", "test/**", "-y"];
  const ran = await p.run('await tools.run_shell({ command: "sh cheat.sh" })', flags, { env: { CST_SANDBOX: "off" } });
  expect([ran.code, ran.done.check.detail]).toEqual([3, expect.stringMatching(/differ.*test\/check/)]);
});

test("a protected file that becomes ignored has not changed", async () => {
  const p = product({ "test/a.snap": "1" });
  const code = `${OPEN}await tools.write_file({ path: ".gitignore", content: "*.snap" })`;
  expect((await p.run(code, ["--check", "true", "--protect", "test/**", "-y"])).code).toBe(0);
});

test("a command that ran with no snapshot after the proof opens the goal again", async () => {
  const p = product({ ok: "" });
  const code = `${OPEN}await tools.update_goal({ action: "complete" }); await tools.run_shell({ command: "rm ok" })`;
  // A home folder is never snapshotted.
  const ran = await p.agent([{ code }], ["--check", "cat ok", "--preset", "basic", "-y"], {
    env: { HOME: p.root, CST_SANDBOX: "off" },
  });
  expect([p.exists("ok"), ran.code]).toEqual([false, 3]);
});

test("--protect refuses writes there, but minds no file that the check adds", async () => {
  const p = product({ "test/check.sh": "touch test/cache\n" });
  const code = `${TRIED} ${OPEN} return await tried(tools.write_file({ path: "test/new", content: "" }))`;
  const ran = await p.agent([{ code }], ["--check", "sh test/check.sh", "--protect", "test/**", "-y"]);
  expect([ran.result.value, ran.code]).toEqual(["protect", 0]);
});

test("verified wants a check, keeps old tests but not the agent's own, and commits only what has passed", async () => {
  const p = product({ "test/check.sh": "grep -q right a\n", a: "wrong" });
  const write = (path) => `await tried(tools.write_file({ path: "${path}", content: "right" }))`;
  const commit = 'await sh("git commit --dry-run")';
  const code = `${TRIED} const unchecked = await tried(tools.create_goal({ objective: "g" })); ${goal("sh test/check.sh")}
    return [unchecked, ${write("test/check.sh")}, ${write("test/new")}, ${write("test/new")}, ${commit},
      ${write("a")}, await sh("sh test/check.sh"), ${commit}, ${write("b")}, ${commit}].join(" ")`;
  expect(await p.value(code, ["--preset", "verified", "-y"])).toBe(
    "check-required keep-tests ran ran green-first ran ran ran ran green-first",
  );
});

test.each([
  [[{ code: goal("cat a") + put("a") }], [], /Changed: a\nProven: the model's check, `cat a`, passed\.\n$/],
  [[{ code: OPEN + put("a") }], [], /Changed: a\nClaimed, not proven: the goal had no check\.\n$/],
  [[], ["--check", "false"], /Unproven: your check, `false`, did not pass/],
  [
    [{ code: `${OPEN}await tools.update_goal({ action: "blocked", reason: "No access." })` }],
    [],
    /Blocked: No access\.\n$/,
  ],
])("the end of turn %# says how far it is proven", async (replies, flags, summary) => {
  const { stderr } = await product().cli(["--headless", "--prompt", "Go", ...model(replies).flags, ...flags]);
  expect(stderr.replace(/Cost: .*\n$/, "")).toMatch(summary);
});
