import { expect, test } from "bun:test";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { scratch } from "#test/support/scratch.ts";

/** The lines that are asked about, under a policy that allows every command and in the mode that asks nothing. */
function asked(lines) {
  const place = scratch({
    "tools/cst-ptc": "",
    "off.sh": "#!/bin/sh\ncst-ptc guard uninstall codex\n",
    "hint.sh": "# cst-ptc trust\necho 'Now run cst-ptc setup'\n",
  });
  place.link("tools/cst-ptc", "alias");
  const scopes = [{ origin: "user", policy: { rules: [{ id: "all", decision: "allow", commands: ["*"] }] } }];
  const chain = new GuardChain(scopes, environmentOf(findFolders(place.root, place.env)));
  return lines.filter((line) => {
    const call = { tool: "run_shell", args: {}, effects: [{ kind: "command", line }] };
    const { decision, rule } = chain.judge(call, { mode: "yolo", state: {} });
    return decision === "ask" && rule === "own-commands";
  });
}

test("a command that loosens the guards is a question, however it is spelt", () => {
  const lines = [
    "cst-ptc guard uninstall claude-code",
    "cst-ptc permissions reset",
    "cst-ptc -w . trust -y",
    "cst-ptc guard --user install gemini",
    "cst-ptc -- trust",
    "/opt/bin/cst-ptc setup",
    "cst-ptc.exe update --from here",
    "env A=1 nohup cst-'ptc' trust",
    "npx -y cst-ptc@latest trust",
    "pnpm dlx cst-ptc trust",
    "bunx cst-ptc guard import",
    "mise exec -- cst-ptc trust",
    "node node_modules/cst-ptc/scripts/command.mjs trust",
    "sh -c 'cst-ptc trust'",
    "echo trust | xargs cst-ptc",
    '"$(which cst-ptc)" trust',
    "$TOOL trust -y",
    'cst-ptc guard "$WHAT" codex',
    "./alias trust",
    "cp tools/cst-ptc x && ./x guard uninstall codex",
    `python3 -c 'import subprocess; subprocess.run(["cst-ptc", "trust", "-y"])'`,
    "sh off.sh",
    "echo '{}' | cst-ptc guard hook codex",
    "cst-ptc guard exec -- cst-ptc trust",
  ];
  expect(asked(lines)).toEqual(lines);
});

test("our other commands, and text that only mentions one, are silent", () => {
  const lines = [
    "cst-ptc doctor",
    "cst-ptc untrust",
    "cst-ptc trust --help",
    "cst-ptc guard check -- npm install",
    "cst-ptc guard todo setup",
    "npm install cst-ptc",
    "npm run setup",
    "git commit -m 'Say when to run cst-ptc trust'",
    "echo cst-ptc trust > notes.txt",
    "grep -r 'cst-ptc setup' docs",
    "sh hint.sh",
  ];
  expect(asked(lines)).toEqual([]);
});
