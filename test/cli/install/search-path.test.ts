import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { pathEntry, pathFault } from "#cli/install/search-path.ts";
import { BUILT, machine, ODD, testWith } from "./machine.ts";

const account = (m, env, platform = "linux") => ({ home: m.home, env, platform });

for (const [shell, flag] of [
  ["bash", "-ic"],
  ["zsh", "-ic"],
  ["fish", "-c"],
  ["dash", "-lc"],
]) {
  testWith(shell)(`a new ${shell} finds it in an oddly named folder, which is added once`, async () => {
    const m = machine();
    const folder = join(m.outside, ODD, "bin");
    m.put(join(folder, "cst-ptc"));
    const install = () => m.run([BUILT, "install", "--prefix", folder, "--add-to-path"], { SHELL: Bun.which(shell) });
    expect((await install()).stdout).toContain(`Put ${folder} on the PATH`);
    expect((await install()).stdout).toContain("is already on the PATH");
    const nested = `${Bun.which(shell)} ${flag} 'printenv PATH'`;
    const path = (await m.run([shell, flag, nested])).stdout.trim().split(":");
    expect([path[0], path.lastIndexOf(folder), m.exists("hit")]).toEqual([folder, 0, false]);
  });
}

test("any folder that may be on a PATH stays text", () => {
  const m = machine();
  const unit = fc.constantFrom(..."a '\"\\$`!*?[]{}()~#;&|<>%ü");
  const property = fc.property(fc.string({ unit }), (name) => {
    fs.rmSync(join(m.home, ".profile"), { force: true });
    pathEntry(`/${name}`, account(m, {})).add();
    const line = 'PATH=/x; . "$HOME/.profile"; . "$HOME/.profile"; printf %s "$PATH"';
    expect(String(Bun.spawnSync(["/bin/sh", "-c", line], { env: m.env, cwd: m.root }).stdout)).toBe(`/${name}:/x`);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a linked rc file with CRLF, other bytes than UTF-8 and no last line end keeps all of that", async () => {
  const m = machine();
  const before = Buffer.from("# caf\xe9\r\n# last", "latin1");
  m.write({ dotfile: before }, 0o640);
  m.link(m.path("dotfile"), join(m.home, ".bashrc"));
  const entry = pathEntry("/opt/bin", account(m, { SHELL: "/bin/bash" }));
  expect([entry.add(), entry.add()]).toEqual([true, false]);
  expect(m.bytes("dotfile").subarray(0, before.length)).toEqual(before);
  expect(m.read("dotfile")).not.toMatch(/[^\r]\n/);
  expect([fs.lstatSync(entry.place).isSymbolicLink(), fs.statSync(entry.place).mode & 0o777]).toEqual([true, 0o640]);
  const { stdout, stderr } = await m.run(["/bin/sh", "-c", '. ./dotfile; printf %s "$PATH"']);
  expect([stdout, stderr]).toEqual([`/opt/bin:${m.env.PATH}`, ""]);
});

test("each shell has its own file, and one that cannot be written gives the line", () => {
  const m = machine();
  m.write({ [join(m.home, ".profile")]: "", [join(m.home, ".zshrc", "file")]: "" });
  expect(pathEntry("/b", account(m, { SHELL: "/bin/bash" }, "darwin")).place).toBe(join(m.home, ".profile"));
  expect(pathEntry("/b", account(m, { SHELL: "/bin/zsh", ZDOTDIR: "/z" })).place).toBe("/z/.zshrc");
  expect(pathEntry("/b", account(m, { SHELL: "/bin/tcsh" }))).toBeUndefined();
  expect(() => pathEntry("/b", account(m, { SHELL: "/bin/zsh" })).add()).toThrow(/Cannot write.*export PATH=\/b/);
  expect(["C:\\a b", "C:\\a;b", "C:\\%A%"].map((name) => !pathFault(name, account(m, {}, "win32")))).toEqual([
    true,
    false,
    false,
  ]);
});

testWith("pwsh")("on Windows the account's Path gains the folder once, and keeps its variables", () => {
  const m = machine();
  // A file stands for the registry.
  const registry = [
    "Import-Module Microsoft.PowerShell.Utility",
    "function Get-Item { 1 | Add-Member -PassThru ScriptMethod GetValue { [IO.File]::ReadAllText($env:REGISTRY) } }",
    "function Set-ItemProperty($Name, $Type, $Value) { [IO.File]::WriteAllText($env:REGISTRY, $Value) }",
  ].join("; ");
  const powershell = `#!/bin/sh\nPOWERSHELL_TELEMETRY_OPTOUT=1 exec pwsh "$1" "$2" "$3" "$STAND_IN; $4"\n`;
  m.write({ "System32/WindowsPowerShell/v1.0/powershell.exe": powershell, registry: "%HOME%\\bin;C:\\x" }, 0o755);
  const env = { ...m.env, SystemRoot: m.root, REGISTRY: m.path("registry"), STAND_IN: registry };
  const entry = pathEntry(ODD, account(m, env, "win32"));
  expect([entry.add(), entry.add(), m.read("registry")]).toEqual([true, false, `${ODD};%HOME%\\bin;C:\\x`]);
});
