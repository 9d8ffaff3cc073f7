import { expect, test } from "bun:test";
import { constants, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CallProgram } from "#system/process/os-sandbox/call-program.ts";
import { QuickConfine } from "#system/process/os-sandbox/quick-confine.ts";
import { scratch } from "#test/support/scratch.ts";

const onX64 = test.skipIf(process.platform !== "linux" || process.arch !== "x64");
const AT_FDCWD = -100;

function run(program, ...argv) {
  const file = join(scratch().root, "program");
  writeFileSync(file, program.finish(), { mode: 0o700 });
  const { exitCode, stdout, stderr } = Bun.spawnSync([file, ...argv], { env: { WORD: "kept" } });
  return [exitCode, stdout.toString(), stderr.toString()];
}

onX64("it makes its calls, passes on their results, and becomes the program with its arguments and variables", () => {
  const { root } = scratch({ "é 1": "text" });
  const program = new CallProgram();
  program.call("close", [0]);
  program.call("close", [program.call("openat", [AT_FDCWD, root, constants.O_DIRECTORY])]);
  program.callIfPresent("openat", [AT_FDCWD, join(root, "missing"), 0]);
  program.call("openat", [AT_FDCWD, join(root, "é 1"), 0]);
  expect(run(program, "/bin/sh", "-c", 'read -r line; echo "$line $0 $WORD"', "a b")).toEqual([
    0,
    "text a b kept\n",
    "",
  ]);
});

onX64("after a call that fails, the program does not run", () => {
  const program = new CallProgram();
  program.call("close", [999]);
  const complaint = (call) => `cst-ptc: the sandbox could not start: ${call} failed. See cst-ptc doctor.\n`;
  expect(run(program, "/bin/echo", "ran")).toEqual([126, "", complaint("close")]);
  const strict = new CallProgram();
  strict.callIfPresent("chdir", ["/dev/null"]);
  expect(run(strict, "/bin/echo", "ran")).toEqual([126, "", complaint("chdir")]);
  expect(run(new CallProgram(), "/missing")).toEqual([126, "", complaint("execve")]);
});

onX64("a confined program has no capability and can gain none, and read-only masks are left to the executable", () => {
  const { root } = scratch();
  const quick = new QuickConfine(root);
  const status = Bun.spawnSync([join(root, quick.programFor([]) ?? ""), "/bin/cat", "/proc/self/status"]).stdout;
  expect(status.toString()).toMatch(/CapPrm:\s0+\nCapEff:\s0+\n[\s\S]*CapAmb:\s0+\nNoNewPrivs:\s1/);
  expect(quick.programFor([["read-only", "/a"]])).toBeUndefined();
  expect(new QuickConfine(join(root, "missing")).programFor([])).toBeUndefined();
});

onX64("a program that cannot be stored is left to the executable", () => {
  // What a write to a full store leaves.
  const quick = new QuickConfine(scratch({ "confine-0": "" }).root);
  expect(quick.programFor([])).toBeUndefined();
});

onX64("a confined program starts with no signal blocked", () => {
  const { root } = scratch();
  const program = join(root, new QuickConfine(root).programFor([]) ?? "");
  const { stdout } = Bun.spawnSync(["env", "--block-signal=WINCH", program, "/bin/cat", "/proc/self/status"]);
  expect(stdout.toString()).toMatch(/SigBlk:\s0+\n/);
});
