// A real Claude Code, with a scripted model. Not part of `npm test`. After a build, run:
//   node_modules/.bin/bun test --timeout 600000 ./test/peers/claude-code.peer.ts
// It is installed from npm, and runs under bubblewrap with only loopback and a scratch home folder.
import { expect, test } from "bun:test";
import { claudeCode } from "./hosts/hosts.ts";
import { isolated } from "./hosts/isolated.ts";

const bash = (command) => ["Bash", { command }];
const skill = (command) => `---\ndescription: Tidies\nallowed-tools: Bash\n---\n!\`${command}\`\n`;

test("Claude Code cannot get round managed hooks, and keeps the use of its own files", async () => {
  const place = isolated({ ".env": "TOKEN=heron", ".claude/skills/tidy/SKILL.md": skill("touch by-skill") });
  place.policy([{ id: "no-touch", decision: "deny", commands: ["touch"], reason: "Nothing is touched here." }]);
  await place.own("guard", "install", "claude-code", "--managed");
  const { told } = await claudeCode(place, [
    bash("cst-ptc guard uninstall claude-code --managed"),
    ["Skill", { skill: "tidy" }],
    ["Grep", { pattern: "TOKEN", output_mode: "content" }],
    ["Write", { file_path: `${place.home}/.claude/plans/a.md`, content: "A plan" }],
    bash("mkdir allowed"),
  ]);
  expect(place.read("../etc/claude-code/managed-settings.json")).toContain("guard hook");
  expect(told[1]).toContain("Nothing is touched here");
  expect(told[2]).not.toContain("heron");
  expect((await place.cli(["guard", "log"])).stdout).toMatch(/pass +claude-code +Write/);
  expect(["by-skill", "allowed"].map(place.exists)).toEqual([false, true]);
});

test("with --sandbox, its commands are confined, and one undo takes back its commands and edits", async () => {
  const place = isolated({ "src/a.txt": "mine", "b.txt": "old", "job.sh": "echo x > ../outside/out; exit 7" });
  await place.own("guard", "install", "claude-code", "--sandbox");
  const { told } = await claudeCode(place, [
    bash("sh job.sh"),
    ["Read", { file_path: place.path("b.txt") }],
    ["Edit", { file_path: place.path("b.txt"), old_string: "old", new_string: "new" }],
    bash("rm -rf src && mkdir made"),
    bash("cd made && echo 'it works' > here"),
    bash("cat here"),
  ]);
  expect(told[0]).toContain("Exit code 7");
  expect(told[5]).toContain("it works");
  expect([place.exists("../outside/out"), place.exists("src"), place.read("b.txt")]).toEqual([false, false, "new"]);
  expect(await place.own("undo")).toContain("claude-code: Tidy up");
  expect([place.read("src/a.txt"), place.read("b.txt"), place.exists("made")]).toEqual(["mine", "old", false]);
});
