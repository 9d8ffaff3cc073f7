import { expect, test } from "bun:test";
import { talking } from "./talking.ts";

function gitIn(p) {
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
  return (...args) => Bun.spawnSync(["git", ...identity, ...args], { cwd: p.root, env: p.env });
}

test("the changes are shown, and no program in the repository's config runs", async () => {
  const { p, talk } = await talking([], { files: { a: "old\n", b: "old\n", ".gitattributes": "* filter=f diff=d\n" } });
  const git = gitIn(p);
  await expect(talk.workspace.gitChanges()).rejects.toThrow("git init");
  git("init");
  git("add", ".");
  expect((await talk.workspace.gitChanges()).diff).toContain("+old");
  git("commit", "-m", "first");
  const keys = ["core.fsmonitor", "diff.external", "diff.d.textconv", "filter.f.clean", "filter.f.process"];
  for (const key of keys) git("config", key, `touch ${p.path("ran")}`);
  git("config", "filter.f.required", "true");
  p.write({ a: "new\n", b: "newer\n" });
  const { status, diff } = await talk.workspace.gitChanges("a");
  expect(status).toBe(" M a\n");
  expect(diff).toEndWith("-old\n+new\n");
  expect(p.exists("ran")).toBe(false);
});

test("a diff that is too long is cut, and says so", async () => {
  const { p, talk } = await talking([], { files: { big: "a line\n".repeat(600_000) } });
  gitIn(p)("init");
  gitIn(p)("add", ".");
  expect((await talk.workspace.gitChanges()).diff.slice(-80)).toContain("cut here");
});

test("file names leave out what is ignored, and follow the session's changes", async () => {
  const { talk } = await talking([], { files: { "src/a b.ts": "", "x.log": "", ".gitignore": "*.log\n" } });
  expect(await talk.workspace.fileNames()).toEqual([".gitignore", "src/a b.ts"]);
  talk.workspace.runCommand("touch new");
  await talk.idle();
  expect(await talk.workspace.fileNames()).toEqual([".gitignore", "new", "src/a b.ts"]);
  await expect(talk.workspace.fileNames(AbortSignal.abort())).rejects.toThrow();
});
