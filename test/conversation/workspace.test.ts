import { expect, test } from "bun:test";
import { talking } from "./talking.ts";

function gitIn(p) {
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
  return (...args) => Bun.spawnSync(["git", ...identity, ...args], { cwd: p.root, env: p.env });
}

test("the changes are shown, and no program in the repository's config runs", async () => {
  const { p, talk } = await talking([], { files: { a: "old\n", b: "old\n", ".gitattributes": "* filter=f diff=d\n" } });
  const git = gitIn(p);
  await expect(talk.history.changes("git")).rejects.toThrow("git init");
  git("init");
  git("add", ".");
  expect((await talk.history.changes("git")).diffs.find(({ path }) => path === "a").patch).toContain("+old");
  git("commit", "-m", "first");
  const keys = ["core.fsmonitor", "diff.external", "diff.d.textconv", "filter.f.clean", "filter.f.process"];
  for (const key of keys) git("config", key, `touch ${p.path("ran")}`);
  git("config", "filter.f.required", "true");
  p.write({ a: "new\n", b: "newer\n" });
  const { diffs } = await talk.history.changes("git", "a");
  expect(diffs).toMatchObject([{ path: "a", kind: "modify", patch: "@@ -1 +1 @@\n-old\n+new\n" }]);
  expect(p.exists("ran")).toBe(false);
});

test("a diff that is too long is cut, and says so", async () => {
  const { p, talk } = await talking([], { files: { big: "a line\n".repeat(600_000) } });
  gitIn(p)("init");
  gitIn(p)("add", ".");
  expect((await talk.history.changes("git")).diffs.at(-1).patch.slice(-80)).toContain("for their size");
});

test("file names leave out what is ignored, and follow the session's changes", async () => {
  const { talk } = await talking([], { files: { "src/a b.ts": "", "x.log": "", ".gitignore": "*.log\n" } });
  expect(await talk.workspace.fileNames()).toEqual([".gitignore", "src/a b.ts"]);
  talk.workspace.runCommand("touch new");
  await talk.idle();
  expect(await talk.workspace.fileNames()).toEqual([".gitignore", "new", "src/a b.ts"]);
  await expect(talk.workspace.fileNames(AbortSignal.abort())).rejects.toThrow();
});
