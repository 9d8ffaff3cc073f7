import { expect, test } from "bun:test";
import fc from "fast-check";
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
