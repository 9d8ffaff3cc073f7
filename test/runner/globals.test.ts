import { expect, test } from "bun:test";
import fc from "fast-check";
import { limitedRunner, sharedRunner } from "./running.ts";

const run = sharedRunner();
const SLEEP = "const sleep = (ms) => new Promise((done) => setTimeout(done, ms));";

test.each([
  [
    "const u = new URL('../b?q=1', 'https://bücher.example/a/c'); u.searchParams.set('r', 'é'); u",
    "https://xn--bcher-kva.example/b?q=1&r=%C3%A9",
  ],
  ["[...new URLSearchParams({ a: '1' })]", [["a", "1"]]],
  ["[btoa('hi'), atob('aGk=')]", ["aGk=", "hi"]],
  ["try { atob('*') } catch (e) { e.name }", "InvalidCharacterError"],
  ["const a = { m: new Map([[1, 2]]) }; a.a = a; const b = structuredClone(a); [b.a === b, b.m.get(1)]", [true, 2]],
  ["new TextDecoder().decode(new (globalThis as any).TextEncoder().encode('é😀'))", "é😀"],
  [`${SLEEP} const t = performance.now(); await sleep(5); performance.now() - t >= 5`, true],
  [`${SLEEP} Promise.race([tools.wait({ ms: 300 }), sleep(1).then(() => "late")])`, "late"],
  [`${SLEEP} Promise.race([tools.echo(1), sleep(1e6)])`, 1],
  ["let n = 0; new Promise((done) => { const id = setInterval(() => ++n > 2 && done(clearInterval(id) ?? n), 1) })", 3],
  ["setInterval(() => {}, 1); const again = () => setTimeout(again, 50); again(); 1", 1],
])("%s", async (code, value) => {
  expect(await run(code)).toMatchObject({ ok: true, value });
});

test("any bytes decode as they do outside", async () => {
  const decodes = fc.asyncProperty(fc.uint8Array({ min: 120, maxLength: 40 }), async (bytes) => {
    const { value } = await run(`const d = new TextDecoder();
      [${bytes}].map((b) => d.decode(Uint8Array.of(b), { stream: true })).join("") + d.decode()`);
    expect(value).toBe(new TextDecoder().decode(bytes));
  });
  await fc.assert(decodes, { seed: 1, numRuns: 30 });
});

test("a short leftover timer runs, and a long one is reported", async () => {
  const { finished, printed } = await run("setTimeout(() => tools.echo(1), 20); setTimeout(() => tools.echo(2), 1e5)");
  expect([finished, printed]).toEqual([[1], [expect.stringContaining("1 timer")]]);
});

test("the time-out that lost a race gets no note, and a race's own failure still shows", async () => {
  const late = "new Promise((_, fail) => setTimeout(() => fail(new Error('late')), 1e5))";
  expect(await run(`await Promise.race([tools.echo(1), ${late}])`)).toMatchObject({ value: 1, printed: [] });
  expect((await run(`void Promise.race([Promise.reject(new Error("no")), ${late}]); return 1`)).ok).toBe(false);
});

test("waiting on a timer is the program's own time only while no call runs", async () => {
  const limited = limitedRunner({ seconds: 0.3 });
  expect((await limited(`${SLEEP} await Promise.all([sleep(400), tools.wait({ ms: 450 })])`)).ok).toBe(true);
  expect((await limited(`${SLEEP} await sleep(1e5)`)).error.kind).toBe("timeout");
});

test("the console formats, groups, counts and makes tables", async () => {
  expect((await run("console.log('%s: %d%%', 'a', '5', 6)")).printed).toEqual(["a: 5% 6"]);
  const { printed } = await run("console.group('g'); console.count(); console.groupEnd(); console.table([{ a: 1 }])");
  expect(printed).toEqual(["g", "  default: 1", "(index) | a\n0 | 1"]);
});

test("state comes back when it changed, also after a throw", async () => {
  const given = { state: '{"n":1}', inputs: { a: "x" } };
  expect((await run("state.n", given)).state).toBeUndefined();
  expect(await run("state.n += inputs.a; throw 1", given)).toMatchObject({ ok: false, state: '{"n":"1x"}' });
});

test("state loses nothing silently", async () => {
  const { state, printed } = await run("state.seen = new Set([1])");
  expect([state, printed]).toEqual(['{"seen":[1]}', [expect.stringContaining("seen (Set)")]]);
  const large = await run("state.text = 'é'.repeat(6e5)");
  expect([large.state, large.error.message]).toEqual([undefined, expect.stringContaining("1 MB")]);
});

test.each([
  ["await Promise.all([1, 2].map((n) => atomic(() => tools.echo(n))))", "begin 1 keep begin 2 keep"],
  [
    "await atomic(async () => { await atomic(() => { throw 1 }).catch(() => tools.echo(1)) })",
    "begin begin undo 1 keep",
  ],
  ["await atomic(async () => { atomic(() => tools.echo(1)) })", "begin begin 1 keep keep"],
  [
    `${SLEEP} const slow = async () => { await tools.echo(1); await sleep(10); await tools.echo(2) };
    await atomic(() => Promise.all([slow(), Promise.reject(0)])).catch(() => tools.echo(3))`,
    "begin 1 2 undo 3",
  ],
])("%s brackets its calls", async (code, calls) => {
  const { error, finished } = await run(code);
  expect([error, finished.join(" ")]).toEqual([undefined, calls]);
});

test("the failure of an un-awaited atomic shows", async () => {
  expect((await run("atomic(() => tools.read_file()); return 1")).error.kind).toBe("tool");
});
