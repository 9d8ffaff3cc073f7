import { expect, test } from "bun:test";
import fs from "node:fs";
import { writeAtomically } from "#system/files/atomic-write.ts";
import { scratch } from "#test/support/scratch.ts";

test("a write keeps the mode, symbolic links and hard links", () => {
  const t = scratch();
  t.write({ run: "old", shared: "a long old text" }, 0o750);
  t.link("run", "alias");
  t.link("later", "dangling");
  fs.linkSync(t.path("shared"), t.path("twin"));
  for (const name of ["alias", "dangling", "shared"]) writeAtomically(t.path(name), "new");
  expect(["run", "later", "twin"].map(t.read)).toEqual(["new", "new", "new"]);
  expect(fs.statSync(t.path("run")).mode & 0o777).toBe(0o750);
  expect(fs.readdirSync(t.root)).toHaveLength(6);
});

test("a given mode replaces the old one", () => {
  const t = scratch({ key: "old" });
  writeAtomically(t.path("key"), "new", { mode: 0o600 });
  expect(fs.statSync(t.path("key")).mode & 0o777).toBe(0o600);
});

test("running out of room leaves the old file whole, and no other", () => {
  const t = scratch({ plain: "old", shared: "old" });
  fs.linkSync(t.path("shared"), t.path("twin"));
  const script = `import { writeAtomically } from ${JSON.stringify(import.meta.resolve("#system/files/atomic-write.ts"))};
    for (const name of ["plain", "shared"]) try { writeAtomically(name, "x".repeat(1e6)) } catch (e) { console.log(e.code) }`;
  const limited = ["sh", "-c", `trap "" XFSZ; ulimit -f 100; exec "$0" -e "$1"`, process.execPath, script];
  expect(Bun.spawnSync(limited, { cwd: t.root, env: t.env }).stdout.toString()).toBe("EFBIG\nEFBIG\n");
  expect(fs.readdirSync(t.root).map(t.read)).toEqual(["old", "old", "old"]);
});
