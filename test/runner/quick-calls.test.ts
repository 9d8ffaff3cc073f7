// After some calls, the runner and its parent poll for each other's lines. Nothing else may change when they do.
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { DEFAULT_LIMITS } from "#runner/program.ts";
import { createProcessRunner } from "#runner/subprocess.ts";
import { sharedRunner } from "./running.ts";

const run = sharedRunner();

test("prints, quick answers, slow ones and large ones keep their order", async () => {
  const { ok, value, printed } = await run(`
    let wrong = 0;
    for (let i = 0; i < 3000; i++) {
      if (i % 7 === 0) console.log(i % 500 === 0 ? i + "é".repeat(100_000) : i);
      if (i % 401 === 0) await tools.wait({ ms: 1 });
      if (i % 613 === 0 && (await tools.text({ length: 300_000 })).length !== 300_000) wrong++;
      if ((await tools.echo({ i })).i !== i) wrong++;
    }
    return wrong`);
  expect({ ok, value }).toEqual({ ok: true, value: 0 });
  expect(printed.map((line) => Number.parseInt(line, 10))).toEqual(Array.from({ length: 429 }, (_, n) => n * 7));
});

test("a timer can cancel a program that makes nothing but quick calls", async () => {
  const cancel = new AbortController();
  const onPrint = () => setTimeout(() => cancel.abort());
  const code = "for (let i = 0; ; i++) { await tools.echo({}); if (i === 1000) console.log(i) }";
  expect((await run(code, { signal: cancel.signal, onPrint })).error.kind).toBe("aborted");
});

test.if(process.platform === "linux")("a runner that is closed, used or not, leaves no descriptor open", async () => {
  const descriptors = () => readdirSync("/proc/self/fd").length;
  const before = descriptors();
  for (let round = 0; round < 10; round++) {
    const runner = createProcessRunner(DEFAULT_LIMITS);
    runner.warm();
    if (round % 2) await runner.run({ code: "return 1", tools: [] }, {}, new AbortController().signal);
    runner.close();
  }
  for (let tries = 0; tries < 400 && descriptors() > before + 2; tries++) await Bun.sleep(25);
  expect(descriptors()).toBeLessThanOrEqual(before + 2);
});
