import { expect, test } from "bun:test";
import fc from "fast-check";
import { argvOf } from "#guards/calls/argv.ts";
import { findShell, plainShell, shellGrammar, shellNote } from "#system/process/find-shell.ts";
import { apart, bareEnvironment, findProgram } from "#system/process/platform.ts";
import { usersLine } from "#system/process/start-program.ts";
import { programLaunch, windowsLaunch } from "#system/process/windows/launch.ts";
import { holdTree } from "#system/process/windows/tree.ts";
import { folderOf } from "#system/undo/disk-state.ts";

const system = (platform, ...files) => ({
  platform,
  isFile: (path) => files.some((file) => file.toLowerCase() === path.toLowerCase()),
});
const CMD = "C:\\Windows\\System32\\cmd.exe";
const WSL = "C:\\Windows\\System32\\bash.exe";
const GIT_BASH = "D:\\Git\\bin\\bash.exe";
const env = { Path: '.;bin;C:\\Windows\\System32;"C:\\Node JS";D:\\Git\\cmd', SystemRoot: "C:\\Windows" };

test("Termux's shells are found under its prefix", () => {
  const termux = { PREFIX: "/termux/usr" };
  const files = system("linux", "/termux/usr/bin/bash", "/termux/usr/bin/sh");
  expect(findShell(termux, files).path).toBe("/termux/usr/bin/bash");
  expect(plainShell(termux, files)).toBe("/termux/usr/bin/sh");
  expect(plainShell(termux, system("linux", "/bin/sh", "/termux/usr/bin/sh"))).toBe("/bin/sh");
  expect(shellNote(termux, files)).toBeUndefined();
});

test("Windows uses Git Bash, else cmd, never WSL, and tells the model which", () => {
  const [withGit, without] = [system("win32", WSL, GIT_BASH), system("win32", WSL)];
  expect(findShell(env, withGit)).toEqual({ kind: "git-bash", path: GIT_BASH });
  expect(findShell(env, without)).toEqual({ kind: "cmd", path: CMD });
  expect(findShell({ ProgramFiles: "D:\\" }, withGit).path).toBe(GIT_BASH);
  expect([shellGrammar(env, withGit), shellGrammar({ ...env, CST_SHELL: "cmd" }, withGit)]).toEqual([undefined, "cmd"]);
  expect(shellNote(env, withGit)).toContain("Git Bash");
  expect(shellNote(env, without)).toContain("cmd.exe");
  for (const CST_SHELL of [WSL, "pwsh", "bash"]) {
    expect(() => findShell({ ...env, CST_SHELL }, without)).toThrow("Give cmd, or the full path");
  }
});

test("a program in the current folder shadows none on PATH", () => {
  const files = system("win32", "git.exe", "bin\\git.exe", "C:\\ws\\git.exe", "D:\\Git\\cmd\\git.exe");
  expect(findProgram("git", env, files)).toBe("D:\\Git\\cmd\\git.exe");
  expect(programLaunch(["git", "status"], "C:\\ws", env, files).argv).toEqual(["D:\\Git\\cmd\\git.exe", "status"]);
  expect(programLaunch(argvOf(".\\git"), "C:\\ws", env, files).argv).toEqual(["C:\\ws\\git.exe"]);
  expect(() => programLaunch(["none"], "C:\\ws", env, files)).toThrow(expect.objectContaining({ code: "ENOENT" }));
  expect(windowsLaunch('git log "a b"', { kind: "cmd", path: CMD }, "C:\\ws", env, files)).toEqual({
    argv: [CMD, "/d", "/v:off", "/s", "/c", '"git log "a b""'],
    verbatim: true,
    env: {
      SystemRoot: "C:\\Windows",
      PATH: "C:\\Windows\\System32;C:\\Node JS;D:\\Git\\cmd",
      NoDefaultCurrentDirectoryInExePath: "1",
    },
  });
});

test("cmd is given no second line, which it would drop", () => {
  expect(() => windowsLaunch("a\nb", { kind: "cmd", path: CMD }, "C:\\ws", env)).toThrow("one line only");
});

test("a .cmd script runs through cmd, and no argument becomes a command", () => {
  const files = system("win32", "C:\\Node JS\\npx.cmd");
  const lineFor = (...args) =>
    programLaunch(["npx", ...args], "C:\\ws", env, files)
      .argv.at(-1)
      .slice(1, -1);
  expect(lineFor("-y", "@a/b", "x & y", "C:\\a b\\", '{"a":1}', "")).toBe(
    '"C:\\Node JS\\npx.cmd" -y @a/b "x & y" "C:\\a b\\\\" "{""a"":1}" ""',
  );
  const word = fc.string({ unit: fc.constantFrom(...'a "\\&|<>^%!()\n'), maxLength: 5 });
  fc.assert(
    fc.property(fc.array(word, { maxLength: 3 }), (args) => {
      let outcome = "";
      try {
        outcome = lineFor(...args).replace(/"[^"%!\n]*"/g, "");
      } catch (error) {
        expect(error.message).toContain("cannot be given");
      }
      expect(outcome).toMatch(/^[a\\ ]*$/);
    }),
    { seed: 14, numRuns: 500 },
  );
});

test("bash gets a line and arguments exactly as they were judged", () => {
  const run = (what) => {
    const launch = windowsLaunch(what, { kind: "git-bash", path: Bun.which("bash") }, "/", {});
    const { stdout, exitCode } = Bun.spawnSync(launch.argv, { env: { ...launch.env, PATH: process.env.PATH } });
    return [stdout.toString(), exitCode];
  };
  expect(run("echo 'a\\\\b' \"[$CST_LINE]\"\nexit 3")).toEqual(["a\\\\b []\n", 3]);
  expect(run(["printf", "%s|", "it's", "*", "$HOME", ""])).toEqual(["it's|*|$HOME||", 0]);
});

test("a tree is ended once, and a number that may be a stranger's is left alone", async () => {
  const done = [];
  const calls = { enclose: (pid) => () => done.push(`job ${pid}`), taskkill: (pid) => done.push(`taskkill ${pid}`) };
  const [running, ended] = [holdTree(1, new Promise(() => {}), calls), holdTree(2, Promise.resolve(), calls)];
  await Promise.resolve();
  for (const end of [running, running, ended]) end();
  expect(done).toEqual(["taskkill 1", "job 1", "job 2"]);
});

test("children on Windows get SystemRoot and no window", () => {
  expect([bareEnvironment(env, "win32"), bareEnvironment(env, "linux")]).toEqual([{ SYSTEMROOT: "C:\\Windows" }, {}]);
  expect([apart("win32").detached, apart("win32").windowsHide, apart("linux").detached]).toEqual([false, true, true]);
  expect(usersLine("code --wait", env, "C:\\a b.md", system("win32")).argv.at(-1)).toBe('"code --wait "C:\\a b.md""');
});

test("history climbs a Windows path to its drive", () => {
  expect(["C:\\a\\b", "C:\\a", "C:\\", "/a"].map(folderOf)).toEqual(["C:\\a", "C:\\", "C:\\", "/"]);
});
