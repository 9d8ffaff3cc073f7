import { expect, test } from "bun:test";
import { blockedBy } from "#system/process/os-sandbox/blocked.ts";

const judge = (kind, stderr, exitCode = 1, confinement = {}) =>
  blockedBy({ exitCode, stdout: "", stderr, timedOut: false }, kind, confinement);

test.each([
  ["bwrap", "touch: cannot touch '/etc/a': Read-only file system", false],
  ["bwrap", "npm error code EAI_AGAIN", true],
  ["bwrap", "Cannot connect to the Docker daemon at unix:///var/run/docker.sock", false],
  ["bwrap", "error: remote unpack failed: unable to create temporary object directory", false],
  ["landlock", "touch: 无法创建 '/etc/a': 权限不够", false],
  ["landlock", "Error: listen EACCES: permission denied 127.0.0.1", true],
  ["landlock", "fatal: unable to connect to 127.0.0.1:\nerrno=Permission denied", true],
  ["seatbelt", "touch: /etc/a: Operation not permitted", false],
])("under %s, %s looks blocked", (kind, stderr, network) => {
  expect(judge(kind, stderr)).toMatchObject({ network });
});

test("an ordinary failure does not look blocked", () => {
  expect(judge("bwrap", "1 test failed")).toBeUndefined();
  expect(judge("bwrap", "Error: connect ECONNREFUSED 127.0.0.1:19")).toBeUndefined();
  expect(judge("landlock", "bash: ./a.sh: Permission denied", 126)).toBeUndefined();
  expect(judge("landlock", "git@example.com: Permission denied (publickey).", 128)).toBeUndefined();
  expect(judge("bwrap", "Could not resolve host: a", 6, { network: true })).toBeUndefined();
  expect(judge("bwrap", "warning: Read-only file system", 0)).toBeUndefined();
});

test("git's work left half done is reported, though it exits with 0", () => {
  expect(judge("bwrap", "error: unable to unlink old 'a': Read-only file system", 0)?.what).toContain("only part");
});
