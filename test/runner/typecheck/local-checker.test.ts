import { afterEach, expect, test } from "bun:test";
import { join } from "node:path";
import { createTypeChecker } from "#runner/subprocess.ts";
import { until } from "#test/support/product.ts";

const SDK = "declare const tools:{\nglob(a:{pattern:string}):Promise<string[]>\n}";
const MISTAKE = `\nreturn tools.glob({ pattern: "*" }).length`;
const NEVER = new AbortController().signal;
/** Each function doubles the ways back to the tool. */
const ENDLESS = [
  `const f0 = () => tools.glob({ pattern: "*" });`,
  ...Array.from({ length: 60 }, (_, i) => `function f${i + 1}(x) { if (x) return f${i}(); return f${i}(); }`),
  "f60().length",
].join("\n");

const checkers = [];
function open(patienceMs = 60_000) {
  checkers.push(createTypeChecker(SDK, patienceMs));
  return checkers.at(-1);
}
afterEach(() => {
  for (const checker of checkers.splice(0)) checker.close();
});

test("checks made together each get their own findings, and a repeat is not checked again", async () => {
  const checker = open();
  const [wrong, right] = await Promise.all([checker.check(MISTAKE, NEVER), checker.check("return 1", NEVER)]);
  expect([wrong, right]).toEqual([[{ line: 2, message: expect.stringContaining("await") }], []]);
  expect(await checker.check(MISTAKE, NEVER)).toBe(wrong);
});

test("a cancelled check finds nothing, and the next one is right", async () => {
  const checker = open();
  const controller = new AbortController();
  const cancelled = checker.check("return unknown", controller.signal);
  controller.abort();
  expect(await cancelled).toEqual([]);
  expect(await checker.check(MISTAKE, NEVER)).toMatchObject([{ line: 2 }]);
});

test.each([
  ["never ends", ENDLESS],
  ["overflows the stack", `unknown(${"[".repeat(200_000)}${"]".repeat(200_000)})`],
])("a check that %s finds nothing, and the checker recovers", async (_, code) => {
  const checker = open(10_000);
  expect(await checker.check(code, NEVER)).toEqual([]);
  expect(await checker.check(MISTAKE, NEVER)).toHaveLength(1);
});

test("closing ends a check, and starts no other", async () => {
  const checker = open();
  const pending = checker.check(ENDLESS, NEVER);
  await Bun.sleep(0);
  checker.close();
  expect([await pending, await checker.check(MISTAKE, NEVER)]).toEqual([[], []]);
});

function startParent(script) {
  const module = JSON.stringify(join(import.meta.dir, "../../../src/runner/subprocess.ts"));
  const start = `const checker = (await import(${module})).createTypeChecker(${JSON.stringify(SDK)}, 60_000);`;
  return Bun.spawn([process.execPath, "-e", start + script], { stdout: "pipe" });
}

test("a parent that never closes the checker gets its answer, and exits", async () => {
  const parent = startParent(`const stop = new AbortController();
    checker.check("unknown", stop.signal).then((findings) => {
      console.log(findings.length);
      checker.check(${JSON.stringify(ENDLESS)}, stop.signal);
      setTimeout(() => stop.abort(), 50);
    });`);
  expect([await parent.stdout.text(), await parent.exited]).toEqual(["1\n", 0]);
});

test.skipIf(process.platform !== "linux")("a busy checker dies with its parent", async () => {
  const parent = startParent(`const { signal } = new AbortController();
    await checker.check("unknown", signal);
    console.log("ready");
    await checker.check(${JSON.stringify(ENDLESS)}, signal);`);
  await parent.stdout.getReader().read();
  const child = Number(await Bun.file(`/proc/${parent.pid}/task/${parent.pid}/children`).text());
  const commandLine = () =>
    Bun.file(`/proc/${child}/cmdline`)
      .text()
      .catch(() => "");
  expect(await commandLine()).toContain("--internal-typecheck");
  const ticks = async () => Number((await Bun.file(`/proc/${child}/stat`).text()).split(") ")[1].split(" ")[11]);
  const before = await ticks();
  await until(async () => (await ticks()) > before + 5);
  parent.kill("SIGKILL");
  await until(async () => (await commandLine()) === "");
});
