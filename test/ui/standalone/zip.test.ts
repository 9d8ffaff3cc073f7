import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import fc from "fast-check";
import { zipSync } from "fflate";
import { memoryBlobs } from "#platform/browser/blob-store.ts";
import { userFiles } from "#platform/browser/user-files.ts";
import { Volume } from "#platform/browser/volume.ts";
import { lacks } from "#test/support/programs.ts";
import { scratch } from "#test/support/scratch.ts";
import { importInto } from "#ui/web/standalone/transfer/import.ts";
import { MOST_FILES, planImport, workspacePath } from "#ui/web/standalone/transfer/plan.ts";
import { decodeNames, readZip } from "#ui/web/standalone/transfer/read-zip.ts";
import { fileNameOf, writeZip } from "#ui/web/standalone/transfer/write-zip.ts";

const SEEDED = { seed: 7, numRuns: 200 };
const zipOf = (files, options?) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])), options),
  );
const directoryAt = (zip) => zip.indexOf("PK\x01\x02");

async function workspace(files = {}, blobs = memoryBlobs()) {
  const access = userFiles(await Volume.open(blobs));
  for (const [path, text] of Object.entries(files)) await access.write(path, Buffer.from(text));
  const texts = async () => {
    const read = async ({ path }) => [path, Buffer.from(await access.read(path)).toString()];
    return Object.fromEntries(await Promise.all((await access.list()).map(read)));
  };
  const take = (zip, choice?, keep?) =>
    importInto(
      access,
      { name: "a.zip", cure: "Pack it again.", list: () => readZip(new Blob([zip])) },
      { keepFolder: async () => keep, choose: async () => choice, progress() {} },
    );
  return { access, take, texts };
}

test("a ZIP from macOS loses its top folder and Finder's litter, and its names are composed", async () => {
  const { take, texts } = await workspace();
  const zip = zipOf({
    "site/": "",
    "site/cafe\u0301.txt": "x",
    "site/.DS_Store": "",
    "site/.git/HEAD": "",
    "site/node_modules/a/index.js": "",
    "__MACOSX/site/._a": "",
  });
  expect(await take(zip)).toBe("Imported 1 file from the folder site in a.zip. Left out: .git, node_modules.");
  expect(await texts()).toEqual({ "café.txt": "x" });
});

test("a ZIP from Windows has its backslashes read as folders", async () => {
  const { take, texts } = await workspace();
  await take(zipOf({ "src\\": "", "src\\a.ts": "a\r\n", "README.md": "", "Thumbs.db": "" }));
  expect(await texts()).toEqual({ "src/a.ts": "a\r\n", "README.md": "" });
});

test.each([
  ["cfeec4bf2fcbb5c3f72e747874", "项目/说明.txt"],
  ["8365835883678c8b89ca2e747874", "テスト結果.txt"],
  ["8ee2e7a5e22e747874", "Отчет.txt"],
  ["4772" + "94e1652e747874", "Größe.txt"],
  ["72827375" + "6d822e747874", "résumé.txt"],
])("a name in a Windows code page is read: %s", (hex, name) => {
  expect(decodeNames([Buffer.from("plain"), Buffer.from(hex, "hex")])).toEqual(["plain", name]);
});

test.skipIf(lacks("zip"))("Info-ZIP's archives: ZIP64 is read, links are left out, a password is named", async () => {
  const place = scratch({ "a.txt": "a".repeat(5000), "b/c.txt": "c" });
  place.link("a.txt", "link");
  const packed = (name, ...flags) => {
    Bun.spawnSync(["zip", "-qry", ...flags, `../${name}`, "."], { cwd: place.root });
    return place.bytes(`../${name}`);
  };
  const { take, texts } = await workspace();
  expect(await take(packed("wide.zip", "-fz"))).toContain("Left out: symbolic links.");
  expect(await texts()).toEqual({ "a.txt": "a".repeat(5000), "b/c.txt": "c" });
  await expect(take(packed("locked.zip", "-P", "word"))).rejects.toThrow("password");
});

test.each(["../up.txt", "a/../../up.txt", "/top.txt", "C:\\top.txt", "..\\up.txt", "\\\\share\\a"])(
  "a ZIP that holds %s is refused whole",
  async (path) => {
    const { take, texts } = await workspace();
    await expect(take(zipOf({ "fine.txt": "x", [path]: "x" }))).rejects.toThrow(
      "outside the workspace. Pack it again.",
    );
    expect(await texts()).toEqual({});
  },
);

test("sizes past the limits are refused with nothing unpacked", () => {
  const offer = (count, size) =>
    Array.from({ length: count }, (_, at) => ({ path: `f${at}`, size, read: () => expect.unreachable() }));
  expect(planImport(offer(MOST_FILES, 1)).files).toHaveLength(MOST_FILES);
  expect(() => planImport(offer(MOST_FILES + 1, 1))).toThrow("the limit is 10000");
  expect(() => planImport(offer(1, 65 * 2 ** 20))).toThrow("64 MB");
  expect(() => planImport(offer(5, 60 * 2 ** 20))).toThrow("256 MB");
  expect(() => planImport([])).toThrow("no files");
});

test("an entry that is larger than it says is refused", async () => {
  const zip = zipOf({ "zeros.bin": Buffer.alloc(4_000_000) });
  zip.writeUInt32LE(10_000, directoryAt(zip) + 24);
  await expect((await workspace()).take(zip)).rejects.toThrow("zeros.bin is damaged");
});

test("what is not a whole ZIP is named as such", async () => {
  for (const bytes of ["", "plain text", zipOf({ a: "a" }).subarray(0, 60)]) {
    await expect((await workspace()).take(bytes)).rejects.toThrow("not a ZIP file");
  }
});

test("files that are here already are replaced only when the user says so", async () => {
  const zip = zipOf({ a: "new", b: "new" });
  const { take, texts } = await workspace({ a: "old" });
  expect([await take(zip, undefined), await texts()]).toEqual([undefined, { a: "old" }]);
  expect(await take(zip, "keep")).toContain("Kept 1 file");
  expect(await texts()).toEqual({ a: "old", b: "new" });
  await take(zip, "replace");
  expect((await texts()).a).toBe("new");
  await expect(take(zipOf({ "a/b": "", c: "" }))).rejects.toThrow("both a file and a folder");
  await expect(take(zipOf({ "./c": "", c: "" }))).rejects.toThrow("holds c twice");
});

test("an import that fills the browser's storage leaves the workspace as it was", async () => {
  const blobs = memoryBlobs();
  const write = (path, content) =>
    content.length === 999 ? Promise.reject(new Error("Full.")) : blobs.write(path, content);
  const { take, texts } = await workspace({ f0: "old" }, { ...blobs, write });
  const many = Object.fromEntries(Array.from({ length: 70 }, (_, at) => [`f${at}`, `new ${at}`]));
  await expect(take(zipOf({ ...many, last: "x".repeat(999) }), "replace")).rejects.toThrow(
    /Nothing was imported.*Full/,
  );
  expect(await texts()).toEqual({ f0: "old" });
});

test("a download imports as the same files, even when they share a folder", async () => {
  const files = { "src/__proto__": "p", "src/说明.md": "文".repeat(90_000), "src/empty": "" };
  const zip = await writeZip((await workspace(files)).access, fileNameOf("../My: work?"));
  const { take, texts } = await workspace();
  expect(await take(zip)).toContain("the folder My- work in");
  expect(await texts()).toEqual(files);
});

test("a ZIP of one of the project's folders stays that folder, and an unknown one is asked about", async () => {
  const { take, texts } = await workspace({ "src/a.ts": "old", "index.ts": "top" });
  await take(zipOf({ "src/index.ts": "new" }));
  expect(await take(zipOf({ "docs/a.md": "a" }))).toBeUndefined();
  await take(zipOf({ "docs/a.md": "a" }), undefined, true);
  await take(zipOf({ "more/b.md": "b" }), undefined, false);
  expect(await texts()).toEqual({
    "src/a.ts": "old",
    "src/index.ts": "new",
    "index.ts": "top",
    "docs/a.md": "a",
    "b.md": "b",
  });
});

test.skipIf(lacks("unzip"))("unzip gives a download's Chinese names and executable bits back", async () => {
  const { access, take } = await workspace();
  const script = [Buffer.from("#!/bin/sh"), { os: 3, attrs: 0o100755 << 16 }];
  await take(zipSync({ "run.sh": script, "说明.md": Buffer.from("文") }));
  const place = scratch({ "all.zip": await (await writeZip(access, "top")).bytes() });
  Bun.spawnSync(["unzip", "all.zip"], { cwd: place.root, env: place.env });
  const modes = ["run.sh", "说明.md"].map((name) => statSync(place.path(`top/${name}`)).mode & 0o777);
  expect(modes).toEqual([0o755, 0o644]);
});

test("a ZIP with any byte changed is refused in words, or gives the right contents", async () => {
  const contents = ["hello ".repeat(50), "b"];
  const sound = zipOf({ "a.txt": contents[0], "d/b.txt": contents[1] });
  const change = fc.asyncProperty(fc.nat(sound.length - 1), fc.nat(255), async (at, byte) => {
    const { take, texts } = await workspace();
    await take(sound.with(at, byte)).catch((error) => expect(error.message).toMatch(/a\.zip\. (It|The path|\S+ is)/));
    for (const text of Object.values(await texts())) expect(contents).toContain(text);
  });
  await fc.assert(change, { ...SEEDED, numRuns: 600 });
});

test("no accepted path leaves the workspace", () => {
  const paths = fc.array(fc.constantFrom("a", "..", ".", "/", "\\", "C:", " ", "\0")).map((parts) => parts.join(""));
  const staysInside = fc.property(paths, (given) => {
    let path;
    try {
      path = workspacePath(given);
    } catch {
      return;
    }
    expect(path.split("/").filter((name) => /^\.{0,2}$|[\\\0]/.test(name))).toEqual([]);
  });
  fc.assert(staysInside, SEEDED);
});
