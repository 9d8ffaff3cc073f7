import { expect, test } from "bun:test";
import fc from "fast-check";
import { tryPolicy } from "#conversation/remote/try-policy.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { scratch } from "#test/support/scratch.ts";

function playground(files = {}) {
  const { root, env } = scratch(files);
  const environment = environmentOf(findFolders(root, env));
  return (policy, command, more = {}) =>
    tryPolicy({ policy, call: { tool: "run_shell", args: { command } }, ...more }, environment);
}

const NO_FORCE = "rules:\n  - id: no-force\n    decision: deny\n    commands: [git push --force]\n";

test("a trial gives the verdict, its line, and each thing that the command would do", () => {
  const trial = playground()(NO_FORCE, "ls && git push origin --force");
  expect(trial.verdict).toMatchObject({ decision: "deny", rule: "no-force", origin: "policy:2" });
  const commands = trial.findings.filter(({ action }) => action === "run");
  expect(commands.map(({ decision, subject }) => [decision, subject])).toEqual([
    ["allow", "ls"],
    ["deny", "git push origin --force"],
  ]);
});

test("a policy saved on Windows works, and an empty one leaves the basic preset", () => {
  const attempt = playground();
  expect(attempt(`\ufeff${NO_FORCE.replaceAll("\n", "\r\n")}`, "git push --force").verdict.rule).toBe("no-force");
  expect(attempt("", "cat .env").verdict.decision).toBe("deny");
});

test("the mode applies, unless the policy locks it", () => {
  const attempt = playground();
  expect(attempt("", "touch a", { approval: "yolo" }).verdict.decision).toBe("allow");
  expect(attempt("lock: [approval]", "touch a", { approval: "yolo" }).verdict.decision).toBe("ask");
});

test.each([
  ["rules:\n  - id: a\n    decison: deny", 3, /^unknown key "decison"/],
  ["\nextends: [./other.yaml]", 2, /only built-in presets/],
  ["extends: [standrd]", 1, /Did you mean "standard"/],
  [`${NO_FORCE}    examples: { match: [ls] }`, 2, /does not match its example/],
  ["#".repeat(100_001), undefined, /over 100000 characters/],
])("a wrong policy is an error with its line (%#)", (policy, line, error) => {
  expect(playground({ "other.yaml": "" })(policy, "ls")).toEqual({ error: expect.stringMatching(error), line });
});

test("a long list of findings says that it was cut, and keeps the refusal", () => {
  const names = Array.from({ length: 150 }, (_, i) => `file${i}`);
  const { findings } = playground()("", `cat ${names.join(" ")} .env`);
  expect(findings).toHaveLength(101);
  expect(findings.some(({ decision }) => decision === "deny")).toBe(true);
  expect(findings.at(-1).subject).toMatch(/findings are left out/);
});

test("any text gives a verdict or an error", () => {
  const attempt = playground();
  const answers = (policy, command) => {
    const trial = attempt(policy, command);
    expect(trial.error ?? trial.verdict.reason).toBeString();
  };
  fc.assert(fc.property(fc.string(), fc.string(), answers), { seed: 1, numRuns: 100 });
});
