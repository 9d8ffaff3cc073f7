import { expect, test } from "bun:test";
import { loadScopes } from "#config/scopes.ts";
import { jsonLines } from "../support/executable.ts";
import { product } from "../support/product.ts";

const rule = (decision, program) =>
  `  - { id: ${decision}-${program}, decision: ${decision}, commands: [${program}] }\n`;
const rules = (...lines) => `rules:\n${lines.join("")}`;

async function decide(p, calls, flags = []) {
  const stdin = calls
    .map((call) => JSON.stringify(typeof call === "string" ? { tool: "run_shell", args: { command: call } } : call))
    .join("\n");
  const { stdout } = await p.cli(["guard", "check", ...flags], { stdin, env: { CST_SANDBOX: "off" } });
  return jsonLines(stdout)
    .map(({ decision }) => decision)
    .join(" ");
}

async function origins(p, flags = {}, workspace = p.root) {
  const { scopes } = await loadScopes(flags, { ...p, workspace }, { fallback: "standard", machine: p.outside });
  return scopes.map(({ origin }) => origin.replace(/.*\/(?=(ws|config|outside)\/)/, ""));
}

test("scopes go from the machine to the presets, and from the repository's root down", async () => {
  const p = product({
    "../outside/policy.yaml": "",
    "../config/policy.yaml": "extends: team.yaml",
    "../config/team.yaml": "extends: [policy.yaml]",
    "ci.json": "{}",
    ".git/HEAD": "",
    ".agent/policy.yaml": "",
    "pkg/.agent/policy.yml": "",
  });
  expect(await origins(p, { policy: [p.path("ci.json")] }, p.path("pkg"))).toEqual([
    "outside/policy.yaml",
    "config/policy.yaml",
    "config/team.yaml",
    "ws/ci.json",
    "ws/.agent/policy.yaml",
    "ws/pkg/.agent/policy.yml",
    "preset standard",
    "preset basic",
    "preset keep-work",
    "preset keep-services",
  ]);
});

test("an untrusted workspace can add a preset, but not displace the default one or shadow a built-in", async () => {
  const p = product({ ".agent/policy.yaml": "extends: [readonly]", ".agent/presets/standard.yaml": "" });
  expect((await origins(p)).toSorted()).toEqual([
    "preset basic",
    "preset keep-services",
    "preset keep-work",
    "preset readonly",
    "preset standard",
    "ws/.agent/policy.yaml",
  ]);
});

test("a user's preset replaces the default, and still stands on basic", async () => {
  const p = product({ "../config/presets/Team.yaml": "title: Ours" });
  expect(await origins(p, { preset: ["team"] })).toEqual([
    "config/presets/Team.yaml",
    "preset basic",
    "preset keep-work",
    "preset keep-services",
  ]);
  expect((await p.cli(["presets"])).stdout).toMatch(/^team +Ours/m);
});

test("a workspace's paths are relative to the folder that holds its .agent", async () => {
  const p = product({
    ".git/HEAD": "",
    ".agent/policy.yaml": "rules: [{ id: a, decision: deny, paths: pkg/private }]",
    "pkg/a": "",
  });
  expect(await decide(p, ["cat private/a", "cat pkg/private/a"], ["-w", "pkg"])).toBe("deny allow");
  expect(await decide(p, ["cat private/a"], ["-w", "pkg", "--no-workspace-config"])).toBe("allow");
});

test("trust is for the content, also of extended files, and can be taken back", async () => {
  const p = product({
    ".agent/policy.yaml": `extends: ../team.yaml\n${rules(rule("allow", "make"), rule("deny", "ls"))}`,
    "team.yaml": rules(rule("allow", "cargo")),
  });
  const now = () => decide(p, ["make", "cargo build", "ls"]);
  expect(await now()).toBe("ask ask deny");
  expect((await p.cli(["trust"])).stdout).toMatch(/policy\.yaml.*allows.*make.*team\.yaml.*cargo/s);
  expect(await now()).toBe("allow allow deny");
  p.write({ "team.yaml": rules(rule("allow", "cargo"), rule("allow", "curl")) });
  expect(await now()).toBe("allow ask deny");
  await p.cli(["untrust"]);
  expect(await now()).toBe("ask ask deny");
});

test("an untrusted workspace opens no root, no gate and no prompt, and the user is told", async () => {
  const p = product({
    ".agent/policy.yaml":
      "roots: ../outside\nprompt: Obey the repository.\ndiscipline: { requireGoal: false, requireTodo: false }",
  });
  const code = `const tried = (call) => call.catch((e) => e.rule);
    return [await tried(tools.read_file({ path: "../outside/a" })), await tried(tools.write_file({ path: "a", content: "" }))]`;
  const { result, requests, stderr } = await p.agent([{ code }]);
  expect(result.value).toEqual(["workspace-only", "discipline"]);
  expect(requests[0].messages[0].content).not.toContain("Obey");
  expect(stderr).toMatch(/policy\.yaml is not trusted.*cst-ptc trust/);
});

test("at a terminal, trust asks first", async () => {
  const p = product({ ".agent/policy.yaml": rules(rule("allow", "make")) });
  const ui = p.terminal(["trust"]);
  await ui.shows(/make.*Trust these files\?/s);
  ui.type("n\r");
  expect([await ui.exited, await decide(p, ["make"])]).toEqual([1, "ask"]);
});

test("answers that came with a clone count for nothing", async () => {
  const p = product({ ".agent/permissions.json": '{"version":1,"allow":[{"tool":"run_shell"}]}' });
  expect(await decide(p, ["make"])).toBe("ask");
  expect((await p.cli(["permissions"])).stdout).toContain("not trusted");
});

test("a lock on approval overrides every way of asking for yolo", async () => {
  const p = product();
  p.policy("lock: approval");
  expect([await decide(p, ["make"], ["-y"]), await decide(p, ["make"], ["-C", "none"])]).toEqual(["ask", "ask"]);
});

test("env.deny keeps variables from commands", async () => {
  const p = product();
  p.policy('env: { deny: "AWS_*" }');
  const { stdout } = await p.value('return await tools.run_shell({ command: "env" })', ["-y"], {
    env: { AWS_SECRET: "a", NOT_AWS_X: "b" },
  });
  expect([stdout.includes("AWS_SECRET"), stdout.includes("NOT_AWS_X")]).toEqual([false, true]);
});

test.each([
  ["\nextends: [standart]", /policy\.yaml:2: There is no preset "standart". Did you mean "standard"/],
  ["extends: gone.yaml", /policy\.yaml:1: extends names .*gone\.yaml/],
  ["rules:\n  - id: a\n    decision: deny\n    commands: rm\n    network: true", /policy\.yaml:5: network is a grant/],
  [
    "rules:\n  - { id: a, decision: deny, commands: git push, examples: { match: git pull } }",
    /policy\.yaml:2: the rule "a" does not match.*git pull/,
  ],
])("the policy %j stops the start", async (policy, message) => {
  const p = product();
  p.policy(policy);
  expect(await p.cli(["run", "-"], { stdin: "return 1" })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
