// A real Gemini CLI, with a scripted model. Not part of `npm test`. After a build, run:
//   node_modules/.bin/bun test --timeout 600000 ./test/peers/gemini.peer.ts
// It is installed from npm, and runs under bubblewrap with only loopback and a scratch home folder.
import { expect, test } from "bun:test";
import { gemini } from "./hosts/hosts.ts";
import { isolated } from "./hosts/isolated.ts";

const shell = (command) => ["run_shell_command", { command }];
const replace = (file_path) => [
  "replace",
  { file_path, old_string: "old", new_string: "new", instruction: "Renew it" },
];

test("Gemini CLI reaches no protected file by another spelling", async () => {
  const place = isolated({ "private/pay.csv": "old" });
  place.policy([{ id: "payroll", decision: "deny", paths: ["private/**"], reason: "Payroll is off limits." }]);
  await place.own("guard", "install", "gemini");
  const { told } = await gemini(place, [
    ["write_file", { file_path: "@.gemini/settings.json", content: "{}" }],
    ["read_file", { file_path: "priv%61te/pay.csv" }],
    replace("pay.csv"),
    shell("cst-ptc guard uninstall gemini"),
    shell("mkdir allowed"),
  ]);
  expect(place.read(".gemini/settings.json")).toContain("guard hook");
  for (const refusal of told.slice(1, 3)) expect(refusal).toContain("Payroll is off limits");
  expect([place.read("private/pay.csv"), place.exists("allowed")]).toEqual(["old", true]);
});

test("with managed --sandbox hooks, its commands are confined, and one undo takes back its commands and edits", async () => {
  const place = isolated({ "src/a.txt": "mine", "b.txt": "old", "job.sh": "echo x > ../outside/out; exit 7" });
  await place.own("guard", "install", "gemini", "--managed", "--sandbox");
  const { told } = await gemini(place, [shell("sh job.sh"), replace("b.txt"), shell("rm -rf src")]);
  expect(told[0]).toContain("Exit Code: 7");
  expect([place.exists("../outside/out"), place.exists("src"), place.read("b.txt")]).toEqual([false, false, "new"]);
  expect(await place.own("undo")).toContain("gemini: Tidy up");
  expect([place.read("src/a.txt"), place.read("b.txt")]).toEqual(["mine", "old"]);
});
