import { expect, test } from "bun:test";
import { unifiedHunks } from "#system/files/unified-hunks.ts";
import { failure, fileTools } from "./file-tools.ts";

function staged(files) {
  const t = fileTools(files);
  t.workspace.staging.open();
  return { ...t, staging: t.workspace.staging };
}

test("staged changes are seen by the tools, shown as one net diff, and written only by a commit", async () => {
  const { tools, staging, ...t } = staged({ a: "1\n", b: "b\n", bin: "\0", ends: "a\r\nb\n" });
  await tools.write_file({ path: "a", content: "2\n" });
  await tools.edit_file({ path: "a", old_string: "2", new_string: "3" });
  await tools.move_file({ from: "b", to: "d/b" });
  await tools.delete_file({ path: "bin" });
  await tools.write_file({ path: "d/new", content: "n\n" });
  await tools.edit_file({ path: "ends", old_string: "\r\n", new_string: "\n" });
  expect(await tools.glob({ pattern: "**" })).toEqual(["a", "d/b", "d/new", "ends"]);
  expect([await tools.read_file({ path: "d/b" }), t.read("a"), t.exists("d")]).toEqual(["b\n", "1\n", false]);
  expect(await staging.diff()).toMatchObject([
    { path: "a", kind: "modify", patch: "@@ -1,1 +1,1 @@\n-1\n+3\n", added: 1, removed: 1 },
    { path: "bin", kind: "delete", patch: expect.stringContaining("binary") },
    { path: "d/b", kind: "move", from: "b", patch: "" },
    { path: "d/new", kind: "create", patch: "@@ -0,0 +1,1 @@\n+n\n" },
    { path: "ends", patch: "Only line ends change.\n" },
  ]);
  await staging.commit();
  expect([t.read("a"), t.read("d/b"), t.exists("bin"), staging.isOpen]).toEqual(["3\n", "b\n", false, false]);
});

test("a part can be dropped, and a part committed", async () => {
  const { tools, staging, ...t } = staged({ a: "1" });
  await tools.move_file({ from: "a", to: "b" });
  for (const content of ["2", "3"]) await tools.write_file({ path: "b", content });
  staging.truncate(2);
  await staging.commit(1);
  expect([t.read("b"), await tools.read_file({ path: "b" }), staging.size]).toEqual(["1", "2", 1]);
  await staging.commit();
  expect(t.read("b")).toBe("2");
});

test.each(["echo mine > d/b", "mv d e; ln -s e d"])("a commit after `%s` writes nothing", async (command) => {
  const { tools, staging, ...t } = staged({ "d/b": "b" });
  for (const path of ["a", "d/b"]) await tools.write_file({ path, content: "x" });
  t.sh(command);
  expect(await failure(staging.commit())).toContain("d/b was changed");
  expect(t.exists("a")).toBe(false);
});

test("a staged move of a link is flagged", async () => {
  const { tools, staging, link } = staged({ a: "a" });
  link("a", "alias");
  await tools.move_file({ from: "alias", to: "other" });
  expect([staging.movesLink, (await staging.diff())[0].kind]).toEqual([true, "move"]);
});

test("with no time left, one hunk spans all changes", () => {
  expect(unifiedHunks("a\nb\nc\n", "a\nx\nc\n", 0).patch).toBe("@@ -1,3 +1,3 @@\n a\n-b\n+x\n c\n");
});

test("past 10,000 changes or 256 MB a change is refused, and what was staged stays", async () => {
  const many = staged({});
  const write = (path, bytes) => ({ kind: "write", path, bytes });
  await many.workspace.apply(Array.from({ length: 10_000 }, (_, n) => write("a", Buffer.from(`${n}`))));
  expect(await failure(many.tools.write_file({ path: "b", content: "" }))).toContain("another program");
  expect([await many.tools.glob({ pattern: "*" }), await many.tools.read_file({ path: "a" })]).toEqual([["a"], "9999"]);

  const large = staged({});
  const bytes = Buffer.alloc(64 * 1024 * 1024, "x");
  await large.workspace.apply(["a", "b", "c", "d"].map((path) => write(path, bytes)));
  expect(await failure(large.tools.write_file({ path: "e", content: "x" }))).toContain("256 MB");
  large.staging.truncate(0);
  await large.tools.write_file({ path: "e", content: "x" });
  expect(large.staging.size).toBe(1);
});
