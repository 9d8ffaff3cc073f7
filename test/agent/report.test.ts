import { expect, test } from "bun:test";
import fc from "fast-check";
import { capFor } from "#agent/output-cap.ts";
import { writeReport } from "#agent/report.ts";

const NOTHING = { code: "", outcome: { ok: true }, printed: [], changed: [], refusals: [], notices: [] };
const report = (facts, cap = 16_384, keep = () => "kept.txt") => writeReport({ ...NOTHING, ...facts }, cap, keep);
const returning = (value) => ({ outcome: { ok: true, value } });
const failing = (message) => ({
  code: "a\r\n  b();",
  outcome: { ok: false, error: { kind: "runtime", message, line: 2 } },
});

test("a failure comes with its source line, the output so far, the changes and the caught refusals", () => {
  expect(
    report({ ...failing("boom"), printed: [["got", "1"]], changed: ["a.ts"], refusals: ["glob: no", "glob: no"] }),
  ).toBe(
    "got 1\nError (runtime) at line 2: boom\n  2 | b();\nChanged before it failed: a.ts\nRefused 2 times: glob: no",
  );
});

test("a refusal that ended the program is told once", () => {
  expect(report({ ...failing("Not there."), refusals: ["glob: Not there."] }).match(/Not there/g)).toHaveLength(1);
});

test("text of many lines is shown raw under its name, and the rest as JSON", () => {
  expect(report(returning({ exitCode: 1, stdout: 'a "b"\nc\n' }))).toBe('exit code 1\n<stdout>\na "b"\nc\n</stdout>');
  expect(report(returning([1, { a: "b" }]))).toBe('[1,{"a":"b"}]');
});

test("a job is not shown as a failure, and a command's colour codes are left out", () => {
  const started = { exitCode: -1, stdout: "\x1b[1;32mok\x1b[0m", stderr: "", timedOut: false, job: "2" };
  expect(report(returning(started))).toBe("running as job 2\n<stdout>\nok\n</stdout>");
});

test("a long value cannot crowd out the others, and the whole is kept", () => {
  const long = (name) => `${name}-head ${"x".repeat(50_000)} ${name}-tail`;
  let kept = "";
  const keep = (text) => {
    kept = text;
    return "kept.txt";
  };
  const told = report({ printed: [[long("a"), long("b")], ["small"], [long("c")]], changed: ["z.ts"] }, 16_384, keep);
  for (const part of ["a-head", "a-tail", "b-head", "b-tail", "small", "c-head", "c-tail", "z.ts", "kept.txt"]) {
    expect(told).toContain(part);
  }
  expect(kept).toContain(long("b"));
});

test("a cut keeps 60% from the head and 40% from the tail", () => {
  const [head, tail] = report(returning("x".repeat(100_000))).match(/x{100,}/g);
  expect(head.length / (head.length + tail.length)).toBeCloseTo(0.6, 2);
});

test("many short lines keep the first and the last", () => {
  const told = report({ printed: Array.from({ length: 50_000 }, (_, i) => [`line ${i}`]) });
  expect(told).toMatch(/^line 0\nline 1\n.*line 49999\n\[Cut/s);
});

test("a report never passes its cap, nor splits a character", () => {
  const text = fc
    .tuple(fc.constantFrom("a", "é", "中", "😀", "a\n"), fc.nat(3000))
    .map(([unit, count]) => unit.repeat(count));
  const facts = fc.record({
    printed: fc.array(fc.array(text, { maxLength: 3 })),
    changed: fc.array(text, { maxLength: 3 }),
  });
  const property = fc.property(facts, text, fc.integer({ min: 256, max: 20_000 }), (facts, message, cap) => {
    const told = report({ ...facts, ...failing(message) }, cap);
    expect(Buffer.byteLength(told)).toBeLessThanOrEqual(cap);
    expect(told).not.toContain("\ufffd");
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a cut falls between lines, and its offset and limit give the missing ones from the kept file", () => {
  const text = (name) => Array.from({ length: 900 }, (_, i) => `${name} line ${i}`).join("\n");
  let kept = [];
  const keep = (whole) => {
    kept = whole.split("\n");
    return "kept.txt";
  };
  const told = report({ printed: [["first"], [text("a")]], ...returning({ b: text("b") }) }, 4000, keep);
  const mended = told.replace(/\[… cut here: .*offset (\d+), limit (\d+).*/g, (_, offset, limit) =>
    kept.slice(offset - 1, offset - 1 + Number(limit)).join("\n"),
  );
  expect(mended.split("\n").slice(0, -1)).toEqual(kept);
});

test("a huge line is shortened around its match, and pushes out no other line", () => {
  const huge = `min.js:1:${"x".repeat(90_000)}needle${"y".repeat(90_000)}`;
  const lines = Array.from({ length: 200 }, (_, i) => `line ${i}`);
  const told = report({ ...returning([...lines, huge, ...lines].join("\n")), matches: ["needleyy"] });
  expect([told.match(/^line /gm).length, /^min\.js:1:.*xneedley/m.test(told)]).toEqual([400, true]);
});

test("matches are shown as grep prints them, with each line once", () => {
  const found = [
    { path: "a", line: 2, text: "two", before: ["one"], after: ["three"] },
    { path: "a", line: 3, text: "three", before: ["two"], after: ["four"] },
    { path: "b", line: 1, text: "uno", before: [], after: [] },
  ];
  expect(report(returning(found))).toBe("a-1-one\na:2:two\na:3:three\na-4-four\n--\nb:1:uno");
  expect(report(returning([{ ...found[2], own: 1 }]))).toContain('"own":1');
});

test("text ends at a tag that it does not hold", () => {
  expect(report(returning({ a: "x\n</a>\n", n: 1 }))).toBe("<a-2>\nx\n</a>\n</a-2>\nn: 1");
  expect(report({ code: "x", printed: [["one:", "a\nb\n"], ["c\nd"]] })).toBe(
    "one:\n<text>\na\nb\n</text>\n<text>\nc\nd\n</text>",
  );
});

test("a notebook is shown by cell, without its pictures", () => {
  const cells = [{ cell_type: "code", source: ["a\n", "b"], outputs: [{ data: { "image/png": "Q".repeat(50_000) } }] }];
  expect(report(returning(JSON.stringify({ cells, nbformat: 4 })))).toEndWith(
    "\n<cell 1 code>\na\nb\n</cell 1>\n<output 1>\n[image/png]\n</output 1>",
  );
});

test("the cap follows the window", () => {
  expect([8000, 128_000, 1e6, undefined].map(capFor)).toEqual([16_384, 64_000, 98_304, 65_536]);
});
