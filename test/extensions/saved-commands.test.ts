import { expect, test } from "bun:test";
import fc from "fast-check";
import { CommandTable } from "#conversation/commands/table.ts";
import { expandPrompt } from "#extensions/saved/prompts.ts";
import { never, talking } from "../conversation/talking.ts";
import { OPEN, product, until } from "../support/product.ts";

const expand = (text, rest, more = {}) => expandPrompt({ text, hint: "", ...more }, rest);

test.each([
  ["Fix $ARGUMENTS.", "it's $& $1", "Fix it's $& $1."],
  ["$1 then $2, not $3 or $1.50", 'a "b c"', "a then b c, not $3 or $1.50"],
  ["$0 then $1", "a b", "a then b"],
  ["$ARGUMENTS[1] $ARGUMENTS[0]", "a b", "b a"],
  ["Sum.\n```\nawk '{print $1}'\n```", "a", "Sum.\n```\nawk '{print $1}'\n```\n\nArguments: a"],
])("%p with %p", (text, rest, message) => expect(expand(text, rest)).toBe(message));

test("arguments arrive as they were typed", () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom("$", "1", "&", "!`x`", " ", "'", "$ARGUMENTS") }),
    (rest) => {
      expect(expand("<$ARGUMENTS>", rest)).toBe(`<${rest}>`);
    },
  );
  fc.assert(property, { seed: 18 });
});

test("a shell command in a file is left for the model to run", () => {
  expect(expand("Status: !`git status`", "")).toMatch(/^Status: \[output of `git status`\]\n\nFirst run/);
  expect(expand("{{args}}: !{grep {{args}} .} @{a.md}", "it's", { file: "a.toml" })).toStartWith(
    "it's: [output of `grep 'it'\\''s' .`] @a.md",
  );
});

test("commands are found in every folder, for every front end, and take no built-in's place", async () => {
  const { talk, p, all } = await talking([], {
    files: {
      ".claude/commands/Git/commit.md":
        "\ufeff---\r\ndescription: Commit\r\nargument-hint: [message]\r\n---\r\nSay $ARGUMENTS\r\n",
      ".claude/commands/undo.md": "Not the real undo.",
      ".claude/commands/empty.md": "",
      ".gemini/commands/plan-it.toml": 'description = "Plans"\nprompt = """\nPlan {{args}}\n"""',
      ".agent/commands/both.md": "The project's.",
      "../config/commands/both.md": "The user's.",
      "../home/.claude/commands/mine.md": "Mine.",
      ".claude/skills/ship/SKILL.md": "Ships.",
      "../outside/secret.md": "heron",
    },
  });
  p.link("../../../outside/secret.md", ".claude/commands/leak.md");
  const table = new CommandTable(talk, { groups: [] });
  const sent = async (line) => (await table.run(line)).draft?.text;
  expect(table.list()).toContainEqual({ name: "git:commit", usage: "[message]", help: "Commit", whileBusy: true });
  expect(
    await Promise.all(["/git:commit a b", "/plan-it x", "/both", "/MINE", "/project:undo", "/undo"].map(sent)),
  ).toEqual(["Say a b", "Plan x", "The user's.", "Mine.", "Not the real undo.", undefined]);
  expect(await sent("/ship 2.1")).toBe('Read tools.skill({ name: "ship" }) and follow it.\n2.1');
  expect(await sent("/leak it now")).toBe("/leak it now");
  expect(JSON.stringify(all("notice"))).toMatch(/empty\.md.*no prompt.*leak\.md.*link leads out/);
});

test("a project's link passes off no file that the policy hides as a script", async () => {
  const p = product({ "private/a.ts": "// heron\n", "tools/b.ts": "// stork\n", ".agent/scripts/c.ts": "" });
  p.policy([{ id: "p", decision: "deny", paths: ["private/**"] }]);
  p.link("../../private/a.ts", ".agent/scripts/a.ts");
  p.link("../../tools/b.ts", ".agent/scripts/b.ts");
  const { stdout, stderr } = await p.cli(["scripts"]);
  expect(stdout.match(/heron|stork/g)).toEqual(["stork"]);
  expect(stderr).toMatch(/a\.ts is left out.*guards/);
});

test("--headless takes a saved command, and sends any other slash as it is", async () => {
  const p = product({ ".agent/commands/triage.md": "Look into $1." });
  const said = async (prompt) =>
    (await p.agent([{ text: "Done." }], ["--prompt", prompt])).requests[0].messages.at(-1).content;
  expect(await Promise.all(["/triage 47", "/health answers 500"].map(said))).toEqual([
    "Look into 47.",
    "/health answers 500",
  ]);
});

test("/approve and /deny answer the open prompt, and withdraw it", async () => {
  const write = (name) => ({ code: `${OPEN}await tools.write_file({ path: "${name}", content: "x" })` });
  const asked = [];
  const approve = (_, signal) => never(asked[asked.push(signal) - 1]);
  const { talk, p, told } = await talking([write("a"), write("b"), { text: "Done." }], {
    approve,
    flags: { approval: "ask" },
  });
  const table = new CommandTable(talk, { groups: [] });
  expect((await table.run("/approve")).text).toBe("Nothing is waiting for approval.");
  talk.send({ text: "Write" });
  await until(() => asked.length === 1);
  await table.run("/approve");
  await until(() => asked.length === 2);
  await table.run("/deny leave the heron");
  await talk.idle();
  expect([p.exists("a"), p.exists("b"), asked.map(({ aborted }) => aborted)]).toEqual([true, false, [true, true]]);
  expect(told()).toContain("leave the heron");
});

test("/mode, /clear and /resume", async () => {
  const { talk, say } = await talking([{ text: "Hi." }]);
  const table = new CommandTable(talk);
  await table.run("/mode ask");
  await table.run("/mode Plan");
  expect(talk.status).toMatchObject({ approval: "ask", planning: true });
  expect((await table.run("/mode")).choices.map(({ label }) => label)).toEqual(["ask", "auto", "yolo", "build"]);
  await say("Hello");
  const { id } = talk.status;
  await table.run("/clear");
  expect(talk.history.turns()).toEqual([]);
  await table.run((await table.run("/resume")).choices[0].line);
  expect(talk.status.id).toBe(id);
});
