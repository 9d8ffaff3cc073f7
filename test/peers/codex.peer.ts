// A real Codex, with a scripted model. Not part of `npm test`. After a build, run:
//   node_modules/.bin/bun test --timeout 600000 ./test/peers/codex.peer.ts
// It is installed from npm, and runs under bubblewrap with only loopback and a scratch home folder.
import { expect, test } from "bun:test";
import { codex } from "./hosts/hosts.ts";
import { isolated } from "./hosts/isolated.ts";

const run = (cmd) => cmd && ["exec_command", { cmd }];

test("under managed hooks, Codex is refused a denied command, one that would ask and an open interpreter", async () => {
  const place = isolated();
  place.policy([
    { id: "no-touch", decision: "deny", commands: ["touch"], reason: "Nothing is touched here." },
    { id: "links", decision: "ask", commands: ["ln"] },
  ]);
  await place.own("guard", "install", "codex", "--managed");
  const steps = ["touch denied", "ln -s . asked", "node", "mkdir allowed"].map(run);
  const { told } = await codex(place, steps, ["--sandbox", "danger-full-access"]);
  expect(told[0]).toContain("Nothing is touched here");
  expect(told[2]).toContain("It waits for commands");
  expect(["denied", "asked", "allowed"].map(place.exists)).toEqual([false, false, true]);
});

test("Codex opens the gate, earns a pass, and is sent back until its check holds", async () => {
  const place = isolated();
  place.policy([{ id: "first", decision: "deny", commands: ["touch"], unless: { passed: ["ls built"] } }]);
  await place.own("guard", "install", "codex", "--user", "--preset", "discipline");
  const lines = ["mkdir built", 'cst-ptc guard todo "Build it"', 'cst-ptc guard goal "Finish" --check "cat done"'];
  const { told } = await codex(place, [
    ["goals.get_goal", {}],
    ["multi_agent_v1.close_agent", { target: "none" }],
    ...[...lines, "ls built", "touch done", null, "mkdir built", "ls built", "touch done"].map(run),
  ]);
  expect(told.slice(0, 2).join()).not.toMatch(/Discipline gate|unsupported call/);
  expect(told[2]).toContain("Discipline gate");
  expect(told[6]).toContain("First run `ls built`");
  expect(told[7]).toContain("failed with exit code 1");
  expect(place.exists("done")).toBe(true);
});

test("with --sandbox, its commands are confined, and one undo takes back its commands and patches", async () => {
  const place = isolated({ "src/a.txt": "mine", "job.sh": "echo x > ../outside/out; exit 7" });
  await place.own("guard", "install", "codex", "--user", "--sandbox");
  const patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: new.txt\n+x\n*** End Patch\nEOF";
  const { told } = await codex(place, ["sh job.sh", patch, "rm -r src"].map(run));
  expect(told[0]).toContain("exited with code 7");
  expect(["../outside/out", "src", "new.txt"].map(place.exists)).toEqual([false, false, true]);
  expect(await place.own("undo")).toContain("codex: Tidy up");
  expect([place.read("src/a.txt"), place.exists("new.txt")]).toEqual(["mine", false]);
});
