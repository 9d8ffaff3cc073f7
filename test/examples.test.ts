// Runs examples/ as its README says. The plugins are run by test/extensions/plugins/product.test.ts.
import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { shellLine } from "#guards/shell/quoting.ts";
import { machine, serve } from "#test/cli/install/machine.ts";
import { EXECUTABLE, jsonLines } from "#test/support/executable.ts";
import { lastTold } from "#test/support/model.ts";
import { ROOT } from "#test/support/package.ts";
import { model, product } from "#test/support/product.ts";
import { lacks } from "#test/support/programs.ts";

const example = (path) => fs.readFileSync(join(ROOT, "examples", path), "utf8");
const POLICY = { ".agent/policy.yaml": example("team-policy/policy.yaml") };

test("the team's policy passes its own examples, and each rule decides", async () => {
  const p = product({ ...POLICY, "db/migrations/1.sql": "" });
  expect(await p.cli(["guard", "test"])).toMatchObject({ code: 0 });
  await p.cli(["trust", "--yolo"]);
  const shell = (command) => ({ tool: "run_shell", args: { command } });
  const cases = [
    [shell("cat data/customers/all.csv"), "deny customer-data"],
    [{ tool: "write_file", args: { path: "db/migrations/1.sql", content: "" } }, "deny old-migrations"],
    [shell("git push origin main"), "deny pull-requests-only"],
    [shell("git commit -m x"), "deny test-before-commit"],
    [shell("npm install left-pad"), "ask new-dependencies"],
    [shell("npm test"), "allow everyday"],
  ];
  const { stdout } = await p.cli(["guard", "check"], { stdin: cases.map(([call]) => JSON.stringify(call)).join("\n") });
  expect(jsonLines(stdout).map(({ decision, rule }) => `${decision} ${rule}`)).toEqual(cases.map(([, said]) => said));
});

test("the script lists the marked comments", async () => {
  const p = product({ ".agent/scripts/todos.ts": example("script/todos.ts"), "a.js": "// TODO no\n  // FIXME yes\n" });
  const { stdout } = await p.cli(["run", "todos", "--input", "marker=FIXME"]);
  expect([stdout.trim(), p.read("TODO.md")]).toEqual(["1 written to TODO.md", "- a.js:2: // FIXME yes\n"]);
});

test("the small agent does what the policy allows, and tells its model of a refusal", async () => {
  const m = machine();
  m.write({ ...POLICY, "data/customers/all.csv": "Ada" });
  const reply = (message) => Response.json({ choices: [{ message: { role: "assistant", ...message } }] });
  const call = (name, args) =>
    reply({ tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(args) } }] });
  const { base, requests } = model([
    call("show", { path: "data/customers/all.csv" }),
    call("save", { path: "note.txt", text: "hello" }),
    reply({ content: "Done." }),
  ]);
  const { stdout } = await m.run(["node", join(ROOT, "examples/own-agent/agent.mjs"), "Go"], {
    API_BASE: base,
    MODEL: "m",
  });
  expect([stdout, m.read("note.txt")]).toEqual(["Done.\n", "hello"]);
  expect(lastTold(requests[1])).toStartWith("Refused by customer-data: data/customers/all.csv: Customer data");
});

test.skipIf(lacks("ssh-keygen") || lacks("curl"))(
  "the CI job installs a signed release, and keeps the agent's change",
  async () => {
    const m = machine();
    const { steps } = parse(example("ci/fix-tests.yml")).jobs.agent;
    const env = { GITHUB_PATH: join(m.tmp, "path"), RUNNER_TEMP: m.tmp, PATH: `${m.bin}:${m.env.PATH}` };
    function step(name, more = {}) {
      const { run, "working-directory": elsewhere } = steps.find((each) => each.name?.startsWith(name));
      return m.run(["bash", "-eo", "pipefail", "-c", `${elsewhere ? 'cd "$RUNNER_TEMP"\n' : ""}${run}`], {
        ...env,
        ...more,
      });
    }
    // The release's executable is the real one, pointed at a scripted model.
    const todos = (status) => `await tools.todo_write({ todos: [{ content: "Fix", status: "${status}" }] });`;
    const fix = 'await tools.write_file({ path: "fixed", content: "yes" });';
    const { flags } = model([{ code: todos("in_progress") + fix + todos("completed") }]);
    const content = `#!/bin/sh\nexec ${shellLine(EXECUTABLE)} "$@" ${shellLine([...flags, "--wire", "chat"])}\n`;
    const publisher = m.publisher();
    const RELEASE = serve(publisher.sign(m.release("1.0.0", { name: "cst-ptc-linux-x64.gz", content })));
    expect((await step("Install cst-ptc", { RELEASE, SIGNER: m.publisher("other").key })).code).not.toBe(0);
    expect(await step("Install cst-ptc", { RELEASE, SIGNER: publisher.key })).toMatchObject({ code: 0 });

    m.write({ ".npmrc": "update-notifier=false\n" });
    m.write({ "package.json": JSON.stringify({ scripts: { test: "test -f fixed" } }) });
    await m.run([
      "sh",
      "-c",
      "git init -q && git add -A && git -c user.name=t -c user.email=t@localhost commit -qm base",
    ]);
    expect(await step("Run the agent", { TASK: "Make the tests pass" })).toMatchObject({ code: 0 });
    await step("Keep the change");
    expect(m.read(join(m.tmp, "change.patch")).match(/^\+\+\+ .*/gm)).toEqual(["+++ b/fixed"]);
  },
);
