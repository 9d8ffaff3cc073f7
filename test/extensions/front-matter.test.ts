import { expect, test } from "bun:test";
import fc from "fast-check";
import { readFrontMatter } from "#extensions/front-matter.ts";

const fieldsOf = (head) => readFrontMatter(`---\n${head}\n---\nBody`).fields;

test.each([
  ["a: Use when: releasing", "Use when: releasing"],
  ["a: see https://example.com/#top and bug #12 # a comment", "see https://example.com/#top and bug #12"],
  ['a: "say \\"hi\\" # \\u00e9" # a comment', 'say "hi" # é'],
  ["a: 'it''s'", "it's"],
  ['a: "Quoted" and more', '"Quoted" and more'],
  ["a: [WIP] not a list", "[WIP] not a list"],
  ["a: one\n  two: three\n# a comment", "one two: three"],
  ['a:\n  "one\n  two"', "one two"],
  ["a: >-\n  one\n  two\n\n  three\nb: x", "one two\nthree"],
  ["a: |\n  one\n    # two\nb: x", "one\n  # two"],
  ["a: [x, \"y, z\", 'w',] # a comment", ["x", "y, z", "w"]],
  ["a: []", []],
  ["a:\n- x\n- 'y' # a comment", ["x", "y"]],
  ["a:\n\t- x", ["x"]],
  ["  A : 1\n  b: 2", "1"],
  ["a：发布版本", "发布版本"],
  ["a: outer\nmetadata:\n  a: inner", "outer"],
  ["a:", ""],
])("%p gives %p", (head, value) => {
  expect(fieldsOf(head).a).toEqual(value);
});

test.each(["\ufeff---\r\na: b\r\n---\r\nBody\r\n", "\n\n--- \na: b  \n\n---\t\n\nBody", "---\ra: b\r...\rBody"])(
  "%j reads like the plain form",
  (text) => {
    expect(readFrontMatter(text)).toEqual({ fields: { a: "b" }, body: "Body" });
  },
);

test.each(["# Title\n\n---\na: b\n---", "---\na: never closed", ""])("%j is all body", (text) => {
  expect(readFrontMatter(text)).toEqual({ fields: {}, body: text });
});

test("a rule in the body stays there", () => {
  expect(readFrontMatter("---\n---\none\n---\ntwo").body).toBe("one\n---\ntwo");
});

test("any quoted text or list comes back as it was written", () => {
  const word = fc.stringMatching(/^[a-z][a-z ,:#'"]*$/);
  const holds = fc.property(fc.string(), fc.array(word), (text, list) => {
    const head = `a: ${JSON.stringify(text)}\nb:\n${list.map((item) => `  - ${JSON.stringify(item)}`).join("\n")}`;
    expect(fieldsOf(head)).toEqual({ a: text, b: list.length > 0 ? list : "" });
  });
  fc.assert(holds, { seed: 7 });
});

test("no head spoils the body", () => {
  const head = fc.string({ unit: fc.constantFrom(..."a:|>[]'\"\\#, \n\t") });
  fc.assert(
    fc.property(head, (text) => readFrontMatter(`---\n${text}\n---\nBody`).body === "Body"),
    { seed: 7 },
  );
});
