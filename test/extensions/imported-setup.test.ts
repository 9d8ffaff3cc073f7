import { expect, test } from "bun:test";
import { loadSetup } from "#cli/invocation.ts";
import { updateTrust } from "#config/trust.ts";
import { reviewTrust } from "#config/trust-review.ts";
import { talking } from "../conversation/talking.ts";
import { product } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";

async function notes(files) {
  const t = await talking([{ text: "One." }, { text: "Two." }], { files });
  await t.say("Hello");
  const names = () =>
    t.requests.at(-1).messages.flatMap(({ content }) => /^Notes from "(.*?)"/.exec(content)?.[1] ?? []);
  return { ...t, names, notices: () => t.all("notice").map(({ text }) => text) };
}

test("CLAUDE.md and GEMINI.md count where there is no AGENTS.md, and a copy counts once", async () => {
  const others = { "CLAUDE.md": "herons", "CLAUDE.local.md": "egrets", "GEMINI.md": "storks" };
  expect((await notes(others)).names()).toEqual(["CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"]);
  expect((await notes({ ...others, "AGENTS.md": "cranes" })).names()).toEqual(["AGENTS.md"]);
  expect((await notes({ ".claude/CLAUDE.md": "same", "GEMINI.md": "same" })).names()).toEqual([".claude/CLAUDE.md"]);
});

test("imports follow the file that names them, once each, and not from code", async () => {
  const t = await notes({
    "CLAUDE.md": "\ufeffSee @docs/a.md, ask @bob, and `@no.md`.\r\n```\r\n@no.md\r\n```\r\n@my\\ notes.md @gone.md\r\n",
    "docs/a.md": "@./b.md#top @../CLAUDE.md",
    "docs/b.md": "@a.md",
    "my notes.md": "spaced",
    "no.md": "code",
  });
  expect(t.names()).toEqual(["CLAUDE.md", "docs/a.md", "docs/b.md", "my notes.md"]);
  expect(t.notices()).toEqual(["CLAUDE.md imports gone.md, which does not exist."]);
  t.p.write({ "docs/a.md": "No imports now." });
  await t.say("Again");
  expect(t.told()).toMatch(/docs\/b\.md[^{]*There are none any more/);
});

test("an import obeys the path rules, and the user's own file may import from outside", async () => {
  const t = await notes({
    "CLAUDE.md": "@.env @../outside/theirs.md @private/a.md",
    ".env": "TOKEN=heron",
    "private/a.md": "heron",
    "../outside/theirs.md": "heron",
    "../config/policy.yaml": JSON.stringify({ rules: [{ id: "p", decision: "deny", paths: ["private/**"] }] }),
    "../home/.claude/CLAUDE.md": "@~/mine.md",
    "../home/mine.md": "egret",
  });
  expect([/heron/.test(t.told()), /egret/.test(t.told())]).toEqual([false, true]);
  expect(t.notices().filter((text) => text.includes("the guards do not let it be read"))).toHaveLength(3);
});

test("a workspace's .mcp.json and .claude/agents count only as they were trusted", async () => {
  const p = scratch({
    ".mcp.json": JSON.stringify({
      mcpServers: { tracker: { type: "stdio", command: "tracker", args: ["${PORT:-1}"] } },
    }),
    ".claude/agents/team/audit.md": "---\nname: audit\ntools: Read, Grep, TodoWrite\nmodel: claude-opus-4\n---\nAudit.",
    ".gemini/agents/fixer.md": "---\nname: fixer\ntools:\n  - replace\nmax_turns: 4\n---\nFix.",
    "../home/.claude/agents/mine.md": "Mine.",
  });
  async function load() {
    const { extensions, folders } = await loadSetup(
      { flags: { workspace: p.root }, words: [], env: p.env },
      "standard",
    );
    extensions.close();
    const roles = extensions.roles.list.filter(({ file }) => file);
    return { folders, roles, names: [...extensions.mcp.status(), ...roles].map(({ name }) => name) };
  }
  const { folders, names } = await load();
  expect(names).toEqual(["mine"]);
  const { lines, trusted } = reviewTrust(folders, p.root);
  expect(lines).toContain('  server tracker runs tracker "${PORT:-1}"; type: "stdio"');
  updateTrust(p.config, p.root, () => trusted);
  const after = await load();
  expect(after.names).toEqual(["tracker", "audit", "fixer", "mine"]);
  expect(after.roles.slice(0, 2)).toMatchObject([
    { readonly: true, model: undefined },
    { tools: ["edit_file", "apply_patch"], maxSteps: 4 },
  ]);
  p.write({ ".mcp.json": JSON.stringify({ mcpServers: { tracker: { command: "other" } } }) });
  expect((await load()).names).not.toContain("tracker");
});

test("skills come from the home folder and the settings, with descriptions of 1,024 characters", async () => {
  const long = `${"word ".repeat(203)}heron`;
  const t = await notes({
    "../home/.claude/skills/a/SKILL.md": `---\ndescription: ${long}\n---\nA`,
    "../home/.agents/skills/b/SKILL.md": "B",
    "../home/team/c/SKILL.md": "C",
    "../config/settings.json": JSON.stringify({ skill_folders: ["~/team"] }),
  });
  expect(t.requests[0].messages[0].content).toContain(`- a: ${long}\n- b: B\n- c: C`);
});

test("doctor lists what it found and what it passed over", async () => {
  const { stdout } = await product({
    "AGENTS.md": "@docs/a.md",
    "docs/a.md": "a",
    "CLAUDE.md": "b",
    ".mcp.json": "{}",
    ".claude/settings.json": "{}",
  }).cli(["doctor"]);
  expect(stdout).toContain("  AGENTS.md\n    imports docs/a.md\n  CLAUDE.md is passed over");
  expect(stdout).toMatch(/\.mcp\.json is not trusted.*Passed over\n.*\.claude\/settings\.json: .*guard import/s);
});
