import { expect, test } from "bun:test";
import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { parsePatch } from "#guards/patch/parse.ts";
import { applyEdit } from "#system/files/edit.ts";
import { applyHunks } from "#system/files/patch/hunks.ts";
import { TextFile } from "#system/files/text-file.ts";

const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((all) => all.join(""));

test("reading a file and writing it back changes no byte", () => {
  const text = textOf("a", "é", "中", "😀", "\n", "\r\n", "\r", "\ufeff");
  const files = fc.oneof(
    text.map((each) => Buffer.from(each)),
    text.map((each) => Buffer.from(`\ufeff${each}`, "utf16le")),
    text.map((each) => Buffer.from(`\ufeff${each}`, "utf16le").swap16()),
    fc
      .tuple(text, fc.uint8Array({ min: 128, maxLength: 2 }), text)
      .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part)))),
    fc.uint8Array({ min: 1 }).map(Buffer.from),
  );
  const property = fc.property(files, (bytes) => {
    const file = new TextFile("f", bytes);
    expect(Buffer.from(file.rewrite(file.text))).toEqual(bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("an edit changes the text as asked, whatever the line ends", () => {
  const lf = (text) => text.replaceAll("\r\n", "\n");
  const sought = fc.constantFrom("a", "\n", "a\nb", "\nb", "b\n");
  const property = fc.property(textOf("a", "b", "\n", "\r\n"), sought, textOf("x", "\n"), (stored, from, to) => {
    fc.pre(lf(stored).includes(from));
    const edit = (new_string) => applyEdit(stored, { old_string: from, new_string, replace_all: true }, "f").stored;
    expect(lf(edit(to))).toBe(lf(stored).replaceAll(from, to));
    expect(edit(from)).toBe(stored);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the diff of two texts turns the one into the other", () => {
  const text = textOf("a\n", "b\n", "\n", "-- c\n", "++ d\n", "- \n", "@@\n", " ", "e");
  const property = fc.property(text, text, fc.nat(3), (before, after, context) => {
    fc.pre(before !== after);
    const [file] = parsePatch(createTwoFilesPatch("a/f", "b/f", before, after, "", "", { context }));
    expect(applyHunks(before, file.hunks, "f")).toBe(after);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
