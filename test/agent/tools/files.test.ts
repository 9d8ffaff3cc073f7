import { expect, test } from "bun:test";
import fs from "node:fs";
import iconv from "iconv-lite";
import { failure, fileTools } from "#test/system/files/file-tools.ts";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const latin1 = (text) => Buffer.from(text, "latin1");
const hex = (text) => Buffer.from(text, "hex");

test("read_file gives a range of lines, numbered on request", async () => {
  const { tools, notices } = fileTools({ f: "\ufeffa\r\nb\r\nc" });
  expect(await tools.read_file({ path: "f" })).toBe("a\nb\nc");
  expect(await tools.read_file({ path: "f", offset: 2, limit: 1 })).toBe("b\n");
  expect(await tools.read_file({ path: "f", offset: 2, line_numbers: true })).toBe("2\tb\n3\tc");
  expect(await tools.read_file({ path: "f", offset: 9 })).toBe("");
  expect(notices).toEqual(["f ends at line 3, before offset 9."]);
});

test("what is not a text file is refused with the cause", async () => {
  const t = fileTools({ bin: hex("7f450000"), "dir/a": "", huge: "" });
  t.sh("mkfifo pipe; ln -s loop loop");
  fs.truncateSync(t.path("huge"), 65 * 1024 * 1024);
  const causes = { bin: "binary", dir: "folder", pipe: "regular", huge: "64 MB", loop: "circle", "bin/x": "is a file" };
  for (const [path, cause] of Object.entries(causes)) {
    expect(await failure(t.tools.read_file({ path }))).toContain(cause);
    expect(await failure(t.tools.write_file({ path, content: "x" }))).toContain(cause);
  }
  expect(await failure(t.tools.read_file({ path: "absent" }))).toContain("absent does not exist");
  expect(await failure(t.tools.write_file({ path: "new/", content: "" }))).toContain("names a folder");
  expect(t.changed()).toEqual([]);
});

test.each([
  ["CRLF", "a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"],
  ["CRLF that it spells out", "a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"],
  ["CRLF when only the old text spells it out", "a\r\nb\r\n", "a\r\nb", "x\ny", "x\r\ny\r\n"],
  ["mixed line ends", "a\r\nb\nc\r\n", "a\nb\nc", "a\nx\nc", "a\r\nx\nc\r\n"],
  ["a BOM and no last newline", "\ufeffa\nb", "b", "x", "\ufeffa\nx"],
  ["UTF-16LE", utf16("größe = 1\r\n"), "größe = 1", "größe = 2", utf16("größe = 2\r\n")],
  ["UTF-16BE", utf16("ä1").swap16(), "ä1", "😀", utf16("😀").swap16()],
  ["Latin-1", latin1("caf\xe9s gr\xf6\xdfe\n"), "cafés", "thé", latin1("th\xe9 gr\xf6\xdfe\n")],
  ["GBK", hex("c4e3bac30a"), "你好", "中文", hex("d6d0cec40a")],
  ["very short Big5", hex("a4a4a4e50a"), "中文", "人", hex("a4480a")],
  ["bytes whose encoding is guessed wrongly", hex("e946f7eb0a61"), "a", "b", hex("e946f7eb0a62")],
  ["Shift_JIS", hex("82b182f182c982bf82cd"), "にちは", "日本", hex("82b182f193fa967b")],
  ["Big5", hex("a440ab4aa4a4a4e50a"), "文", "人", hex("a440ab4aa4a4a4480a")],
  ["EUC-JP", hex("a4b3a4f3a4cba4c1a4cf"), "にちは", "日本", hex("a4b3a4f3c6fccbdc")],
  ["EUC-KR", hex("bec8b3e7c7cfbcbcbfe4"), "안녕", "가", hex("b0a1c7cfbcbcbfe4")],
  ["Windows Cyrillic", hex("eff0e8e2e5f2"), "привет", "да", hex("e4e0")],
  ["UTF-8 with a stray byte", hex("c3a9c3a80a61ff"), "a", "b", hex("c3a9c3a80a62ff")],
  ["UTF-16 of no ASCII", utf16("中文"), "文", "人", utf16("中人")],
  ["dollar signs", "price\n", "price", "$& $1 $$", "$& $1 $$\n"],
])("an edit keeps %s", async (_, before, old_string, new_string, after) => {
  const t = fileTools({ f: before });
  await t.tools.edit_file({ path: "f", old_string, new_string });
  expect(t.bytes("f")).toEqual(Buffer.from(after));
});

test("a patch keeps a legacy encoding, and an edit's text never makes UTF-8 something else", async () => {
  const t = fileTools({ big5: hex("a4a4a4e50a"), utf8: "你好\n" });
  await t.tools.apply_patch({ patch: "--- a/big5\n+++ b/big5\n@@ -1 +1,2 @@\n 中文\n+人\n" });
  expect(t.bytes("big5")).toEqual(hex("a4a4a4e50aa4480a"));
  const misread = t.tools.edit_file({ path: "utf8", old_string: "浣犲ソ", new_string: "中" });
  await expect(misread).rejects.toThrow("not found");
});

test.each([
  ["gbk", "// 计算总价\nfunction total(items) {\n  return items.reduce((a, b) => a + b.price, 0);\n}\n"],
  ["gbk", "name,city\n张三,北京\n李四,上海\n"],
  ["shift_jis", "// 合計を計算する\nfunction total(items) { return the sum of all the items }\n"],
  ["big5", "這是一個中文的檔案"],
  ["euc-kr", "// 합계를 계산한다\nlet a"],
  ["GBK", "// 初始化配置\nconst config = {};\n"],
  ["GBK", "拒绝访问。"],
  ["windows-1252", "José García"],
  ["windows-1251", "// Функция считает сумму всех товаров в корзине\nfunction total(items) {}\n"],
  ["windows-1252", "© 2020 Société Générale, tous droits réservés"],
  ["windows-1252", "Die Größe der Datei ändert sich für alle Benutzer."],
  ["windows-1252", "“price” is 5 €"],
])("a file in %s is read as %j", async (encoding, text) => {
  expect(await fileTools({ f: iconv.encode(text, encoding) }).tools.read_file({ path: "f" })).toBe(text);
});

test("UTF-8 with a stray byte is read as UTF-8, and what was read cannot spoil it", async () => {
  const log = "日志已经写入文件，请检查结果\n".repeat(50);
  const bytes = Buffer.concat([Buffer.from(log), hex("ff")]);
  const t = fileTools({ f: bytes });
  const content = await t.tools.read_file({ path: "f" });
  expect(content).toBe(`${log}\ufffd`);
  expect(await failure(t.tools.write_file({ path: "f", content }))).toContain("cannot hold");
  expect(t.bytes("f")).toEqual(bytes);
});

test("text that the encoding cannot hold is refused", async () => {
  const t = fileTools({ f: latin1("caf\xe9\n") });
  expect(await failure(t.tools.write_file({ path: "f", content: "a → b" }))).toContain("U+2192");
  expect(await failure(t.tools.write_file({ path: "g", content: "\ud83d" }))).toContain("U+D83D");
  expect([t.bytes("f"), t.exists("g")]).toEqual([latin1("caf\xe9\n"), false]);
});

test("write_file keeps the line ends and BOM of the file that it replaces", async () => {
  const t = fileTools({ crlf: "\ufeffa\r\n", mixed: "a\r\nb\nc\n" });
  await t.tools.write_file({ path: "crlf", content: "\ufeffx\ny\r\n" });
  await t.tools.write_file({ path: "mixed", content: "new\na\nb\n" });
  expect([t.read("crlf"), t.read("mixed")]).toEqual(["\ufeffx\r\ny\r\n", "new\na\r\nb\n"]);
});

test("a failed edit shows the nearest match, and an ambiguous one its lines", async () => {
  const { tools } = fileTools({ f: "x\nfunction add(a, b) {\n\treturn a + b;\n}\nx\n" });
  const edit = (old_string) => failure(tools.edit_file({ path: "f", old_string, new_string: "" }));
  expect(await edit("function add(a,b) {")).toContain("2\tfunction add(a, b) {");
  expect(await edit("  return a + b;")).toContain("white space:\n3\t\treturn");
  expect(await edit("wholly unlike")).toContain("Nothing in the file");
  expect(await edit("x")).toMatch(/lines 1, 5.*replace_all/);
});

test("several edits apply in order, or not at all", async () => {
  const t = fileTools({ f: "a a b" });
  const all = { old_string: "a", new_string: "c", replace_all: true };
  const edit = (old_string) => t.tools.edit_file({ path: "f", edits: [all, { old_string, new_string: "d" }] });
  expect(await failure(edit("absent"))).toContain("edit 2 of 2");
  expect(await edit("c b")).toEqual({ path: "f", replacements: 3 });
  expect(t.read("f")).toBe("c d");
  expect(await failure(t.tools.edit_file({ path: "f", old_string: "c" }))).toContain("give either");
});

test("the journal names each changed file once, and no write that changed nothing", async () => {
  const t = fileTools({ same: "s", a: "a" });
  expect(await t.tools.write_file({ path: "same", content: "s" })).toEqual({ path: "same", created: false });
  await t.tools.write_file({ path: "./a", content: "b" });
  const mark = t.workspace.journal.mark();
  await t.tools.move_file({ from: "a", to: "déjà vu/b" });
  await t.tools.write_file({ path: "~/note", content: "" });
  expect(t.changed()).toEqual(["a", "déjà vu/b", `${t.home}/note`]);
  expect(t.workspace.changedSince(mark)).toEqual(t.changed());
});

test("a move replaces a file only when told to, and never with itself", async () => {
  const t = fileTools({ a: "a", b: "b" });
  t.link("b", "alias");
  expect(await failure(t.tools.move_file({ from: "a", to: "b" }))).toContain("overwrite");
  expect(await failure(t.tools.move_file({ from: "alias", to: "b", overwrite: true }))).toContain("same file");
  await t.tools.move_file({ from: "a", to: "b", overwrite: true });
  expect([t.read("b"), fs.readdirSync(t.root).sort()]).toEqual(["a", ["alias", "b"]]);
});

test("deleting a link leaves its target, and folders are neither deleted nor moved", async () => {
  const t = fileTools({ "dir/a": "a" });
  t.link("dir", "alias");
  await t.tools.delete_file({ path: "alias" });
  expect(await failure(t.tools.delete_file({ path: "dir" }))).toContain("folder");
  expect(await failure(t.tools.move_file({ from: "dir", to: "other" }))).toContain("folder");
  expect([t.read("dir/a"), fs.readdirSync(t.root)]).toEqual(["a", ["dir"]]);
});
