import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { destination, installationAt } from "#cli/install/installation.ts";
import { choosePlace } from "#cli/install/release.ts";
import { replaceExecutable } from "#cli/install/swap.ts";
import { version } from "#package.json";
import { BUILT, machine, ROOT, standIn } from "./machine.ts";

test("it installs, says how to change the PATH without doing so, and can be run again", async () => {
  const m = machine();
  const first = await m.run([BUILT, "install"], { SHELL: "/bin/bash", PATH: "/nowhere" });
  expect(first.stdout).toMatch(/^Installed.*not on your PATH.*--add-to-path.*\.bashrc/s);
  expect([first.code, await m.versionOf(), fs.readdirSync(m.home)]).toEqual([0, version, [".local"]]);

  const again = await m.run([m.executable, "install"], { PATH: m.bin });
  expect(again.stdout).toMatch(/is already at.*Run cst-ptc/s);
  expect(m.kept()).toEqual(["install.json"]);
  expect((await m.run([m.executable, "update"])).stderr).toContain(`built in ${fs.realpathSync(ROOT)}`);
});

test("another version is kept, and the place of releases is remembered", async () => {
  const m = machine();
  m.write({ [m.executable]: standIn("0.0.1") }, 0o755);
  m.release("99.0.0");
  const { stdout } = await m.run([BUILT, "install"], { CST_RELEASES: "../outside/release" });
  expect(stdout).toContain("It replaces version 0.0.1");
  expect(await m.versionOf(join(m.bin, ".cst-ptc", "previous"))).toBe("0.0.1");
  await m.run([m.executable, "install"]);
  const record = JSON.parse(m.read(join(m.bin, ".cst-ptc", "install.json")));
  expect(record).toMatchObject({ version: 1, releases: join(m.outside, "release") });
  await m.run([m.executable, "update"]);
  expect(await m.versionOf()).toBe("99.0.0");
});

test("npm's link is replaced only by force, and never its target", async () => {
  const m = machine();
  const target = join(m.outside, "node_modules", "cst-ptc", "bin");
  m.write({ [target]: standIn("0.0.1") }, 0o755);
  fs.mkdirSync(m.bin, { recursive: true });
  m.link(target, m.executable);
  expect(await m.run([BUILT, "install"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/npm uninstall.*--force/),
  });
  await m.run([BUILT, "install", "--force"]);
  expect([await m.versionOf(), await m.versionOf(target)]).toEqual([version, "0.0.1"]);
});

test.each([
  [["somewhere"], /takes no words.*--prefix/],
  [["--prefix", ""], /--prefix is empty/],
  [["--prefix", "file"], /Cannot write to.*--prefix/],
  [["--prefix", "a:b", "--add-to-path"], /cannot be on the PATH/],
  [["--from", "nowhere"], /has no SHA256SUMS/],
  [["--from", "https://me:secret@localhost"], /^(?!.*secret).*no password/],
])("install %j exits 2 and writes nothing", async (args, message) => {
  const m = machine();
  m.write({ file: "" });
  const { code, stderr } = await m.run([BUILT, "install", ...args]);
  expect(stderr).toMatch(message);
  expect([code, fs.readdirSync(m.home), fs.readdirSync(m.root)]).toEqual([2, [], ["file"]]);
});

test.each(["http://releases.invalid", "http://127.0.0.1.invalid", "https://releases.invalid/?a", "https://"])(
  "%s is no place for releases",
  (url) => {
    expect(() => choosePlace({ "--from": url })).toThrow("--from is no place for releases");
  },
);

test.each([
  [undefined, {}, false, "/me/.local/bin/cst-ptc"],
  [undefined, { PREFIX: "/opt" }, false, "/me/.local/bin/cst-ptc"],
  [undefined, { PREFIX: "/data/data/com.termux/files/usr" }, false, "/data/data/com.termux/files/usr/bin/cst-ptc"],
  [undefined, { LOCALAPPDATA: "/local" }, true, "/local/Programs/cst-ptc/bin/cst-ptc.exe"],
  ["/usr/local", {}, false, "/usr/local/bin/cst-ptc"],
  ["~/bin/", {}, false, "/me/bin/cst-ptc"],
])("the prefix %p with %j (Windows: %p) means %s", (prefix, env, windows, path) => {
  expect(destination(prefix, "/me", env, windows)).toBe(path);
});

test.each([false, true])(
  "each swap keeps the one before, and clears abandoned drafts (as on Windows: %p)",
  async (windows) => {
    const m = machine();
    const installation = installationAt(m.executable, windows);
    const busy = `draft-${Date.now()}-b`;
    m.write({ [join(installation.store, "draft-1-a", "new")]: "", [join(installation.store, busy, "new")]: "" });
    for (const version of ["1.0.0", "2.0.0", "3.0.0", "3.0.0"]) {
      await replaceExecutable(installation, version, (path) => fs.writeFileSync(path, standIn(version)));
    }
    expect([await m.versionOf(), await m.versionOf(installation.backup)]).toEqual(["3.0.0", "2.0.0"]);
    expect(m.kept()).toEqual([busy, windows ? "previous.exe" : "previous"]);
  },
);

test("when the last of Windows' renames fails, the others are taken back", async () => {
  const m = machine();
  const installation = installationAt(m.executable, true);
  m.write({ [m.executable]: standIn("2.0.0"), [installation.backup]: standIn("1.0.0") }, 0o755);
  // As when a virus scanner takes the new file away once it has run.
  const vanishing = `${standIn("3.0.0")}rm "$0"\n`;
  await expect(replaceExecutable(installation, "3.0.0", (path) => fs.writeFileSync(path, vanishing))).rejects.toThrow();
  expect([await m.versionOf(), await m.versionOf(installation.backup)]).toEqual(["2.0.0", "1.0.0"]);
});
