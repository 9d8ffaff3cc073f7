import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import iconv from "iconv-lite";
import { findCode, outline, rewriteCode } from "#agent/tools/code.ts";
import { replaceMatches } from "#system/code/replacement.ts";
import { OPEN, product } from "#test/support/product.ts";
import { fileTools } from "#test/system/files/file-tools.ts";

function code(files, mayRead = (_path) => true) {
  const place = fileTools(files);
  const notices = [];
  const context = {
    workspace: place.workspace,
    syntax: () => import("#system/code/syntax.ts"),
    signal: new AbortController().signal,
    mayRead,
    didRead() {},
    notice: (text) => notices.push(text),
  };
  const call = (tool) => (args) => tool.run(tool.input.parse(args), context);
  return { ...place, notices, find: call(findCode), rewrite: call(rewriteCode), outline: call(outline) };
}

describe("find_code", () => {
  test("finds a call in each language, also where the grammar would read it as something else", async () => {
    const t = code({
      "a.c": "int f() { return lib.log(1) + lib.log(2, 3); }\n",
      "a.cpp": "void f() { lib.log(4); }\n",
      "a.go": "package a\nfunc f() { lib.log(5) }\n",
      "A.java": "class A { void f() { lib.log(6); } }\n",
      "a.tsx": '// lib.log(no)\nconst a = <b>{lib.log(7)}</b>, s = "lib.log(no)";\n',
      "b.py": "lib.log(8)\n",
    });
    const found = await t.find({ pattern: "lib.log($X)" });
    expect(found.map(({ captures }) => captures.X).sort()).toEqual(["1", "4", "5", "6", "7", "8"]);
    expect(await t.find({ pattern: "lib.log($X)", language: "TS" })).toEqual([
      { path: "a.tsx", line: 2, text: "lib.log(7)", captures: { X: "7" } },
    ]);
    expect(await t.find({ pattern: "lib.log($$$ALL)", path: "a.c" })).toMatchObject([
      { captures: { ALL: "1" } },
      { captures: { ALL: "2, 3" } },
    ]);
  });

  test("leaves out what is ignored or may not be read, and reads no sgconfig.yml", async () => {
    const files = Object.fromEntries(
      [".a/a.js", "out/b.js", "node_modules/c.js", "shut/d.js"].map((name) => [name, "f(1)"]),
    );
    const t = code(
      { ...files, ".gitignore": "out\n", "sgconfig.yml": "customLanguages: [" },
      (path) => !path.includes("shut"),
    );
    expect((await t.find({ pattern: "f($X)" })).map(({ path }) => path)).toEqual([".a/a.js"]);
    expect(t.notices).toEqual([expect.stringContaining("1 path was left out")]);
  });

  test.each([
    ["log($X", "syntax error"],
    ["absent($X", "syntax error"],
    ["if (log) {", 'lacks a "}"'],
    ["log(1); log(2)", "not one expression"],
  ])("says that %s does not parse", async (pattern, why) => {
    const t = code({ "a.ts": "log(1);\n", "a.md": "log\n" });
    await expect(t.find({ pattern })).rejects.toThrow(new RegExp(`does not parse as typescript: .*${why}`));
  });

  test("a sound pattern may find nothing, and an unknown language is named", async () => {
    const t = code({ "a.ts": "log(1);\n", "a.py": "log(1)\n", "a.txt": "log(1)" });
    expect(await t.find({ pattern: "def log($$$): $$$" })).toEqual([]);
    await expect(t.find({ pattern: "a", language: "cobol" })).rejects.toThrow("Choose from typescript");
    await expect(t.find({ pattern: "a", path: "a.txt" })).rejects.toThrow("Give language");
    expect(await t.find({ pattern: "log($X)", path: "a.txt", language: "python" })).toHaveLength(1);
  });
});

describe("rewrite_code", () => {
  test.each([
    ["nested matches", "f(f(1), f(f(2)));", "f($$$A)", "g($$$A)", "g(g(1), g(g(2)));"],
    ["an empty list", "f(); f(1, 2,);", "f($$$A)", "g($$$A, 0)", "g(0); g(1, 2, 0);"],
    ["a semicolon", "var a = 1;", "var $A = $B", "let $A = $B", "let a = 1;"],
    [
      "indentation",
      "{\n  f(() => {\n    a;\n  });\n}",
      "f($A)",
      "g(\n  $A,\n)",
      "{\n  g(\n    () => {\n      a;\n    },\n  );\n}",
    ],
    ["a dollar", "f('$&');", "f($A)", "$(`${$A}`)", "$(`${'$&'}`);"],
  ])("handles %s", async (_, before, pattern, replacement, after) => {
    const t = code({ "a.js": before });
    expect(await t.rewrite({ pattern, replacement })).toEqual({ paths: ["a.js"] });
    expect(t.read("a.js")).toBe(after);
  });

  test("keeps line ends, BOMs and encodings", async () => {
    const text = (call) => `// 这是一个很长的中文注释，用来说明编码\r\nconst 名 = ${call};\r\n`;
    const stored = (call) => ({
      "bom.js": Buffer.from(`\ufeff${text(call)}`),
      "gbk.js": iconv.encode(text(call), "GBK"),
      "wide.js": iconv.encode(`\ufeff${text(call)}`, "UTF-16LE"),
    });
    const t = code(stored('f("中文")'));
    await t.rewrite({ pattern: "f($X)", replacement: "g(\n$X)" });
    for (const [name, bytes] of Object.entries(stored('g(\r\n"中文")'))) expect(t.bytes(name)).toEqual(bytes);
  });

  test("refuses a name that the pattern lacks, and says when nothing matched", async () => {
    const t = code({ "a.js": "f(1)" });
    await expect(t.rewrite({ pattern: "f($X)", replacement: "g($Y)" })).rejects.toThrow("has $Y");
    expect(await t.rewrite({ pattern: "h($X)", replacement: "g($X)" })).toEqual({ paths: [] });
    expect([t.read("a.js"), t.notices]).toEqual(["f(1)", [expect.stringContaining("found no match")]]);
  });

  test("replacing any nested spans by themselves changes nothing", () => {
    const offsets = fc.array(fc.tuple(fc.nat(30), fc.nat(30)));
    const property = fc.property(fc.string({ minLength: 30 }), offsets, (text, pairs) => {
      const spans = pairs.map(([a, b]) => ({ start: Math.min(a, b), end: Math.max(a, b) }));
      const matches = spans.map((span) => ({ ...span, captures: new Map([["A", span]]) }));
      expect(replaceMatches(text, matches, "$A")).toBe(text);
    });
    fc.assert(property, { seed: 1 });
  });

  test("is one guarded change: a protected file stops all of it, and undo takes it back", async () => {
    const t = product({ "a.js": "f(1)", "kept/b.js": "f(2)" });
    const rewrite = (path) => `await tools.rewrite_code({ pattern: "f($X)", replacement: "g($X)", path: "${path}" })`;
    t.policy([{ id: "kept", decision: "deny", paths: ["kept/**"], access: ["write"] }]);
    const { calls, result } = await t.run(`${OPEN}try { ${rewrite(".")} } catch {} return ${rewrite("a.js")}`);
    expect(calls.slice(1).map(({ tool, decision }) => `${tool} ${decision}`)).toEqual([
      "rewrite_code deny",
      "rewrite_code allow",
    ]);
    expect([result.value, t.read("a.js"), t.read("kept/b.js")]).toEqual([{ paths: ["a.js"] }, "g(1)", "f(2)"]);
    await t.cli(["undo"]);
    expect(t.read("a.js")).toBe("f(1)");
  });
});

test("outline is flat and in order, and says when a language has none", async () => {
  const t = code({ "a.ts": "\ufeffexport class A {\r\n  b() {\r\n  }\r\n}\r\nfunction c() {}\r\n", "a.lua": "" });
  expect(await t.outline({ path: "a.ts" })).toEqual([
    { name: "A", kind: "class", line: 1, endLine: 4 },
    { name: "b", kind: "method", line: 2, endLine: 3 },
    { name: "c", kind: "function", line: 5, endLine: 5 },
  ]);
  await expect(t.outline({ path: "a.lua" })).rejects.toThrow("has no outline");
});
