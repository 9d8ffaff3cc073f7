import { expect, test } from "bun:test";
import { join } from "node:path";
import { validate } from "#agent/dispatch/validate.ts";
import { BUILTIN_TOOLS } from "#agent/tools/index.ts";
import { BUILTIN_EFFECTS } from "#guards/calls/builtin-effects.ts";
import { EXECUTABLE, jsonLines } from "#test/support/executable.ts";
import { ROOT, succeed } from "#test/support/package.ts";
import { scratch } from "#test/support/scratch.ts";

const SAMPLES = {
  read_file: [{ path: "a" }],
  list_dir: [{}, { path: "src" }, { path: null }],
  apply_patch: [{ patch: "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n" }],
  move_file: [{ from: "a", to: "b" }],
  diagnostics: [{}, { paths: ["a", "b"] }],
  run_shell: [{ command: "ls" }, { command: "ls", cwd: "src", network: true }],
  run_command: [{ command: "git log", args: ["-1"], cwd: "src", network: true }],
  terminal_session: [
    { action: "list" },
    { action: "exec", command: "ls | wc", cwd: "src", network: true },
    { action: "exec", command: "bash", args: ["-i"], input: "ls\r" },
    { action: "exec", session_id: "1", input: "ls\n" },
  ],
  web_fetch: [{ url: "HTTPS://Example.com" }],
  web_search: [{ query: "x" }],
};

test("the library knows each tool that lists its effects, and each that has samples here", () => {
  const known = BUILTIN_TOOLS.filter(({ name, pathEffects }) => pathEffects || name in SAMPLES);
  expect([...BUILTIN_EFFECTS.keys()].sort()).toEqual(known.map(({ name }) => name).sort());
  expect(() => BUILTIN_EFFECTS.get("move_file")({ from: "a" })).toThrow("to");
});

test.each(Object.entries(SAMPLES))("%s has the effects that it has in the agent", (name, samples) => {
  const tool = BUILTIN_TOOLS.find((tool) => tool.name === name);
  for (const args of samples) expect(BUILTIN_EFFECTS.get(name)(args)).toEqual(validate(tool, args).effects);
});

test("with policyFiles the verdicts are those of guard check, before trust, after it and after an edit", () => {
  const policy = "rules: [{ id: make, decision: allow, commands: make }, { id: pay, decision: deny, paths: pay/** }]";
  const { root, env, config, write, path } = scratch({ ".agent/policy.yaml": policy });
  write({ [join(config, "policy.yaml")]: "rules: [{ id: mine, decision: deny, commands: ls }]" });
  const calls = [
    ...["make", "cat pay/a", "ls"].map((command) => ({ tool: "run_shell", args: { command } })),
    { tool: "mcp__files__read_file", args: { path: "pay/a" } },
  ];
  write({
    "host.mjs": `import { createGuard } from ${JSON.stringify(join(ROOT, "dist/lib/guards/index.js"))};
      const guard = createGuard({ policyFiles: true });
      for (const call of ${JSON.stringify(calls)}) console.log(JSON.stringify(guard.check(call)));`,
  });
  const decisions = () => {
    const stdin = Buffer.from(calls.map((call) => JSON.stringify(call)).join("\n"));
    const agent = Bun.spawnSync([...EXECUTABLE, "guard", "check"], {
      cwd: root,
      env: { ...env, CST_SANDBOX: "off" },
      stdin,
    });
    const verdicts = jsonLines(succeed(["node", path("host.mjs")], root, env));
    expect(verdicts).toMatchObject(jsonLines(agent.stdout.toString()));
    return verdicts.map(({ decision }) => decision).join();
  };
  expect(decisions()).toBe("ask,deny,deny,deny");
  succeed([...EXECUTABLE, "trust"], root, env);
  expect(decisions()).toBe("allow,deny,deny,deny");
  write({ ".agent/policy.yaml": `${policy}\n# Edited.` });
  expect(decisions()).toBe("ask,deny,deny,deny");
});
