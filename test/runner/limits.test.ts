import { expect, test } from "bun:test";
import { limitedRunner } from "./running.ts";

const forever = (code) => `for (;;) try { ${code} } catch {}`;

test.each([
  [forever(""), { seconds: 0.2 }, "timeout", "program-timeout"],
  ["Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)", { seconds: 0.2 }, "timeout", "program-timeout"],
  [forever("await tools.echo({})"), { seconds: 0.1 }, "timeout", "program-timeout"],
  [`const a = []; ${forever("a.push(new Uint8Array(1 << 20))")}`, { memoryMb: 32 }, "memory", "program-memory"],
  [`const a = []; ${forever("a.push({ a })")}`, { memoryMb: 16 }, "memory", "program-memory"],
  ["await tools.text({ length: 3e7 })", { memoryMb: 16 }, "memory", "program-memory"],
  [forever("tools.echo({})"), { calls: 10 }, "runtime", "program-calls"],
  [forever("await tools.echo({})"), { calls: 10 }, "runtime", "program-calls"],
  [forever("await tools.echo('中'.repeat(5e5))"), { valueMb: 1 }, "memory", "program-value-size"],
  [forever("await tools.text({ length: 2e6 })"), { valueMb: 1 }, "memory", "program-value-size"],
  [forever("console.log('x'.repeat(1e4))"), { valueMb: 1 }, "memory", "program-value-size"],
  ["return ['x'.repeat(2e6)]", { valueMb: 1 }, "memory", "program-value-size"],
])("%j is stopped by %j, keeps its output, and the next program runs", async (code, limits, kind, errorCode) => {
  const run = limitedRunner(limits);
  const { error, printed } = await run(`console.log("before"); ${code}`);
  expect([error.kind, error.code, printed[0]]).toEqual([kind, errorCode, "before"]);
  expect((await run("return 7")).value).toBe(7);
});

test("waiting for a tool is not the program's time", async () => {
  expect((await limitedRunner({ seconds: 0.3 })("return tools.wait({ ms: 500 })")).value).toBe(500);
});

test.each(["for (;;);", "await tools.wait({ ms: 3000 })"])("abort ends %j", async (code) => {
  const run = limitedRunner({});
  const controller = new AbortController();
  const { error } = await run(`console.log(1); ${code}`, {
    signal: controller.signal,
    onPrint: () => controller.abort(),
  });
  expect(error.kind).toBe("aborted");
  expect((await run("return 7")).value).toBe(7);
});
