import { expect, test } from "bun:test";
import fc from "fast-check";
import { lineSplitter } from "#runner/lines.ts";

test("however a stream is cut, its lines come out whole, with their sizes in bytes", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "b", "{", "é", "文", "😀") });
  const property = fc.property(fc.array(fc.oneof(line, fc.string())), fc.array(fc.nat(200)), (texts, cuts) => {
    const stream = Buffer.from(texts.map((text) => `${text}\n`).join(""));
    const ends = [...cuts.sort((a, b) => a - b), stream.length + 200];
    const split = lineSplitter();
    const lines = ends.flatMap((end, i) => split(stream.subarray(ends[i - 1] ?? 0, end)));
    expect(lines).toEqual(texts.map((text) => ({ text, bytes: Buffer.byteLength(text) })));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("files that were joined lose each one's byte order mark", () => {
  const lines = lineSplitter()(Buffer.from("\uFEFFa\n\uFEFFb\n"));
  expect(lines.map(({ text }) => text)).toEqual(["a", "b"]);
});
