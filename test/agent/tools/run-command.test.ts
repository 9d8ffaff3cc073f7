import { expect, test } from "bun:test";
import fc from "fast-check";
import { runCommand, runShell } from "#agent/tools/commands.ts";
import { argvOf } from "#guards/calls/argv.ts";
import { commandTools } from "#test/support/command-tools.ts";

test("arguments pass as they are, and a joined command is split as it is declared", async () => {
  const args = { command: `printf '%s|' "a b" c\\ d ''`, args: ["*", "$HOME", "a;b"], network: true };
  const argv = ["printf", "%s|", "a b", "c d", "", "*", "$HOME", "a;b"];
  expect(runCommand.effects(args)).toEqual([{ kind: "program", argv, network: true }]);
  expect((await commandTools().call(runCommand, args)).stdout).toBe("a b|c d||*|$HOME|a;b|");
});

test("quoted words survive the split", () => {
  const word = fc.string().filter((text) => !text.includes("/"));
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const property = fc.property(fc.array(word), (words) => {
    expect(argvOf(`x ${words.map(quote).join(" ")}`)).toEqual(["x", ...words]);
  });
  fc.assert(property, { seed: 1 });
});

test("a path is not split, and is relative to cwd", async () => {
  const { call, write } = commandTools();
  write({ "sub/my app": "#!/bin/sh\necho ran" }, 0o755);
  expect((await call(runCommand, { command: "./my app", cwd: "sub" })).stdout).toBe("ran\n");
});

test.each([
  ["no-such-program", 127, "not on PATH"],
  ["cat sub/a", 127, "put the arguments in args"],
  ["./plain.sh", 126, "execute bit"],
  ["./sub", 126, "not a file"],
])("%s gives %d", async (command, exitCode, message) => {
  const { call } = commandTools({ "plain.sh": "echo", "sub/a": "" });
  expect(await call(runCommand, { command })).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
});

test.each(["a | b", "a && b", "a > dir/b", "a $(b)", "a\nb"])("%j is sent to run_shell", (command) => {
  expect(() => runCommand.effects({ command })).toThrow("run_shell");
});

test.each([true, false])("a blocked command runs again outside the sandbox when allowed: %p", async (allowed) => {
  const run = async ({ confinement }) => {
    const result = { exitCode: 0, stdout: "", stderr: "", timedOut: false };
    return confinement ? { ...result, exitCode: 1, blocked: "a write" } : result;
  };
  const mayLeaveSandbox = async (blocked) => allowed && blocked === "a write";
  const context = { ...commandTools().context, shell: { run }, confinement: {}, mayLeaveSandbox };
  for (const tool of [runShell, runCommand]) {
    const result = await tool.run({ command: "make" }, context);
    expect(result).toEqual({ exitCode: allowed ? 0 : 1, stdout: "", stderr: "", timedOut: false });
  }
});
