import { expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { digest, updateTrust } from "#config/trust.ts";
import { readRole } from "#extensions/roles/read-role.ts";
import { offersTool, roleScope } from "#extensions/roles/role-scope.ts";
import { findRoles } from "#extensions/roles/roles.ts";
import { scratch } from "#test/support/scratch.ts";

const role = (head, body = "Be brief.") => readRole("/agents/critic.md", `---\n${head}\n---\n${body}`);

function shelf(files) {
  const { root, write } = scratch(files);
  const config = join(root, "../config");
  const warnings = [];
  const place = {
    folders: { workspace: root, config, home: join(root, "../home") },
    holders: [root],
    warn: (text) => warnings.push(text),
  };
  return {
    root,
    config,
    write,
    warnings,
    find: () => findRoles(place),
    names: () => findRoles(place).list.map(({ name }) => name),
  };
}

test("a role reads the same with a BOM and CRLF", () => {
  const text =
    "\ufeff---\r\nname: judge\r\ndescription: Use when: reviewing\r\nmodel: small\r\nmax_steps: 3\r\nreadonly: yes\r\n---\r\nBe fair.\r\n";
  expect(readRole("/a.md", text)).toMatchObject({
    name: "judge",
    description: "Use when: reviewing",
    model: "small",
    maxSteps: 3,
    readonly: true,
    prompt: "Be fair.",
  });
});

test("a file without front matter is a role named after it", () => {
  expect(readRole("/agents/critic.md", "Be brief.")).toMatchObject({
    name: "critic",
    readonly: false,
    tools: undefined,
  });
});

test("other agents' names for tools and models are understood", () => {
  const critic = role("tools: Read, Grep, Bash(git diff:*), mcp__my-db\nmodel: sonnet");
  expect(critic).toMatchObject({ model: undefined, commands: ["git diff"], readonly: false });
  const offered = ["read_file", "grep", "run_shell", "write_file", "mcp__my_db__query"].map((tool) =>
    offersTool(critic, tool),
  );
  expect(offered).toEqual([true, true, true, false, true]);
});

test("tools can be taken away without listing the rest", () => {
  for (const head of ["disallowedTools: Write", "tools:\n  write: false\n  bash: true"])
    expect(["write_file", "grep"].map((tool) => offersTool(role(head), tool))).toEqual([false, true]);
});

test("a role whose tools only look is read-only, and an empty list gives no tool", () => {
  expect(role("tools: [Read, Glob]").readonly).toBe(true);
  expect(offersTool(role("tools: []"), "read_file")).toBe(false);
});

test("a role that replaces explore stays read-only", () => {
  expect(role("name: explore\nreadonly: false").readonly).toBe(true);
});

test("a role with a limit that cannot be read is left out, and the others stay", () => {
  const { names, warnings } = shelf({
    "../config/agents/a.md": "---\nreadonly: ture\n---",
    "../config/agents/b.md": "---\nmax_steps: 0\n---",
    "../config/agents/c.md": "Hi.",
    "../config/agents/README.md": "Roles.",
  });
  expect(names()).toEqual(["general", "explore", "plan", "c"]);
  expect(warnings.join("\n")).toMatch(/a\.md.*true or false.*\n.*b\.md.*above 0/);
});

test("a workspace's role counts only as it was trusted, and never in place of the user's", () => {
  const { root, config, write, names, find, warnings } = shelf({
    ".agent/agents/a.md": "One.",
    ".agent/agents/b.md": "One.",
    "../config/agents/b.md": "Mine.",
  });
  expect(names()).not.toContain("a");
  expect(warnings[0]).toContain("cst-ptc trust");
  const files = Object.fromEntries(["a", "b"].map((name) => [join(root, `.agent/agents/${name}.md`), digest("One.")]));
  updateTrust(config, root, () => ({ files, answers: [] }));
  expect(
    find()
      .list.slice(3)
      .map(({ prompt }) => prompt),
  ).toEqual(["Mine.", "One."]);
  write({ ".agent/agents/a.md": "Two." });
  expect(names()).not.toContain("a");
});

test("whatever its tools say, a role only refuses, and never offers task", () => {
  const word = fc.oneof(
    fc.constantFrom("*", "Task", "task", "Bash(", "Bash(ls *)", "[", "]", ",", ": true"),
    fc.string(),
  );
  const property = fc.property(fc.array(word), (words) => {
    const read = role(`tools: ${words.join(" ")}`);
    expect(roleScope(read).policy.rules.every(({ decision }) => decision === "deny")).toBe(true);
    expect(offersTool(read, "task")).toBe(false);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
