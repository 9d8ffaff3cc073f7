import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { isHarmless, parseSettings, withSettings } from "#system/process/os-sandbox/git-settings.ts";
import { scratch } from "#test/support/scratch.ts";
import { confined, KINDS, lacks } from "./confined.ts";

const GIT = { onlyGit: true };

test.each([
  ["core.fsmonitor", "./x"],
  ["core.hookspath", ".husky/_"],
  ["include.path", "../x"],
  ["rebase.instructionformat", "%s%nexec x"],
  ["alias.st", "!x"],
  ["filter.a.clean", "x"],
  ["remote.origin.uploadpack", "x"],
  ["remote.origin.url", "ext::x"],
  ["remote.origin.url", "planted://x"],
  ["submodule.a.update", "!x"],
  ["lfs.customtransfer.a.path", "x"],
  ["extensions.worktreeconfig", "true"],
])("%s = %s is held for the user", (key, value) => {
  expect(isHarmless(key, value)).toBe(false);
});

test("no value can smuggle in another setting", () => {
  const { tmp } = scratch();
  const git = Bun.which("git");
  const piece = fc.constantFrom("\n", "[core]", "pager=x", '"', "\\", "#", " ", "--", "é");
  const property = fc.property(fc.array(piece), (pieces) => {
    const changes = new Map([["branch.a.description", [pieces.join("")]]]);
    expect(parseSettings(git, withSettings(git, "", changes, tmp))).toEqual(changes);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

for (const kind of KINDS)
  describe.skipIf(lacks(kind))(`git's config and hooks under ${kind}`, () => {
    const succeeds = async (c, line, options?) => {
      const { exitCode, stderr } = await c.run(line, options);
      expect(exitCode === 0 || stderr).toBe(true);
      return c.sandbox.aftermath();
    };

    test("remotes, upstreams and renamed branches are saved, beside what the user set meanwhile", async () => {
      const c = confined(kind, { a: "a" });
      c.commit();
      c.host("git init -q --bare ../tmp/r.git");
      if (kind !== "bwrap") c.host("git config core.pager less");
      await c.run(`git remote add origin ${c.tmp}/r.git && git push -qu origin main && git branch -m trunk`, GIT);
      if (kind === "bwrap") c.host("git config core.pager less");
      expect(await c.sandbox.aftermath()).toEqual({ notices: [], held: [] });
      expect(c.host("git rev-parse --abbrev-ref trunk@{u}; git config core.pager")).toBe("origin/main\nless\n");
      expect(c.read(".git/config")).not.toContain('"main"');
    });

    test("a hook and a setting that runs a program are real only once applied", async () => {
      const c = confined(kind, { a: "a" });
      c.commit();
      const line = "git config core.fsmonitor ./x; git config pull.rebase true; install /dev/null .git/hooks/pre-push";
      const { held } = await succeeds(c, line);
      expect(held.map(({ what }) => what)).toEqual(["the git hook pre-push", "the git setting core.fsmonitor"]);
      expect((await c.run("git config core.fsmonitor; git config pull.rebase; ls .git/hooks/pre-push")).stdout).toBe(
        "true\n",
      );
      for (const { apply } of held) await apply();
      expect(c.host("git config core.fsmonitor; test -x .git/hooks/pre-push")).toBe("./x\n");
    });

    test("a config that a command has broken is reported, and the real one is kept", async () => {
      const c = confined(kind, { a: "a" });
      c.commit();
      const config = c.read(".git/config");
      expect((await succeeds(c, "echo '[' >> .git/config")).notices.join()).toMatch(/not (be )?saved/);
      expect(c.read(".git/config")).toBe(config);
    });

    test("a submodule is checked out and moved", async () => {
      const c = confined(kind, { a: "a" });
      c.commit();
      c.host(`git config --global protocol.file.allow always; git clone -q . ../tmp/lib; git submodule -q add ${c.tmp}/lib lib
      git commit -qm lib; git submodule -q deinit lib; rm -rf .git/modules`);
      expect((await succeeds(c, "git submodule update --init", GIT)).held).toEqual([]);
      expect((await succeeds(c, "git mv lib moved && git commit -qm moved", GIT)).held).toEqual([]);
      expect(c.host("git status --porcelain; git -C moved rev-parse --show-toplevel")).toBe(`${c.root}/moved\n`);
    });

    test("git stash works in a mixed line beside denied files that are as new as the index", async () => {
      const c = confined(kind, { a: "a", "private/deep/pay": "salary", ".env": "A=1" });
      c.host("git init -q; git add -A; git commit -qm start");
      c.write({ a: "edit" });
      const hidden = kind === "bwrap" ? "private/deep/pay .env" : "";
      const { stdout } = await c.run(`git stash -q && cat a && git stash pop -q && cat a ${hidden}`);
      expect([stdout, c.host("git status --porcelain")]).toEqual(["aedit", " M a\n"]);
    });
  });
