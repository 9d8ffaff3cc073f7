import { expect, test } from "bun:test";
import fc from "fast-check";
import { applyEdit } from "#system/files/edit.ts";
import { editBytes } from "#system/files/edit-bytes.ts";
import { changeCell } from "#system/files/notebook-edit.ts";
import { failure, fileTools } from "./file-tools.ts";

const code = (source, outputs = []) => ({ cell_type: "code", metadata: {}, outputs, source });
const notebook = (cells, indent = 1) =>
  `${JSON.stringify({ cells, metadata: { scale: "ONE" }, nbformat: 4, nbformat_minor: 5 }, null, indent)}\n`.replace(
    '"ONE"',
    "1.0",
  );
const sources = (text) => JSON.parse(text).cells.map(({ source }) => [source].flat().join(""));

test("an edit finds text as a cell shows it, and leaves the rest of the file's bytes", async () => {
  const outputs = [{ output_type: "stream", text: ['print("a")\n'] }];
  const t = fileTools({ "n.ipynb": notebook([code(['print("a")\n', "x = 1"], outputs)]) });
  await t.tools.edit_file({ path: "n.ipynb", old_string: '"a")\nx = 1', new_string: '"a\\n")\ny = 2\nx = 1' });
  expect(t.read("n.ipynb")).toBe(notebook([code(['print("a\\n")\n', "y = 2\n", "x = 1"], outputs)]));
  await t.tools.edit_file({ path: "n.ipynb", old_string: '"scale": 1.0', new_string: '"scale": 2' });
  expect(JSON.parse(await t.tools.read_file({ path: "n.ipynb" })).metadata.scale).toBe(2);
});

test("a cell is read, picked, replaced, inserted and deleted by its number", async () => {
  const t = fileTools({ "n.ipynb": notebook([code(["a"]), code(["a"], [{ data: { "image/png": "QUJD" } }])]), x: "" });
  const edit = (args) => t.tools.edit_file({ path: "n.ipynb", ...args });
  expect(await t.tools.read_file({ path: "n.ipynb", cell: 2 })).toBe(
    "<cell 2 code>\na\n</cell 2>\n<output 2>\n[image/png]\n</output 2>",
  );
  expect(await failure(edit({ old_string: "a", new_string: "b" }))).toContain("cells 1, 2");
  await edit({ cell: 2, old_string: "a", new_string: "b" });
  await edit({ cell: 3, action: "insert_markdown", new_string: "# c" });
  await edit({ cell: 2, new_string: "d\ne" });
  await edit({ cell: 1, action: "delete" });
  expect(sources(t.read("n.ipynb"))).toEqual(["d\ne", "# c"]);
  expect(await failure(edit({ cell: 3, new_string: "" }))).toContain("has 2 cells");
  expect(await failure(t.tools.read_file({ path: "x", cell: 1 }))).toContain("not a Jupyter notebook");
  expect(await failure(t.tools.write_file({ path: "n.ipynb", content: "<cell 1 code>\n" }))).toContain("JSON");
});

test("changes to cells do what they would to a list, and keep the file's layout", () => {
  const action = fc.constantFrom(undefined, "insert_code", "delete");
  const steps = fc.array(fc.tuple(action, fc.nat(), fc.string({ unit: fc.constantFrom("a", "\n", '"', "\\", "é") })));
  const property = fc.property(steps, fc.constantFrom(0, 1, 2), (steps, indent) => {
    const list = ["first"];
    let text = notebook([code(["first"])], indent);
    for (const [action, place, source] of steps) {
      const places = list.length + (action === "insert_code" ? 1 : 0);
      if (places === 0) continue;
      text = changeCell(text, { cell: (place % places) + 1, action, source }, "n");
      list.splice(place % places, action === "insert_code" ? 0 : 1, ...(action === "delete" ? [] : [source]));
    }
    expect(sources(text)).toEqual(list);
    expect(text).toBe(notebook(JSON.parse(text).cells, indent));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a PDF is read as the text of its pages, and a damaged one says so", async () => {
  const drawing = "BT /F 12 Tf 20 100 Td (Herons wade) Tj 0 -20 Td (Egrets too) Tj ET";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R 5 0 R]/Count 2/MediaBox[0 0 200 200]>>",
    "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
    `<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`,
    "<</Type/Page/Parent 2 0 R>>",
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  const t = fileTools({ "a.pdf": `%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`, "b.pdf": "%PDF-1.4\nnothing" });
  expect(await t.tools.read_file({ path: "a.pdf" })).toMatch(
    /^--- page 1 of 2 ---\nHerons wade\nEgrets too\n--- page 2 of 2 ---\n\(no text/,
  );
  expect(await failure(t.tools.read_file({ path: "b.pdf" }))).toContain("b.pdf cannot be read as a PDF");
});

test.each([
  [
    "Total:\u00a010",
    "Total: 10",
    'the file has U+00A0 (no-break space). As a JavaScript string it is "Total:\\u00a010"',
  ],
  ["cafe\u0301 au lait", "caf\u00e9 au", "the file has U+0301 (combining accent), and your text has U+00E9"],
  ["a\u200bb", "ab", "U+200B (zero-width space)"],
  ["it's", "it\u2019s", "your text has U+2019"],
  ["p\u0430ss", "pass", "the file has U+0430"],
])("a failed edit of %j names what only looks the same", async (line, old_string, told) => {
  const t = fileTools({ f: `first\n${line}\n` });
  const message = await failure(t.tools.edit_file({ path: "f", old_string, new_string: "x" }));
  expect(message).toContain("Line 2 only looks the same");
  expect(message).toContain(told);
});

test("a large file's edit as bytes gives what the edit of its text would", () => {
  const filler = "z\n".repeat(2 ** 19);
  const text = (minLength) => fc.string({ unit: fc.constantFrom("a", "é", "😀", "\n"), minLength, maxLength: 6 });
  const edits = fc.record({
    old_string: fc.constantFrom("a", "aa", "é", "a\n"),
    new_string: text(0),
    replace_all: fc.boolean(),
  });
  const property = fc.property(text(3), edits, (end, edit) => {
    const edited = editBytes(Buffer.from(filler + end), edit);
    const asText = () => applyEdit(end, edit, "f");
    if (!edited) return void expect(asText).toThrow();
    expect({ ...edited, bytes: String(edited.bytes.subarray(filler.length)) }).toEqual({
      bytes: asText().stored,
      replacements: asText().replacements,
    });
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
