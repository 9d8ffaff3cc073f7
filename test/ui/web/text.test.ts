import { expect, test } from "bun:test";
import fc from "fast-check";
import { diffRows } from "#conversation/transcript/diffs.ts";
import { GrowingMarkdown, safeAddress, withoutEntities } from "#ui/web/transcript/markdown-tokens.ts";

const SEEDED = { seed: 9, numRuns: 200 };
const outline = (tokens) => tokens.filter(({ type }) => type !== "space").map(({ type, raw }) => [type, raw.trim()]);

test("Markdown that streams in any pieces ends as the same blocks", () => {
  const block = fc.constantFrom(
    "# Title",
    "Some *words*\nand more",
    "- one\n- two",
    "1. one\n\n   more\n2. two",
    "```js\nlet a;\n\nlet b;\n```",
    "> quoted",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "---",
  );
  const blocks = fc.array(block, { maxLength: 8 });
  const property = fc.property(blocks, fc.integer({ min: 1, max: 20 }), fc.boolean(), (all, step, crlf) => {
    const text = all.join("\n\n").replaceAll("\n", crlf ? "\r\n" : "\n");
    const growing = new GrowingMarkdown();
    for (let end = 0; end < text.length; end += step) growing.tokens(text.slice(0, end), false);
    expect(outline(growing.tokens(text, false))).toEqual(outline(new GrowingMarkdown().tokens(text, false)));
  });
  fc.assert(property, SEEDED);
});

test("a finished block keeps its token, and runaway markup stays plain", () => {
  const growing = new GrowingMarkdown();
  const [first] = growing.tokens("a\n\nb\n\nc", false);
  expect(growing.tokens("a\n\nb\n\nc\n\nd", false)[0]).toBe(first);
  expect(growing.tokens("*a [".repeat(20_000), true)[0].tokens).toHaveLength(1);
  expect(growing.tokens(`${"> ".repeat(5000)}x`, true)).toMatchObject([{ type: "code" }]);
});

test("a link that is defined after its use works once the reply is whole", () => {
  const growing = new GrowingMarkdown();
  const text = "See [it][1].\n\na\n\nb\n\n[1]: https://example.com";
  growing.tokens(text.slice(0, 20), false);
  expect(growing.tokens(text, true)[0].tokens[1]).toMatchObject({ type: "link", href: "https://example.com" });
});

test("only web and mail addresses without a login become links", () => {
  const start = fc.constantFrom("javascript:", " JaVaScript:", "java\tscript:", "data:", "file:", "blob:", "//", "/");
  fc.assert(
    fc.property(start, fc.string(), (start, rest) => void expect(safeAddress(start + rest)).toBeUndefined()),
    SEEDED,
  );
  expect(safeAddress("https://bank.example@other.example/")).toBeUndefined();
  expect(safeAddress("HTTPS://example.com")).toBe("https://example.com/");
});

test("entities are read once, and unknown ones stay", () => {
  expect(withoutEntities("&amp;lt; &#65;&#x42; &constructor; &#9999999;")).toBe("&lt; AB &constructor; &#9999999;");
});

test("a patch's lines are numbered, and words before its hunks are remarks", () => {
  expect(diffRows("-- mode changed\n@@ -7,2 +7,2 @@\n a\r\n-b\n+b\r\n\\ No newline\n")).toEqual([
    { kind: "remark", text: "-- mode changed" },
    { kind: "remark", text: "@@ -7,2 +7,2 @@" },
    { kind: "same", text: "a", before: 7, after: 7 },
    { kind: "removed", text: "b", before: 8 },
    { kind: "added", text: "b\r", after: 8 },
    { kind: "remark", text: "\\ No newline" },
  ]);
});
