// The parts of the browser's engine that need no browser.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { memoryBlobs } from "#platform/browser/blob-store.ts";
import { fileSystemOf } from "#platform/browser/file-system.ts";
import { reverseLatest, volumeJournal } from "#platform/browser/journal.ts";
import { linearSearcher } from "#platform/browser/searcher.ts";
import { userFiles } from "#platform/browser/user-files.ts";
import { Volume } from "#platform/browser/volume.ts";
import { globMatcher } from "#system/files/glob-pattern.ts";
import { search } from "#system/files/search.ts";
import { Workspace } from "#system/files/workspace.ts";

const bytes = (text) => new TextEncoder().encode(text);
const statesOf = ({ tree }) => Object.fromEntries(tree.states);
const filesOf = ({ tree }) => Object.fromEntries([...tree.states].filter(([, { kind }]) => kind === "file"));

async function open(blobs = memoryBlobs(), texts = {}) {
  const volume = await Volume.open(blobs);
  const files = fileSystemOf(volume);
  const journal = volumeJournal(volume, "s", async () => {});
  const workspace = new Workspace({
    root: "/workspace",
    home: "/home",
    journal,
    files,
    searcher: linearSearcher(files),
  });
  const user = userFiles(volume);
  for (const [path, text] of Object.entries(texts))
    await user.write(path, typeof text === "string" ? bytes(text) : text);
  const context = { workspace, signal: new AbortController().signal, mayRead: () => true, didRead() {}, notice() {} };
  const grep = (query) => search({ path: ".", ...query }, context);
  const reverse = (undone, force = false) => reverseLatest(volume, { session: "s", undone, force });
  return { blobs, volume, journal, workspace, user, grep, reverse };
}

const path = fc.array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const write = fc.record({ kind: fc.constant("write"), path, bytes: fc.constantFrom("1", "2", "3").map(bytes) });
const change = fc.oneof(write, fc.record({ kind: fc.constant("delete"), path }));
const ignore = () => {};

test("a forced undo and its redo lose no file, whatever the user did meanwhile, and a reload finds the same", async () => {
  const story = fc.asyncProperty(fc.array(write), fc.array(change), fc.array(change), async (first, agents, users) => {
    const { blobs, volume, workspace, user, reverse } = await open();
    for (const { path, bytes } of first) await user.write(path, bytes).catch(ignore);
    const before = filesOf(volume);
    for (const one of agents) await workspace.apply([one]).catch(ignore);
    for (const { path, bytes } of users) await (bytes ? user.write(path, bytes) : user.remove(path)).catch(ignore);
    const after = filesOf(volume);

    const { status } = await reverse(false, users.length > 0);
    if (users.length === 0) expect(filesOf(volume)).toEqual(before);
    for (const at of volume.tree.states.keys()) expect(volume.tree.state(at.replace(/\/\w$/, "")).kind).toBe("folder");
    if (status === "done") await reverse(true);
    expect(filesOf(volume)).toEqual(after);
    const again = await open(blobs);
    expect(statesOf(again.volume)).toEqual(statesOf(volume));
    for (const { path } of await again.user.list()) expect(await again.user.read(path)).toHaveLength(1);
  });
  await fc.assert(story, { seed: 1, numRuns: 500 });
});

test("undoing a turn that the user has already taken back by hand leaves the turn before it alone", async () => {
  const { journal, workspace, user, reverse } = await open();
  for (const path of ["first", "second"]) {
    journal.beginTurn(path);
    await workspace.apply([{ kind: "write", path, bytes: bytes("x") }]);
  }
  await user.remove("second");
  expect(await reverse(false)).toMatchObject({ turn: { label: "second" }, removed: [] });
  expect(await reverse(false)).toMatchObject({ turn: { label: "first" }, removed: ["/workspace/first"] });
});

test("a change that cannot be stored leaves nothing behind, at whichever write it fails", async () => {
  for (const room of [0, 1, 2]) {
    const { blobs, volume, workspace } = await open(memoryBlobs(), { "a.txt": "a" });
    const before = statesOf(volume);
    const { write } = blobs;
    let left = room;
    blobs.write = (...args) => (left-- > 0 ? write(...args) : Promise.reject(new Error("Full.")));
    const changes = ["a.txt", "new/b.txt"].map((path) => ({ kind: "write", path, bytes: bytes(path) }));
    await expect(workspace.apply(changes)).rejects.toThrow("Full.");
    expect(statesOf(volume)).toEqual(before);
    expect(await blobs.list("contents")).toHaveLength(1);
    expect(statesOf(await Volume.open(blobs))).toEqual(before);
  }
});

test("a long history is shortened on opening, and the last turns can still be undone", async () => {
  const { blobs, journal, workspace } = await open();
  for (let turn = 1; turn <= 250; turn++) {
    journal.beginTurn(`turn ${turn}`);
    await workspace.apply([{ kind: "write", path: "a.txt", bytes: bytes(String(turn)) }]);
  }
  await open(blobs);
  expect(await blobs.list("tree")).toHaveLength(1);
  expect(await blobs.list("contents")).toHaveLength(101);
  const { user, reverse } = await open(blobs);
  expect(await reverse(false)).toMatchObject({ turn: { label: "turn 250" } });
  expect(await user.read("a.txt")).toEqual(bytes("249"));
});

test("a workspace from a newer version, or a damaged one, is left as it is", async () => {
  for (const [line, message] of [
    ['{"version":2}', "newer cst-ptc"],
    ["{torn", "damaged"],
  ]) {
    const { blobs } = await open(memoryBlobs(), { "a.txt": "a" });
    await blobs.write("tree/0.jsonl", `${line}\n`);
    await expect(Volume.open(blobs)).rejects.toThrow(message);
    expect(await blobs.list("contents")).toHaveLength(1);
  }
});

test("the user's paths stay inside the workspace, and removed files give their room back", async () => {
  const { blobs, user } = await open(memoryBlobs(), { "dir/a.txt": "a" });
  for (const path of ["", "/a", "../a", "a/../../b", "a//b", "a\0"])
    await expect(user.write(path, bytes(""))).rejects.toThrow("not a path inside");
  await expect(user.write("dir", bytes(""))).rejects.toThrow("is a folder");
  await expect(user.write("dir/a.txt/b", bytes(""))).rejects.toThrow("part of the path is a file");
  await expect(user.read("b.txt")).rejects.toThrow("does not exist");
  await user.remove("dir");
  expect([await user.list(), await blobs.list("contents")]).toEqual([[], []]);
});

test("grep reads files as people save them, and skips binary and ignored ones", async () => {
  const { grep } = await open(memoryBlobs(), {
    ".gitignore": "*.log",
    "bom.txt": "\uFEFFCafé\r\n",
    "latin.txt": new Uint8Array([67, 97, 102, 233, 10]),
    "sub/a.log": "café",
    "sub/b.txt": "café\ncafé",
    "image.bin": "café\n\0",
    "node_modules/a.txt": "café",
  });
  const found = async (query) => (await grep(query)).map(({ path, line }) => `${path}:${line}`);
  const all = ["bom.txt:1", "latin.txt:1", "sub/b.txt:1", "sub/b.txt:2"];
  expect(await found({ pattern: "^café$", ignoreCase: true })).toEqual(all);
  expect(await found({ pattern: "café", path: "sub", limit: 1 })).toEqual(["sub/b.txt:1"]);
  expect(await found({ pattern: "*.", literal: true })).toEqual([".gitignore:1"]);
  await expect(grep({ pattern: "a(?=b)" })).rejects.toThrow("no look-around");
});

test("patterns that would hold up a backtracking engine for years are answered", async () => {
  const name = "a".repeat(200);
  const { grep } = await open(memoryBlobs(), { [name]: name });
  expect(await grep({ pattern: "(a+)+b" })).toEqual([]);
  expect(await grep({ pattern: "a", glob: `${"*a".repeat(30)}b` })).toEqual([]);
});

test("globs mean what they mean in the executable", async () => {
  const linear = (await open()).workspace.searcher.globMatcher;
  const pieces = [
    "a",
    "b",
    ".x",
    "*",
    "?",
    "[ab]",
    "[!a]",
    "{a,b}",
    "{a,*.x}",
    "@(a|b)",
    "+(a)",
    "é",
    "文😀",
    "-",
    " ",
    "{1..3}",
  ];
  const segment = fc.oneof(fc.constant(["**"]), fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }));
  const glob = fc
    .tuple(fc.constantFrom("", "", "!", "./"), fc.array(segment, { minLength: 1, maxLength: 3 }))
    .map(([start, segments]) => start + segments.map((parts) => parts.join("")).join("/"));
  const name = fc.constantFrom("a", "b", "ab", ".x", "a.x", "é", "2");
  const paths = fc.array(fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/")));
  const same = fc.property(glob, paths, (glob, paths) => {
    expect(paths.filter(linear(glob))).toEqual(paths.filter(globMatcher(glob)));
  });
  fc.assert(same, { seed: 1, numRuns: 2000 });
  expect(() => linear("!(a).ts")).toThrow("no !(…)");
});
