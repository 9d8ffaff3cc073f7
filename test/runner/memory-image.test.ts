import { expect, test } from "bun:test";
import { limitedRunner, sharedRunner } from "./running.ts";

const run = sharedRunner();

test("each program draws its own random numbers, evenly between 0 and 1", async () => {
  const draw = async () => (await run("return Array.from({ length: 4000 }, Math.random)")).value;
  const numbers = [...(await draw()), ...(await draw())];
  expect(new Set(numbers).size).toBe(8000);
  const tenths = Map.groupBy(numbers, (number) => Math.floor(number * 10));
  expect([...tenths.keys()].sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  for (const { length } of tenths.values()) expect(Math.abs(length - 800)).toBeLessThan(200);
});

test("a program has the whole memory, and reads only zeros in it, whatever the last one held on to", async () => {
  const small = limitedRunner({ memoryMb: 32 });
  const code = `globalThis.kept = Array.from({ length: 300 }, (_, i) => new Uint8Array(65536 + i));
    const dirty = kept.some((bytes) => bytes.includes(7));
    for (const bytes of kept) bytes.fill(7);
    return dirty;`;
  for (let round = 0; round < 4; round++) expect(await small(code)).toMatchObject({ ok: true, value: false });
});

test("the jobs and calls that a failed program left behind never reach the next", async () => {
  await run(`globalThis.left = tools.wait({ ms: 5 }).then(() => console.log("late")); throw 1`);
  const next = await run("await tools.wait({ ms: 20 }); return typeof left");
  expect(next).toMatchObject({ ok: true, value: "undefined", printed: [] });
});
