// `undo`, `redo` and `doctor`, as a user runs them.
import { expect, test } from "bun:test";
import fs from "node:fs";
import { OPEN, product, until } from "#test/support/product.ts";

const COMMIT = "git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm base";
const shell = (command) => `await tools.run_shell(${JSON.stringify({ command })});\n`;
const put = (path, content) => `await tools.write_file(${JSON.stringify({ path, content })});\n`;

function project(files) {
  const p = product(files);
  const sh = (line) => Bun.spawnSync(["sh", "-c", line], { cwd: p.root, env: p.env }).stdout.toString();
  const change = (code, flags = [], options = {}) => p.value(OPEN + code, ["-y", ...flags], options);
  return { ...p, sh, change };
}

test("a killed run is undone, but not while it runs", async () => {
  const p = project({ a: "1", b: "2" });
  const waiting = "rm b; echo x > c; until test -e stop; do sleep 0.1; done";
  const { child } = p.start(["run", "-", "-y"], {
    stdin: OPEN + put("a", "new") + shell(`timeout 9 sh -c '${waiting}'`),
  });
  await until(() => p.exists("c") && p.read("c"));
  expect(await p.cli(["undo"])).toMatchObject({ code: 1, stderr: expect.stringContaining("still running") });
  child.kill("SIGKILL");
  await child.exited;
  expect((await p.cli(["undo"])).code).toBe(0);
  expect([p.read("a"), p.read("b"), p.exists("c")]).toEqual(["1", "2", false]);
  await p.cli(["redo"]);
  expect([p.read("a"), p.exists("b"), p.read("c")]).toEqual(["new", false, "x\n"]);
});

test("a killed run is undone after its project has been renamed", async () => {
  const p = project({ "project/a": "1" });
  const { child } = p.start(["run", "-", "-y", "--workspace", "project"], {
    stdin: OPEN + shell("echo new > a; sleep 60"),
  });
  await until(() => p.read("project/a") === "new\n");
  child.kill("SIGKILL");
  await child.exited;
  p.sh("mv project renamed");
  await p.cli(["undo", "--workspace", "renamed"]);
  expect(p.read("renamed/a")).toBe("1");
});

test("a workspace in a subfolder follows its repository's ignore rules", async () => {
  const p = project({ ".gitignore": "*.log\n/pkg/out\n", "pkg/a": "1", "pkg/kept.log": "k", top: "t" });
  p.sh(`${COMMIT}; git add -f pkg/kept.log`);
  const line = shell("rm a kept.log; mkdir out; touch out/x new.log");
  const { result } = await p.run(OPEN + line, ["-y", "--workspace", "pkg"]);
  expect(result.changed.toSorted()).toEqual(["a", "kept.log"]);
  await p.cli(["undo", "--workspace", "pkg"]);
  expect(p.sh("cd pkg; find . -name .agent -prune -o -type f -print | sort")).toBe("./a\n./kept.log\n");
});

test("a submodule's files come back, ignored or not", async () => {
  const p = project({ "../outside/.gitignore": "*.o\n", "../outside/f": "f", "../outside/kept.o": "k", a: "a" });
  p.sh(`cd ../outside; git init -q; git add -f kept.o; ${COMMIT}`);
  p.sh(`git init -q; git -c protocol.file.allow=always submodule add ../outside sub; ${COMMIT}`);
  await p.change(shell("rm sub/f sub/kept.o; touch sub/new sub/new.o"));
  await p.cli(["undo"]);
  expect([p.sh("git status --porcelain -- . ':!.agent'"), p.read("sub/kept.o"), p.exists("sub/new.o")]).toEqual([
    "",
    "k",
    false,
  ]);
});

test("without git, doctor and undo say what is not covered", async () => {
  const p = project({ a: "1" });
  p.sh("for name in sh bash bwrap; do ln -s $(command -v $name) ../outside/; done");
  const options = { env: { PATH: p.outside } };
  await p.change(put("a", "2") + shell("echo x > b"), [], options);
  expect((await p.cli(["undo"], options)).stdout).toMatch(/restored a\n.*no snapshot/);
  expect([p.read("a"), p.exists("b")]).toEqual(["1", true]);
  expect((await p.cli(["doctor"], options)).stdout).toContain("git is not installed");
  expect((await p.cli(["doctor"])).stdout).not.toContain("git is not installed");
});

test("undo does not pass over a turn whose commands it cannot take back", async () => {
  const p = project({ a: "1" });
  p.sh("for name in sh bash bwrap; do ln -s $(command -v $name) ../outside/; done");
  const options = { env: { PATH: p.outside } };
  await p.change(put("a", "2"), [], options);
  await p.change(shell("echo x > b"), [], options);
  expect([(await p.cli(["undo"], options)).stdout, p.read("a")]).toEqual([expect.stringContaining("no snapshot"), "2"]);
  await p.cli(["undo"], options);
  expect(p.read("a")).toBe("1");
});

test("a very large file that no snapshot holds is named, and the rest comes back", async () => {
  const p = project({ a: "1", big: "", "grow.sh": "echo x >> big" });
  fs.truncateSync(p.path("big"), 65 * 1024 * 1024);
  await p.change(shell("rm a; sh grow.sh"));
  expect([(await p.cli(["undo"])).stdout, p.read("a")]).toEqual([expect.stringMatching(/(skipped|left) big/), "1"]);
});

test("a very large file that a turn moved is moved back", async () => {
  const p = project({ big: "", other: "" });
  for (const name of ["big", "other"]) fs.truncateSync(p.path(name), 65 * 1024 * 1024);
  await p.change(`await tools.move_file({ from: "big", to: "d/big" });${shell("mv other moved")}`);
  await p.cli(["undo"]);
  expect(["big", "other", "d", "moved"].map(p.exists)).toEqual([true, true, false, false]);
  await p.cli(["redo"]);
  expect(["big", "other", "d/big", "moved"].map(p.exists)).toEqual([false, false, true, true]);
});

test.skipIf(process.getuid() === 0)("unreadable files and folders hold nothing up", async () => {
  const p = project({ a: "1", secret: "s", "closed/f": "f", "open/f": "f", plain: "p" });
  p.sh("chmod 0 secret closed");
  await p.change(shell("rm -f a secret; chmod 755 closed; chmod 0 open plain"));
  const { code, stdout } = await p.cli(["undo"]);
  const mode = fs.statSync(p.path("open")).mode & 0o700;
  p.sh("chmod 755 closed open");
  expect([code, stdout, mode]).toEqual([0, expect.stringMatching(/(skipped|left) secret/), 0o700]);
  expect(["a", "closed/f", "open/f"].map(p.read)).toEqual(["1", "f", "f"]);
});

test("undo exits 1 at a file edited since, and names it and the way on", async () => {
  const p = project({ a: "1" });
  expect(await p.cli(["undo"])).toMatchObject({ code: 0, stdout: "There is nothing to undo.\n" });
  await p.change(put("a", "2") + put("b", "2"));
  p.write({ a: "mine" });
  expect(await p.cli(["undo"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/since to a\. .*--force/) });
  expect([p.read("a"), p.exists("b")]).toEqual(["mine", true]);
});
