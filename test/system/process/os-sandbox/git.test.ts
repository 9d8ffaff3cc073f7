import { describe, expect, test } from "bun:test";
import { confined, KINDS, lacks } from "./confined.ts";

const FILES = { "private/pay": "salary", ".env.test": "A=1", "locked/a": "a", "pkg/a": "a", b: "b" };
const GIT = { onlyGit: true };

for (const kind of KINDS) {
  describe.skipIf(lacks(kind))(`git under ${kind}`, () => {
    for (const [where, folder, edited] of [
      ["the top", ".", "pkg/a"],
      ["a subfolder", "pkg", "a"],
      ["a worktree", "../outside/tree", "pkg/a"],
    ]) {
      test(`add, commit, stash and switch work from ${where}`, async () => {
        const c = confined(kind, FILES);
        c.commit();
        c.host("git switch -qc other; for f in private/pay .env.test locked/a b; do echo new > $f; done");
        c.host("git commit -qam other; git switch -q main; git worktree add -q ../outside/tree");
        c.write({ [`${folder}/${edited}`]: "edit" });
        const line = "git stash -q && git stash pop -q && git add -A && git commit -qm edit";
        const options = { ...GIT, roots: [c.path(folder)] };
        expect(await c.run(line, options)).toMatchObject({ exitCode: 0, stderr: "" });
        expect(c.host(`cd ${folder}; git show --name-status --format=`)).toBe("M\tpkg/a\n");
        expect(await c.run("git switch -q other", options)).toMatchObject({ exitCode: 0, stderr: "" });
        expect((await c.run("git status --porcelain", { ...options, readOnly: true })).stdout).toBe("");
        expect(c.host(`cd ${folder}; git status --porcelain --ignored`)).toBe("");
      });
    }

    test("no mask shows as a change in a line that is not all git", async () => {
      const c = confined(kind, FILES);
      c.commit();
      const result = await c.run("cp b pkg/a && git status --porcelain && git add -A && git commit -qm edit");
      expect(result).toMatchObject({ exitCode: 0, stdout: " M pkg/a\n" });
      expect(c.host("git show --name-status --format=; git status --porcelain")).toBe("M\tpkg/a\n");
    });

    test("a program named in the repository's settings never runs outside the sandbox", async () => {
      const c = confined(kind, FILES);
      c.commit();
      c.host(`git config core.fsmonitor 'touch ${c.outside}/ran #'`);
      await c.run("git status", { ...GIT, readOnly: true });
      expect(c.exists("../outside/ran")).toBe(false);
    });

    test("a .git file does not open a folder that is not its repository", async () => {
      const c = confined(kind, { ".git": "gitdir: ../outside/.git\n" });
      c.host("cd ../outside; git init -q");
      expect((await c.run("touch ../outside/.git/a")).exitCode).toBe(1);
    });
  });
}

test.skipIf(lacks("bwrap"))("an untracked denied file is never added, and the user's excludes still hold", async () => {
  const c = confined("bwrap", FILES);
  c.commit();
  c.write({ ".env [1]": "x", "private/new": "x", "a.log": "", c: "", "../home/.config/git/ignore": "*.log" });
  expect((await c.run("git add -A && git status --porcelain", GIT)).stdout).toBe("A  c\n");
});

test.skipIf(lacks("bwrap"))("a mixed line stashes and commits beside edited hidden files, and says so", async () => {
  const c = confined("bwrap", FILES);
  c.commit();
  c.write({ "private/pay": "a higher salary", ".env.test": "A=22", b: "edit" });
  const result = await c.run("git stash -q && cat b && git stash pop -q && git add -A && git commit -qm edit");
  expect(result).toMatchObject({ exitCode: 0, stdout: "b" });
  expect(c.host("git show --name-status --format=; git status --porcelain")).toBe(
    "M\tb\n M .env.test\n M private/pay\n",
  );
  expect([c.read("private/pay"), c.read(".env.test")]).toEqual(["a higher salary", "A=22"]);
  expect((await c.sandbox.aftermath()).notices.join()).toContain("private/pay is hidden");
});
