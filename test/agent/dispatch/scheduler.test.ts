import { expect, test } from "bun:test";
import fc from "fast-check";
import { Scheduler } from "#agent/dispatch/scheduler.ts";

async function watch(jobs) {
  const scheduler = new Scheduler();
  const running = new Set();
  const starts = [];
  jobs.forEach(({ alone, ticks }, i) => {
    scheduler.add(alone, async () => {
      starts.push({ i, beside: [...running] });
      running.add(i);
      for (let tick = 0; tick <= ticks; tick++) await null;
      running.delete(i);
    });
  });
  await scheduler.drained();
  return { starts, running };
}

test("work starts in order, and a change never overlaps anything", async () => {
  const jobs = fc.array(fc.record({ alone: fc.boolean(), ticks: fc.nat(9) }), { maxLength: 40 });
  const property = fc.asyncProperty(jobs, async (jobs) => {
    const { starts, running } = await watch(jobs);
    expect(starts.map(({ i }) => i)).toEqual(jobs.map((_, i) => i));
    expect(starts.filter(({ i, beside }) => beside.some((other) => jobs[i].alone || jobs[other].alone))).toEqual([]);
    expect(running.size).toBe(0);
  });
  await fc.assert(property, { seed: 1 });
});

test("reads overlap, sixteen at most", async () => {
  const { starts } = await watch(Array(100).fill({ alone: false, ticks: 20 }));
  expect(Math.max(...starts.map(({ beside }) => beside.length + 1))).toBe(16);
});

test("a failure holds up nothing behind it", async () => {
  const scheduler = new Scheduler();
  const settled = await Promise.allSettled([
    scheduler.add(true, () => Promise.reject()),
    scheduler.add(true, async () => 1),
  ]);
  expect(settled.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});
