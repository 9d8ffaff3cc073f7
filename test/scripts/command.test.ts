import { afterEach, expect, test } from "bun:test";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import manifest from "#package.json";
import { thisPlatform } from "../../scripts/platform.mjs";
import { ROOT } from "../support/package.ts";

let prefix: string;
afterEach(() => fs.rmSync(prefix, { recursive: true, force: true }));

/** The package as npm lays it out, with a shell script for its executable. */
function install(platform?: string) {
  prefix = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "cst-ptc command ")));
  const folder = join(prefix, "lib", "cst-ptc");
  for (const file of manifest.files.filter((name) => name.startsWith("scripts/"))) {
    fs.cpSync(join(ROOT, file), join(folder, file));
  }
  fs.mkdirSync(join(folder, "dist"));
  const executable = join(folder, "dist", "cst-ptc");
  fs.writeFileSync(executable, '#!/bin/sh\nprintf "[%s]" "$@" "$(cat)"; exit 3\n', { mode: 0o755 });
  if (platform) fs.writeFileSync(join(folder, "dist", "PLATFORM"), `${platform}\n`);
  const link = join(prefix, "bin", "cst-ptc");
  fs.mkdirSync(join(prefix, "bin"));
  fs.symlinkSync(join("..", "lib", "cst-ptc", manifest.bin["cst-ptc"]), link);
  return { link, executable, script: join(folder, manifest.bin["cst-ptc"]) };
}

function run(...argv: string[]) {
  const { exitCode, stdout, stderr } = Bun.spawnSync(argv, { stdin: Buffer.from("piped") });
  return { exitCode, output: `${stdout}${stderr}` };
}

const PASSED_ON = { exitCode: 3, output: "[a b][$HOME][piped]" };

test("the first run passes everything on, and later ones start the executable itself", () => {
  const { link } = install(thisPlatform());
  expect(run(link, "a b", "$HOME")).toEqual(PASSED_ON);
  expect(fs.readlinkSync(link)).toBe("../lib/cst-ptc/dist/cst-ptc");
  expect(run(link, "a b", "$HOME")).toEqual(PASSED_ON);
});

test("started as a shim starts it, it works and changes nothing", () => {
  const { link, script } = install(thisPlatform());
  expect(run("node", script, "a b", "$HOME")).toEqual(PASSED_ON);
  expect(fs.realpathSync(link)).toBe(script);
});

test("the user's own link to npm's link is left as it is", () => {
  const { link } = install(thisPlatform());
  const own = join(prefix, "own");
  fs.symlinkSync(link, own);
  expect(run(own, "a b", "$HOME")).toEqual(PASSED_ON);
  expect(fs.readlinkSync(own)).toBe(link);
});

test.each([
  ["aix-ppc64", `is for aix-ppc64, and this machine is ${thisPlatform()}`],
  [undefined, "has no executable"],
])("a package built for %p refuses, with the cure", (platform, cause) => {
  const { link, script } = install(platform);
  const { exitCode, output } = run(link);
  expect(exitCode).toBe(1);
  expect(output).toContain(cause);
  expect(output).toContain("npm pack");
  expect(fs.realpathSync(link)).toBe(script);
});

test("a missing executable is named, and the link is kept", () => {
  const { link, executable, script } = install(thisPlatform());
  fs.rmSync(executable);
  expect(run(link)).toEqual({ exitCode: 1, output: expect.stringContaining("Install or build it again") });
  expect(fs.realpathSync(link)).toBe(script);
});
