import { expect, test } from "bun:test";
import fc from "fast-check";
import { marked } from "marked";
import { unifiedHunks } from "#system/files/unified-hunks.ts";
import { scratch } from "#test/support/scratch.ts";
import { fenced } from "#text/fences.ts";
import { stagedDiffs } from "#ui/editor/diffs.ts";
import { EditorPaths } from "#ui/editor/editor-paths.ts";
import { prose } from "#ui/editor/markdown.ts";

const SEEDED = { seed: 9, numRuns: 300 };
const madeOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));
const markup = madeOf("`", "```", "~~~", "\n", " ", "\\", "a", "![a]", "[a]", "(b)", ": b", "<img src=b>", "</p>");

test("no text leaves its code block", () => {
  fc.assert(
    fc.property(markup, (text) => {
      expect(marked.lexer(fenced(text)).map(({ type }) => type)).toEqual(["code"]);
    }),
    SEEDED,
  );
});

test("no quoted text becomes an image, a link or HTML", () => {
  fc.assert(
    fc.property(markup, (text) => {
      expect(marked.parse(prose(text))).not.toMatch(/<(img|a)\b/);
    }),
    SEEDED,
  );
});

test("a review shows exactly the text that would be written", () => {
  const place = scratch();
  const places = new EditorPaths(place.root, { workspace: place.root, home: place.home });
  const content = madeOf("a\n", "b\n", "\n", "c", "@@ -1 +1 @@\n", "--- a\n", "++ b\n", "\\ d\n", "e\rf");
  fc.assert(
    fc.property(content, content, (oldText, newText) => {
      fc.pre(oldText !== newText);
      place.write({ a: oldText });
      const shown = stagedDiffs([{ path: "a", kind: "modify", ...unifiedHunks(oldText, newText, 1000) }], places);
      expect(shown.at(-1)).toEqual({ type: "diff", path: place.path("a"), oldText, newText });
    }),
    SEEDED,
  );
});
