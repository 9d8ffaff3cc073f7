import { expect, test } from "bun:test";
import fs from "node:fs";
import { applyPatch } from "#agent/tools/change-files.ts";
import { failure, fileTools } from "#test/system/files/file-tools.ts";

const HEAD = "--- a/f\n+++ b/f\n";
const envelope = (body) => `*** Begin Patch\n${body}*** End Patch\n`;
const update = (body) => envelope(`*** Update File: f\n${body}`);

test.each([
  ["wrong numbers and counts", "1\n2\n3\n", `${HEAD}@@ -40,7 +40,9 @@\n 1\n-2\n+two\n 3\n`, "1\ntwo\n3\n"],
  ["counts that are too low", "1\n2\n", `${HEAD}@@ -1 +1 @@\n-1\n+a\n-2\n+b\n`, "a\nb\n"],
  ["no numbers, in a fence", "1\n\n2\n", `\`\`\`diff\n${HEAD}@@ ... @@\n 1\n\n-2\n+b\n\`\`\`\n`, "1\n\nb\n"],
  ["repeated lines", "x\ny\nx\ny\n", `${HEAD}@@ -3 +3 @@\n-x\n+z\n`, "x\ny\nz\ny\n"],
  [
    "a no-newline mark that is not at the end",
    "x\nm\nx\nend\n",
    `${HEAD}@@ -1 +1 @@\n-x\n\\ No newline at end of file\n+y\n`,
    "y\nm\nx\nend\n",
  ],
  ["hunks out of order", "1\n2\n3\n", `${HEAD}@@ -3 +3 @@\n-3\n+c\n@@ -1 +1 @@\n-1\n+a\n`, "a\n2\nc\n"],
  ["LF for a CRLF file", "\ufeff1\r\n2\r\n", `${HEAD}@@ -1 +1,2 @@\n-1\n+a\n+b\n`, "\ufeffa\r\nb\r\n2\r\n"],
  ["CRLF for an LF file", "1\n", `${HEAD}@@ -1 +1 @@\n-1\n+a\n`.replaceAll("\n", "\r\n"), "a\n"],
  ["no word of the missing last newline", "1", `${HEAD}@@ -1 +1,2 @@\n 1\n+2\n`, "1\n2"],
  ["lines that look like headers", "-- a\nb\n", `${HEAD}@@ -1,2 +1,2 @@\n--- a\n+++ c\n b\n`, "++ c\nb\n"],
  ["time stamps", "1\n", "--- f.orig\t2024-01-01\n+++ f\t2024-01-02\n@@ -1 +1 @@\n-1\n+2\n", "2\n"],
  ["a mail around it", "1\n", `Subject: x\n---\n f | 2 +-\n\n${HEAD}@@ -1 +1 @@\n-1\n+2\n-- \n2.43.0\n`, "2\n"],
  ["an anchor", "a:\n x\nb:\n x\n", update("@@ b:\n- x\n+ y\n"), "a:\n x\nb:\n y\n"],
  ["an end-of-file mark", "x\nx\n", update("@@\n-x\n+y\n*** End of File\n"), "x\ny\n"],
  ["one file twice", "1\n", `${HEAD}@@\n-1\n+2\n${HEAD}@@\n-2\n+3\n`, "3\n"],
])("a patch with %s applies", async (_, before, patch, after) => {
  const t = fileTools({ f: before });
  expect(await t.tools.apply_patch({ patch })).toEqual({ paths: ["f"] });
  expect(t.read("f")).toBe(after);
});

test.each([
  ["has no file", "hello", "names no file"],
  ["does not fit", `${HEAD}@@\n-value = 2\n+z\n`, "1\tvalue = 1"],
  ["fits twice", update("-x\n+y\n"), "lines 2, 3"],
  ["breaks off in a hunk", `${HEAD}@@\n-value = 1\nx\n+y\n`, "Line 5"],
  ["creates a file that exists", envelope("*** Add File: f\n+y\n"), "exists"],
  ["deletes less than the file", "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-value = 1\n", "does not delete"],
  ["cannot be written", envelope("*** Delete File: f\n*** Add File: d/a\n+1\n*** Add File: d/a/b\n+2\n"), "is a file"],
])("a patch that %s changes nothing", async (_, patch, cause) => {
  const t = fileTools({ f: "value = 1\nx\nx\n" });
  expect(await failure(t.tools.apply_patch({ patch }))).toContain(cause);
  expect([fs.readdirSync(t.root), t.read("f"), t.changed()]).toEqual([["f"], "value = 1\nx\nx\n", []]);
});

test.each(["", "--no-prefix", "-U0"])("git diff %s applies as git would", async (flag) => {
  const long = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
  const t = fileTools({
    "old name": long,
    gone: "g\n",
    run: "r\n",
    "é x": "a",
    crlf: "\ufeffa\r\nb\r\n",
    ended: "e\n",
  });
  const commit = "git add -A; git -c user.name=t -c user.email=t@example.com commit -qm x";
  t.sh(`git init -q; ${commit}; rm gone 'old name'; chmod +x run`);
  t.write({
    "sub/new name": `${long}10\n`,
    "é x": "b\n",
    crlf: "\ufeffx\r\nb\r\n",
    ended: "e",
    empty: "",
    'q"': "n\r\n",
  });
  const tree = t.sh(`${commit}; git write-tree`);
  const patch = t.sh(`git diff ${flag} HEAD~ HEAD; git reset -q --hard HEAD~`);
  await t.tools.apply_patch({ patch });
  expect(t.sh("git add -A; git write-tree")).toBe(tree);
  const declared = applyPatch.effects({ patch }).filter(({ kind }) => kind !== "read");
  expect(declared.map(({ path }) => path).sort()).toEqual(t.changed().sort());
});

test("the Begin Patch form adds, moves and deletes, and declares each", async () => {
  const t = fileTools({ a: "1\n", c: "" });
  const patch = envelope("*** Update File: a\n*** Move to: b\n-1\n+2\n*** Delete File: c\n*** Add File: d\n+x\n\n+y\n");
  await t.tools.apply_patch({ patch });
  expect([fs.readdirSync(t.root).sort(), t.read("b"), t.read("d")]).toEqual([["b", "d"], "2\n", "x\n\ny\n"]);
  const effects = applyPatch.effects({ patch }).map(({ kind, path }) => `${kind} ${path}`);
  expect(effects).toEqual(["read a", "delete a", "write b", "delete c", "write d"]);
});
