import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { RIPGREP } from "#generated/ripgrep.ts";
import lock from "../../package-lock.json";
import { readPrograms } from "../../scripts/components.ts";
import { SEPARATOR } from "../../scripts/licences.ts";
import { thisPlatform } from "../../scripts/platform.mjs";
import { takeFrom } from "../../scripts/release/fetch.ts";
import { packagesOf, TARGETS, targetsNamed } from "../../scripts/release/targets.ts";
import { platformOf, verify } from "../../scripts/release/verify.ts";
import { ROOT } from "../support/package.ts";

function elf(machine: number, loader = "") {
  const file = Buffer.alloc(200);
  file.write("\x7fELF\x02", "latin1");
  file.writeUInt16LE(machine, 18);
  file.writeUInt32LE(64, 32);
  file.writeUInt16LE(56, 54);
  file.writeUInt16LE(1, 56);
  file.writeUInt32LE(loader ? 3 : 1, 64);
  file.writeUInt32LE(120, 72);
  file.writeUInt32LE(file.write(loader, 120), 96);
  return file;
}
const machO = (cpu: string) => Buffer.from(`cffaedfe${cpu}`, "hex");
const PE = Buffer.from(`${"MZ".padEnd(0x3c, "\0")}\x40\0\0\0PE\0\0\x64\x86`, "latin1");

test.each([
  ["linux x64 glibc", elf(62, "/lib64/ld-linux-x86-64.so.2")],
  ["linux arm64 musl", elf(183, "/lib/ld-musl-aarch64.so.1")],
  ["linux arm64 static", elf(183)],
  ["darwin arm64", machO("0c000001")],
  ["darwin x64", machO("07000001")],
  ["windows x64", PE],
  ["no known platform", Buffer.from("#!/bin/sh\n")],
  ["no known platform", elf(62).subarray(0, 40)],
])("a header reads as %s", (platform, file) => {
  expect(platformOf(file)).toBe(platform);
});

test("a damaged header is described, and never throws", () => {
  const start = fc.constantFrom(elf(62).subarray(0, 5), machO(""), Buffer.from("MZ"));
  const described = fc.property(start, fc.uint8Array({ maxLength: 200, size: "max" }), (magic, rest) => {
    expect(platformOf(Buffer.concat([magic, rest]))).toMatch(/^(linux|darwin|windows|no known) /);
  });
  fc.assert(described, { seed: 1 });
});

test("an executable passes only for its own target, holding a ripgrep that runs there", () => {
  const target = TARGETS["linux-arm64-musl"];
  const musl = elf(183, "/lib/ld-musl-aarch64.so.1");
  const holding = (ripgrep: Buffer) => () => verify(target, Buffer.concat([musl, ripgrep]), ripgrep);
  expect(holding(elf(183))).not.toThrow();
  expect(holding(elf(62))).toThrow("Its ripgrep is for linux x64 static");
  expect(holding(elf(183, "/lib/ld-linux-aarch64.so.1"))).toThrow("should be for linux arm64 static");
  expect(() => verify(target, musl, elf(183))).toThrow("does not hold");
  expect(() => verify(TARGETS["linux-arm64"], musl, elf(183))).toThrow("The executable is for linux arm64 musl");
});

test("the ordinary build passes as this platform's", () => {
  const executable = fs.readFileSync(join(ROOT, "dist", "cst-ptc"));
  expect(() => verify(TARGETS[thisPlatform()], executable, fs.readFileSync(RIPGREP))).not.toThrow();
});

test("targets are all by default, and an unknown one is refused with the list", () => {
  expect(targetsNamed([])).toHaveLength(7);
  expect(targetsNamed(["darwin-x64", "darwin-x64"])).toEqual(["darwin-x64"]);
  expect(() => targetsNamed(["linux-x64", "constructor"])).toThrow(/"constructor" is no target.*windows-x64/);
});

test("the lock file has a digest of every target's Bun and ripgrep", () => {
  for (const name of Object.values(TARGETS).flatMap((target) => Object.values(packagesOf(target)))) {
    expect(lock.packages[`node_modules/${name}`].integrity).toStartWith("sha512-");
  }
});

test("a fetched package is opened only if it has the locked digest", async () => {
  const pack = (text: string) => new Bun.Archive({ "package/bin/rg": text }, { compress: "gzip" }).bytes();
  const tarball = await pack("genuine");
  const wanted = { name: "rg", file: "bin/rg", integrity: `sha512-${Bun.SHA512.hash(tarball, "base64")}` };
  expect(await (await takeFrom(tarball, wanted)).text()).toBe("genuine");
  await expect(takeFrom(await pack("changed"), wanted)).rejects.toThrow("not the package that package-lock.json names");
  await expect(takeFrom(tarball, { ...wanted, file: "rg" })).rejects.toThrow("has no rg");
});

test("the notices cover the runtime, the page, the app, the guest, and packages inside other packages", () => {
  const notices = fs.readFileSync(join(ROOT, "dist", "THIRD-PARTY-NOTICES.txt"), "utf8");
  const names = notices.split(SEPARATOR).map((entry) => entry.split("\n")[0]);
  const some = [`Bun ${Bun.version}`, "ripgrep", "zod", "preact", "core-js-pure", "typescript", "ajv"];
  expect(names).toEqual(expect.arrayContaining(some));
  expect(notices).toMatch(/JavaScriptCore.*Fabrice Bellard/s);
  expect(notices).toContain("PCRE2: copyright University of Cambridge");
  const textOf = (id) => notices.split(SEPARATOR).find((entry) => entry.startsWith(`Licence ${id}:`));
  expect(textOf("LGPL-2.0-or-later")).toContain("END OF TERMS AND CONDITIONS");
  const named = [...notices.matchAll(/^Under ([\w.-]+(?: AND [\w.-]+)*):$/gm)].flatMap(([, ids]) => ids.split(" AND "));
  expect([named.includes("MPL-2.0"), named.filter((id) => !textOf(id))]).toEqual([true, []]);
  expect(notices).toMatch(/pi-tui\n\n.*(\n.*)?MIT/);
});

test("the lists in scripts/components are of the locked versions, and Bun's has all that its licence page names", () => {
  const programs = readPrograms();
  for (const program of programs)
    expect(program).toMatchObject({ version: lock.packages[`node_modules/${program.package}`].version });
  const listed = Object.values(programs.find(({ name }) => name === "Bun").components).flatMap((holders) =>
    Object.values(holders).flat(),
  );
  const page = fs.readFileSync(join(ROOT, "node_modules/bun-types/docs/project/license.mdx"), "utf8");
  const named = [...page.matchAll(/\[`([\w-]+)`\]/g)].map(([, name]) => name);
  expect(named.length).toBeGreaterThan(40);
  expect(named.filter((name) => !listed.includes(name))).toEqual([]);
});
