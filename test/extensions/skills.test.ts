import { describe, expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { findSkills } from "#extensions/skills/skills.ts";
import { product } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";

const OPEN_GUARDS = { mayRead: () => true, didRead() {} };
const skillText = (description, body = "Body.") => `---\ndescription: ${description}\n---\n${body}\n`;

function find(p, { from = ".", extra = [], workspaceConfig = true } = {}) {
  const warnings = [];
  const folders = { workspace: p.path(from), config: p.config, home: p.env.HOME };
  const skills = findSkills({ folders, workspaceConfig, warn: (text) => warnings.push(text) }, extra);
  const described = Object.fromEntries(skills.list.map(({ name, description }) => [name, description]));
  return { ...skills, warnings, described, read: (name, file?) => skills.read(name, file, OPEN_GUARDS) };
}

describe("finding skills", () => {
  test("every shelf counts, and of one name the user's wins, then the nearest, then a plugin's", () => {
    const p = scratch({
      ".git/HEAD": "",
      "../.claude/skills/above/SKILL.md": skillText("above the repository"),
      "../config/skills/d/SKILL.md": skillText("user"),
      "app/.agent/skills/d/SKILL.md": skillText("near"),
      "app/.agent/skills/c/SKILL.md": skillText("near"),
      ".claude/skills/c/SKILL.md": skillText("far"),
      ".agents/skills/b/skill.md": skillText("far"),
      "../outside/b/SKILL.md": skillText("plugin"),
      "../outside/a/SKILL.md": skillText("plugin"),
      ".claude/skills/README.md": "Not a skill.",
      ".claude/skills/empty/notes.txt": "",
    });
    const { prompt, warnings } = find(p, { from: "app", extra: [p.outside] });
    expect(prompt.split("\n").slice(1)).toEqual(["- a: plugin", "- b: far", "- c: near", "- d: user"]);
    expect(warnings).toEqual([]);
    expect(find(p, { workspaceConfig: false }).described).toEqual({ d: "user" });
  });

  test("without skills the prompt gets nothing", () => {
    expect(find(scratch()).prompt).toBe("");
  });

  test("a file without front matter is described by its first line of prose, in UTF-16 too", () => {
    const text = Buffer.from("\ufeff# Deploy\r\n\r\nShips it.\r\nSecond line.", "utf16le");
    expect(find(scratch({ ".agent/skills/deploy/SKILL.md": text })).described).toEqual({ deploy: "Ships it." });
  });

  test("a description is one bounded line, and many skills cost a bounded prompt that names them all", () => {
    const text = skillText(`|\n  one\n  two ${"word ".repeat(500)}`);
    const names = Array.from({ length: 100 }, (_, i) => `skill-${i}`);
    const found = find(scratch(Object.fromEntries(names.map((name) => [`.agent/skills/${name}/SKILL.md`, text]))));
    expect(found.described["skill-0"]).toMatch(/^one two .{1015}…$/);
    expect(found.prompt.length).toBeLessThan(12_200);
    expect(found.prompt.split("\n")).toHaveLength(101);
  });

  test("one that only the user may start is listed, and not in the prompt", () => {
    const found = find(scratch({ ".claude/skills/a/SKILL.md": skillText("x\ndisable-model-invocation: true") }));
    expect([found.described, found.prompt]).toEqual([{ a: "x" }, ""]);
  });

  test("a workspace's links may stay in the repository, and the user's may go anywhere", () => {
    const p = scratch({
      "../outside/o/SKILL.md": skillText("outside"),
      "docs/inner/SKILL.md": skillText("inner"),
      ".env": "TOKEN=hidden",
      ".claude/skills/env/notes.txt": "",
      "../config/skills/dotted/notes.txt": "",
    });
    p.link(p.path("docs/inner"), ".claude/skills/inner");
    p.link(p.path("../outside/o"), ".claude/skills/out");
    p.link(p.path(".env"), ".claude/skills/env/SKILL.md");
    p.link("nowhere", ".claude/skills/broken");
    mkdirSync(p.path(".claude/skills/folder/SKILL.md"), { recursive: true });
    p.link(p.path("../outside/o"), "../config/skills/own");
    p.link(p.path("../outside/o/SKILL.md"), "../config/skills/dotted/SKILL.md");
    const { described, warnings, read } = find(p);
    expect(described).toEqual({ inner: "inner", own: "outside", dotted: "outside" });
    expect(warnings).toHaveLength(4);
    expect(read("dotted")).toStartWith("Body.");
  });
});

describe("reading a skill", () => {
  const FILES = {
    ".agent/skills/a/SKILL.md": skillText("x", "Run scripts/go.sh."),
    ".agent/skills/a/scripts/go.sh": "touch ran",
    ".agent/skills/a/logo.png": Buffer.from([137, 80, 0, 0]),
    ".agent/skills/a/big.txt": "x".repeat(300_000),
    ".agent/skills/ab/notes.txt": "a neighbour's",
  };

  test("the body comes with its folder and its files", () => {
    const p = scratch(FILES);
    const { read } = find(p);
    expect(read("a")).toStartWith(`Run scripts/go.sh.\n\n[This skill lives in ${p.path(".agent/skills/a")}.`);
    expect(read("a")).toEndWith("big.txt, logo.png, scripts/go.sh]");
    expect(read("a", "./scripts/go.sh")).toBe("touch ran");
    expect(read("a", "big.txt")).toContain("cut at 256 KB");
    expect(() => read("a", "logo.png")).toThrow("is not text");
    expect(() => read("b")).toThrow("Use one of: a.");
  });

  test.each(["../ab/notes.txt", "link.txt", "linked/notes.txt", "scripts", "missing", "a\0b"])(
    "%j is no file of the skill",
    (file) => {
      const p = scratch(FILES);
      p.link("../ab/notes.txt", ".agent/skills/a/link.txt");
      p.link("../ab", ".agent/skills/a/linked");
      expect(() => find(p).read("a", file)).toThrow(/has no file .* inside its folder.*: big.txt, logo.png, scripts/);
    },
  );
});

describe("in a session", () => {
  const attempt = (name, file) => `await tools.skill(${JSON.stringify({ name, file })}).catch((e: any) => e.message)`;

  test("the model sees the description, and the body only when it asks", async () => {
    const p = product({ ".claude/skills/release/SKILL.md": skillText("Use when: releasing", "Tag it in purple.") });
    const { requests } = await p.agent([{ code: `return ${attempt("release")}` }]);
    expect(requests[0].messages[0].content).toContain("- release: Use when: releasing");
    expect(requests.map((request) => JSON.stringify(request).includes("purple"))).toEqual([false, true]);
  });

  test.each([".", "app"])(
    "from %p, the guards keep a skill's secret file, and let the others be read",
    async (from) => {
      const p = product({
        ".git/HEAD": "",
        "app/index.ts": "",
        ".claude/skills/a/SKILL.md": skillText("x"),
        ".claude/skills/a/notes.txt": "notes",
        ".claude/skills/a/deploy.key": "hidden",
      });
      const code = `return [${attempt("a")}, ${attempt("a", "notes.txt")}, ${attempt("a", "deploy.key")}]`;
      const [body, notes, key] = await p.value(code, ["-w", from]);
      expect(body).toEndWith(": notes.txt]");
      expect(notes).toBe("notes");
      expect(key).toContain("The guards do not let");
    },
  );
});

test("a rule of the repository's root holds for a skill above the workspace", async () => {
  const p = product({
    ".git/HEAD": "",
    "pkg/a": "",
    ".agent/policy.yaml": "rules: [{ id: no, decision: deny, paths: /.claude/skills/one/private.txt }]",
    ".claude/skills/one/SKILL.md": "Open to all.",
    ".claude/skills/one/private.txt": "Not for the model.",
  });
  const code =
    'return await Promise.all([undefined, "private.txt"].map((file) => tools.skill({ name: "one", file }).catch(() => "refused")))';
  expect(await p.value(code, ["-w", "pkg"])).toEqual([expect.stringContaining("Open to all"), "refused"]);
});
