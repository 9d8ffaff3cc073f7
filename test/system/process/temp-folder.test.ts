import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { findTemp, tempCandidates } from "#guards/config/folders.ts";
import { withTemp } from "#system/process/temp.ts";
import { EXECUTABLE } from "#test/support/executable.ts";
import { scratch } from "#test/support/scratch.ts";

test("temp folders are tried in order", () => {
  const env = { TMPDIR: "/a", PREFIX: "/termux", TEMP: "C:\\Temp" };
  expect(tempCandidates(env, "linux")).toEqual(["/a", "/termux/tmp", "/tmp", "/var/tmp"]);
  expect(tempCandidates({ TMPDIR: "", PREFIX: "build" }, "darwin")).toEqual(["/tmp", "/var/tmp"]);
  expect(tempCandidates({ TEMP: env.TEMP }, "win32")).toEqual(["C:\\Temp"]);
});

test("the first folder that takes a file is chosen, and the cache comes last", () => {
  const { home, tmp, path } = scratch({ file: "" });
  const useless = [path("missing"), path("file")];
  expect(findTemp({}, home, [...useless, tmp])).toBe(tmp);
  expect([fs.readdirSync(tmp), fs.readdirSync(home)]).toEqual([[], []]);
  expect(findTemp({}, home, useless)).toBe(join(home, ".cache/cst-ptc/tmp"));
  expect(fs.readdirSync(join(home, ".cache/cst-ptc"))).toEqual(["tmp"]);
});

test("TMPDIR is set only when programs would look elsewhere", () => {
  expect(withTemp({}, "/tmp")).toEqual({});
  expect(withTemp({ TMPDIR: "/a/" }, "/a")).toEqual({ TMPDIR: "/a/" });
  expect(withTemp({ TMPDIR: "/gone" }, "/tmp")).toEqual({ TMPDIR: "/tmp" });
});

test("with a useless TMPDIR, grep works, and commands use the folder under PREFIX", () => {
  const program = `const found = await tools.grep({ pattern: "needl[e]" });
    const { stdout } = await tools.run_shell({ command: "mktemp" });
    return [found[0].path, stdout].join(" ");`;
  const place = scratch({ "a.txt": "needle\n", "p.ts": program });
  const temp = join(place.outside, "tmp");
  fs.mkdirSync(temp);
  const env = { ...place.env, TMPDIR: place.path("missing"), PREFIX: place.outside, CST_AUTO_APPROVE: "1" };
  const { stdout } = Bun.spawnSync([...EXECUTABLE, "run", "p.ts"], { cwd: place.root, env });
  expect(stdout.toString()).toContain(`a.txt ${temp}/tmp.`);
  expect(fs.readdirSync(temp)).toEqual([expect.stringMatching(/^tmp\./)]);
});
