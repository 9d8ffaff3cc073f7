import { expect, test } from "bun:test";
import fs from "node:fs";
import { failure, fileTools } from "#test/system/files/file-tools.ts";

test.each([
  ["write_file", { path: "f", content: "x" }],
  ["edit_file", { path: "f", old_string: "a", new_string: "x" }],
  ["apply_patch", { patch: "--- a/f\n+++ b/f\n@@\n-a\n+x\n" }],
  ["move_file", { from: "g", to: "f", overwrite: true }],
  ["delete_file", { path: "f" }],
])("%s spares a file that someone else changed, until it is read again", async (tool, args) => {
  const t = fileTools({ f: "a\nb\n", g: "g" });
  await t.tools.read_file({ path: "f" });
  t.write({ f: "a\nc\n" });
  expect(await failure(t.tools[tool](args))).toContain("Read it again");
  expect(t.read("f")).toBe("a\nc\n");
  await t.tools.read_file({ path: "f" });
  expect(await failure(t.tools[tool](args))).toBe("no failure");
});

test("a file deleted since it was read comes back only after another read", async () => {
  const t = fileTools({ f: "a" });
  await t.tools.read_file({ path: "f" });
  t.sh("rm f");
  expect(await failure(t.tools.write_file({ path: "f", content: "x" }))).toContain("deleted");
  await failure(t.tools.read_file({ path: "f" }));
  expect(await t.tools.write_file({ path: "f", content: "x" })).toEqual({ path: "f", created: true });
});

test("a touch and the agent's own changes leave a file fresh, and a stale one stale", async () => {
  const t = fileTools({ touched: "a", own: "a", linked: "a", theirs: "a" });
  t.sh("ln linked twin");
  const fresh = ["touched", "own", "linked", "twin"];
  for (const path of [...fresh, "theirs"]) await t.tools.read_file({ path });
  t.sh("touch touched; echo b > theirs");
  await t.workspace.ownChanges(async () => t.sh("echo c > own; echo c >> theirs"));
  for (const path of fresh) await t.tools.write_file({ path, content: path });
  await t.tools.move_file({ from: "theirs", to: "moved" });
  expect(await failure(t.tools.write_file({ path: "moved", content: "x" }))).toContain("someone else");
});

test("a file that came back can be moved and then edited", async () => {
  const t = fileTools({ f: "a" });
  await t.tools.delete_file({ path: "f" });
  t.write({ f: "a" });
  await t.tools.move_file({ from: "f", to: "g" });
  await t.tools.edit_file({ path: "g", old_string: "a", new_string: "b" });
  expect(t.read("g")).toBe("b");
});

test.each([{ limit: 1 }, { offset: 2 }, { line_numbers: true }])("a read with %j is not written back", async (part) => {
  const t = fileTools({ f: "a\r\nb\r\n" });
  const content = await t.tools.read_file({ path: "f", ...part });
  expect(await failure(t.tools.write_file({ path: "f", content }))).toContain("only the part");
  await t.tools.read_file({ path: "f" });
  expect(await failure(t.tools.write_file({ path: "f", content }))).toBe("no failure");
});

test("grep finds text in legacy encodings", async () => {
  const t = fileTools({ a: Buffer.from("x\r\ncaf\xe9\r\n", "latin1"), b: Buffer.from("d6d0cec4", "hex"), c: "café\n" });
  const found = async (query) => (await t.tools.grep(query)).map(({ path, text }) => `${path} ${text}`);
  expect(await found({ pattern: "café|中文|x" })).toEqual(["a x", "a café", "b 中文", "c café"]);
  expect(await found({ pattern: "CAFÉ", literal: true, ignore_case: true })).toEqual(["a café", "c café"]);
});

test("grep finds a word in every encoding, but not in bytes that only spell it by chance", async () => {
  const t = fileTools({
    gbk: Buffer.from("780d0ad6d0cec4d7d60d0ad6d0cec40d0a", "hex"),
    latin: Buffer.from("caf\xe9 (1)\n\xd6\xd0\xce\xc4 d\xe9j\xe0 pr\xe8s \xe0 l'\xe9t\xe9\n", "latin1"),
    // Its bytes hold "café" as windows-1252 spells it.
    chance: "caf镕\n",
    wide: Buffer.from("\ufeff中文 café\n", "utf16le"),
    utf8: "中文字\nCafé (1)\n",
    binary: Buffer.from("caf\xe9\0", "latin1"),
  });
  for (const [pattern, paths] of [
    ["中文", "gbk gbk utf8 wide"],
    ["café", "latin utf8 wide"],
    ["中文字|x", "gbk gbk utf8"],
  ]) {
    const options = { context: 1, ignore_case: pattern !== "café" };
    const word = pattern.replace("café", "Café|café");
    const spelled = await t.tools.grep({ pattern: word, ...options });
    expect(spelled.map(({ path }) => path).join(" ")).toBe(paths);
  }
  expect(await t.tools.grep({ pattern: "café (1)", literal: true })).toEqual([
    { path: "latin", line: 1, text: "café (1)" },
  ]);
});

test("drafts are hidden, and old ones are removed by the next write to their folder", async () => {
  const [old, young] = [1, Date.now()].map((time) => `.cst-${time}-${crypto.randomUUID()}.tmp`);
  const t = fileTools({ [old]: "hit", [young]: "hit" });
  expect([await t.tools.list_dir(), await t.tools.grep({ pattern: "hit" })]).toEqual([[], []]);
  await t.tools.write_file({ path: "f", content: "" });
  expect([t.exists(old), t.exists(young)]).toEqual([false, true]);
});

test.if(process.getuid() === 0 && fs.existsSync("/dev/shm"))(
  "a write and a move across devices keep owner and mode",
  async () => {
    const t = fileTools({ f: "a" });
    t.sh("chown 1234:4321 f; chmod 750 f");
    const far = fs.mkdtempSync("/dev/shm/cst-");
    try {
      await t.tools.write_file({ path: "f", content: "b" });
      await t.tools.move_file({ from: "f", to: `${far}/f` });
      const { uid, gid, mode } = fs.statSync(`${far}/f`);
      expect([uid, gid, mode & 0o777, t.read(`${far}/f`), t.exists("f")]).toEqual([1234, 4321, 0o750, "b", false]);
    } finally {
      fs.rmSync(far, { recursive: true });
    }
  },
);

test("git's copy patches apply", async () => {
  const t = fileTools({ a: "1\n2\n" });
  await t.tools.apply_patch({
    patch: "diff --git a/a b/b\ncopy from a\ncopy to b\n--- a/a\n+++ b/b\n@@ -1,2 +1,2 @@\n 1\n-2\n+3\n",
  });
  expect([t.read("a"), t.read("b")]).toEqual(["1\n2\n", "1\n3\n"]);
});
