import { expect, test } from "bun:test";
import { fileTools } from "./file-tools.ts";

const paths = (found) => found.map(({ path }) => path);

test.each([
  [{ ".gitignore": "out/*\n" }, "out"],
  [{ ".gitignore": "out/**\n!out/keep\n" }, "out"],
  [{ ".gitignore": "out\n" }, "out"],
  [{ "out/.gitignore": "*\n" }, "out"],
  [{}, "node_modules"],
])("a folder that %j hides is searched when it is named", async (rules, folder) => {
  const file = `${folder}/deep/a.py`;
  const t = fileTools({ ...rules, [file]: "heron\n", "b.py": "" });
  expect(await t.tools.grep({ pattern: "heron" })).toEqual([]);
  expect(paths(await t.tools.grep({ pattern: "heron", path: folder }))).toEqual([file]);
  expect(paths(await t.tools.grep({ pattern: "heron", path: `${folder}/deep` }))).toEqual([file]);
  expect(paths(await t.tools.grep({ pattern: "heron", glob: `${folder}/**` }))).toEqual([file]);
  expect(await t.tools.glob({ pattern: `${folder}/**/*.py` })).toEqual([file]);
  expect(paths(await t.tools.list_dir({ path: folder }))).toContain(`${folder}/deep`);
});

test("naming a folder that is not ignored keeps the rules, and naming one that is keeps the guards", async () => {
  const files = { ".gitignore": "*.log\nout\n", "src/a.log": "x", "src/b": "x", "out/secret": "x", "out/c": "x" };
  const t = fileTools(files, { mayRead: (path) => !path.endsWith("secret") });
  expect(await t.tools.glob({ pattern: "src/*" })).toEqual(["src/b"]);
  expect(await t.tools.glob({ pattern: "out/*" })).toEqual(["out/c"]);
  expect(paths(await t.tools.grep({ pattern: "x", glob: "out/*" }))).toEqual(["out/c"]);
});

test("a glob that fits only ignored files says so", async () => {
  const t = fileTools({ ".gitignore": "*.log\n", "a.log": "heron" });
  expect([await t.tools.glob({ pattern: "*.log" }), await t.tools.grep({ pattern: "h", glob: "*.log" })]).toEqual([
    [],
    [],
  ]);
  expect(t.notices).toEqual(Array(2).fill(expect.stringContaining("a.log")));
});

test("a search that finds nothing names the ignored folders, if there are any", async () => {
  const t = fileTools({ ".gitignore": "out\n", "out/a": "heron", "src/b": "egret", ".git/HEAD": "" });
  await t.tools.grep({ pattern: "egret" });
  await t.tools.grep({ pattern: "heron", path: "src" });
  expect(t.notices).toEqual([]);
  await t.tools.grep({ pattern: "heron" });
  expect(t.notices).toEqual([expect.stringContaining("such as out/. ")]);
});

test("a tracked file is found although a rule ignores it, with no link followed and no configured program run", async () => {
  const t = fileTools({ ".gitignore": "gen/\n", "gen/a": "heron", "gen/b": "heron", "../outside/c": "heron" });
  t.link("../../outside/c", "gen/link");
  t.sh("git init -q && git add -f gen/a gen/link && git config core.fsmonitor 'touch ran'");
  expect(paths(await t.tools.grep({ pattern: "heron" }))).toEqual(["gen/a"]);
  expect(await t.tools.glob({ pattern: "**/[ab]" })).toEqual(["gen/a"]);
  expect(t.exists("ran")).toBe(false);
  t.sh("git -c core.fsmonitor=false add -f gen/b");
  expect(paths(await t.tools.grep({ pattern: "heron" }))).toEqual(["gen/a", "gen/b"]);
});

test.each([{ pattern: "稍后.理" }, { pattern: "(?<=请)稍后" }, { pattern: "处理 (1+)", literal: true }])(
  "%j is found in UTF-8 and in GBK, once each",
  async (query) => {
    const text = "这个文件的内容还没有完成，我们请稍后处理 (1+)\n这是中文的第二行，没有什么问题\n";
    const t = fileTools({ gbk: (await import("iconv-lite")).encode(text, "GBK"), utf8: text, other: "别的😀é\n" });
    expect(paths(await t.tools.grep(query))).toEqual(["gbk", "utf8"]);
  },
);
