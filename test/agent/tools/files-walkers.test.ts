import { expect, test } from "bun:test";
import { failure, fileTools } from "#test/system/files/file-tools.ts";

const holding = (...paths) => Object.fromEntries(paths.map((path) => [path, "hit\n"]));
const paths = (rows) => rows.map((row) => row.path);

async function expectAllSee({ tools }, path, expected) {
  const listed = await tools.list_dir({ path, depth: 9 });
  expect(paths(listed.filter((row) => row.path.endsWith(".ts")))).toEqual(expected);
  expect(await tools.glob({ pattern: "**/*.ts", path })).toEqual(expected);
  expect(paths(await tools.grep({ pattern: "hit", path, glob: "*.ts" }))).toEqual(expected);
}

test.each(["in", "outside"])("walkers agree on what is ignored, %s a repository", async (where) => {
  const t = fileTools({
    ...holding(".dot/a.ts", "z.ts", "dist/d.ts", "node_modules/m/i.ts", ".agent/s.ts", "x.gen.ts"),
    ...holding("p/q/a.ts", "p/q/b.gen.ts", "p/q/keep.gen.ts", "p/q/dist/e.ts", "p/q/local.ts"),
    "../.gitignore": "*\n",
    ".gitignore": "\ufeffdist/\r\n*.gen.ts\r\n",
    "p/.gitignore": "/q/local.ts\n",
    "p/q/.gitignore": "!keep.gen.ts\n",
  });
  if (where === "in") t.write(holding(".git/h.ts"));
  await expectAllSee(t, ".", [".dot/a.ts", "p/q/a.ts", "p/q/keep.gen.ts", "z.ts"]);
  await expectAllSee(t, "p/q", ["p/q/a.ts", "p/q/keep.gen.ts"]);
  await expectAllSee(t, "dist", ["dist/d.ts"]);
  await expectAllSee(t, "node_modules/m", ["node_modules/m/i.ts"]);
});

test("list_dir shows empty folders and links, and no walker follows a link", async () => {
  const t = fileTools(holding("src/a.ts", "../outside/s.ts"));
  t.sh("mkdir empty; ln -s ../outside door; mkfifo pipe");
  expect(await t.tools.list_dir()).toEqual([
    { path: "door", type: "link" },
    { path: "empty", type: "dir" },
    { path: "src", type: "dir" },
  ]);
  await expectAllSee(t, "", ["src/a.ts"]);
});

test("what may not be read is left out before the limit, and counted", async () => {
  const t = fileTools(holding("a-private/x.ts", "b.ts", "c.ts"), { mayRead: (path) => !path.endsWith("a-private") });
  await expectAllSee(t, ".", ["b.ts", "c.ts"]);
  expect(t.notices).toEqual(Array(3).fill(expect.stringContaining("1 path was left out")));
  expect(paths(await t.tools.grep({ pattern: "hit", limit: 1 }))).toEqual(["b.ts"]);
  expect(t.notices.at(-1)).toContain("limit of 1");
});

test("grep counts the withheld files that it would have searched, at any depth", async () => {
  const files = holding("a/b/x.key", "a/b/y.ts", "a/shut/c/1.ts", "a/shut/2.md", "a/shut/3.log", "out/z.key");
  const isSignificant = (name) => /^shut$|\.key$/.test(name);
  const mayRead = (path) => !/\/shut(\/|$)|\.key$/.test(path);
  const t = fileTools({ ...files, ".gitignore": "out/\n*.log\n" }, { mayRead, isSignificant });
  for (const query of [{}, { glob: "*.ts" }, { path: "a/shut" }]) await t.tools.grep({ pattern: "absent", ...query });
  expect(
    t.notices.filter((notice) => notice.includes("left out")).map((notice) => Number.parseInt(notice, 10)),
  ).toEqual([3, 1, 2]);
});

test("globs take the usual forms, and cannot leave their folder", async () => {
  const { tools } = fileTools(holding("a.ts", "b.js", "src/c.ts", "src/[id]/d.ts", "lib/e.ts"));
  expect(await tools.glob({ pattern: "*.{ts,js}" })).toEqual(["a.ts", "b.js"]);
  expect(await tools.glob({ pattern: "./src/*.ts" })).toEqual(["src/c.ts"]);
  expect(await tools.glob({ pattern: "src/[id]/*" })).toEqual(["src/[id]/d.ts"]);
  expect(await tools.glob({ pattern: "{src,lib}/[!c].ts" })).toEqual(["lib/e.ts"]);
  expect(paths(await tools.grep({ pattern: "hit", glob: "!*.ts" }))).toEqual(["b.js"]);
  expect(paths(await tools.grep({ pattern: "hit", path: "src", glob: "src/*.ts" }))).toEqual(["src/c.ts"]);
  expect(paths(await tools.grep({ pattern: "hit", glob: "*.{js,jsx}" }))).toEqual(["b.js"]);
  for (const pattern of ["../*", "/src/*", "{..,a}/*"])
    expect(await failure(tools.glob({ pattern }))).toContain("`path`");
});

test("grep gives each match its own context, without line ends", async () => {
  const { tools } = fileTools({ f: "1\r\nhit\r\nHIT\r\n4\r\n", bin: "hit\0" });
  expect(await tools.grep({ pattern: "hit$", ignore_case: true, context: 1 })).toEqual([
    { path: "f", line: 2, text: "hit", before: ["1"], after: ["HIT"] },
    { path: "f", line: 3, text: "HIT", before: ["hit"], after: ["4"] },
  ]);
});

test("grep takes patterns and paths as text, never as flags", async () => {
  const { tools } = fileTools({ "-v": "--files (a\n=b\n", old: Buffer.from("caf\xe9\n", "latin1") });
  expect(paths(await tools.grep({ pattern: "--files", path: "-v" }))).toEqual(["-v"]);
  expect(await tools.grep({ pattern: "(a", literal: true })).toHaveLength(1);
  expect(await tools.grep({ pattern: "(?<==)b" })).toHaveLength(1);
  expect(await tools.grep({ pattern: "caf[^\n]*" })).toEqual([{ path: "old", line: 1, text: "café" }]);
  expect(await failure(tools.grep({ pattern: "(a" }))).toMatch(/not a valid regex: unclosed group.*literal/);
  expect(await failure(tools.grep({ pattern: "a\\nb" }))).toContain("line by line");
  expect(await failure(tools.grep({ pattern: "a", path: "absent" }))).toContain("does not exist");
});

test("walkers stop when cancelled", async () => {
  const { tools } = fileTools(holding("a"), { signal: AbortSignal.abort(new Error("cancelled")) });
  expect(await failure(tools.grep({ pattern: "hit" }))).toBe("cancelled");
  expect(await failure(tools.glob({ pattern: "*" }))).toBe("cancelled");
});

test("the count of what was left out tells nothing of its content", async () => {
  const t = fileTools({ secret: "TOKEN=abc" }, { mayRead: (path) => !path.endsWith("secret") });
  for (const pattern of ["TOKEN=a", "TOKEN=z"]) expect(await t.tools.grep({ pattern })).toEqual([]);
  expect(t.notices).toEqual(Array(2).fill(expect.stringContaining("1 path was left out")));
});
