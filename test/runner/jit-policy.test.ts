import { afterEach, expect, spyOn, test } from "bun:test";
import { jitWhenBusy } from "#runner/jit-policy.ts";

const answers = (count) => JSON.stringify(Array.from({ length: count }, (_, id) => ({ id, ok: true })));
const spies = [];
afterEach(() => {
  for (const spy of spies.splice(0)) spy.mockRestore();
});

test.each([
  ["a hundred calls at once", [answers(100)], 0, 1],
  ["a hundred calls in a row", Array(100).fill(answers(1)), 1, 1],
  ["one very long answer", ["x".repeat(300_000)], 0, 1],
  ["a hundred calls a second apart", Array(100).fill(answers(1)), 1000, 0],
])("whether the compilers are let run after %s", (_, lines, gapMs, times) => {
  let now = 0;
  const setPolicy = spyOn(Bun.unsafe, "setJITPolicy").mockImplementation(() => {});
  spies.push(
    setPolicy,
    spyOn(performance, "now").mockImplementation(() => now),
  );
  const count = jitWhenBusy();
  for (const line of lines) {
    now += gapMs;
    count(line);
  }
  expect(setPolicy.mock.calls).toEqual(Array(times).fill([1]));
});
