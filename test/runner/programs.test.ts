import { expect, test } from "bun:test";
import fc from "fast-check";
import { sharedRunner } from "./running.ts";

const run = sharedRunner();

test.each([
  ["enum E { A, B }\nconst id = <T,>(x: T): T => x;\nreturn id(E.B satisfies E as number);", 1],
  ["class P { constructor(private n: number) {} async get() { return this.n } }\nreturn new P(2).get()", 2],
  [
    "class A { x = 1\n async ['m']() { return this.x } static async s() { return 2 } }\nreturn await new A().m() + await A.s()",
    3,
  ],
  [
    "const o = { async f() { return arguments[0] }, g: async x => async y => ({ n: x + y }) }; return (await (await o.g(await o.f(1)))(3)).n",
    4,
  ],
  ["async function* g() { yield 5 } for await (const n of g()) return n // end", 5],
  ["const f = async()=>new Promise(r=>r(6)); try { throw(1) } catch { return f() }", 6],
  ["const late = tools.read_file(); await tools.wait({ ms: 5 }); try { await late } catch { return 7 }", 7],
  ["try { await Promise.all([tools.read_file(), tools.refused()]) } catch { return 8 }", 8],
  [
    "const f = async () => { throw 1 }; await Promise.allSettled([f()]); return f().finally(() => {}).catch(() => 9)",
    9,
  ],
  ["return 'a\0\ud800b'", "a\0\ud800b"],
  ["", undefined],
])("runs %j", async (code, value) => {
  expect(await run(code)).toMatchObject({ ok: true, value });
});

test.each([
  ["const a = 1;\nconst b = ;", "syntax", 2, "Unexpected"],
  ["let a;\r\n\r\nlet a;", "syntax", 3, "already"],
  ["1;\n}); (function () {", "syntax", 2, "SyntaxError"],
  ["type A = {\n a: 1\n};\nenum E {\n A\n}\nthrow new Error('boom')", "runtime", 7, "boom"],
  ["const a: any = null;\nawait tools.echo({});\na.b.c;", "runtime", 3, "TypeError"],
  ["const a = 1;\n\nmissing;", "runtime", 3, "missing"],
  ["const a = 1;\nlet z;\nconst { q } = z", "runtime", 3, "TypeError"],
  ["const a = 1;\nlet z;\nconst all = [...z]", "runtime", 3, "TypeError"],
  ["const a = 1;\nlet z;\nreturn [...z]", "runtime", 3, "TypeError"],
  ["const a = 1;\nlet z;\nif ('a' in z) {}", "runtime", 3, "TypeError"],
  ["const a = 1;\nlet z = [null];\nfor (const { q } of z) {}", "runtime", 3, "TypeError"],
  ["\nJSON.parse('{')", "runtime", 2, "SyntaxError"],
  ["\nthrow { code: 4 }", "runtime", 2, "code: 4"],
  ["\nawait Promise.reject('no')", "runtime", 2, "no"],
  ["const p =\n tools.refused();\nawait p", "denied", 2, "Not now."],
  ["\nvoid tools.read_file(); return 1", "tool", 2, "No such file."],
  ["[1].forEach(async () => {\n await tools.read_file() })", "tool", 2, "No such file."],
  ["\ntools.read_file().then(() => {})", "tool", 2, "No such file."],
  ["\nPromise.all([tools.refused()])", "denied", 2, "Not now."],
  ["async function f() {\n null.x }\nf(); return 1", "runtime", 2, "TypeError"],
  ["new Promise((_, no) =>\n no(new Error('lost')))", "runtime", 2, "lost"],
  ["\nawait tools.read_fiel({})", "runtime", 2, "tools.read_file"],
  ["\nawait tools.echo({ n: 1n })", "tool", 2, "JSON"],
  ["const f = (n) => f(n + 1) + 1; f(0)", "runtime", 1, "stack overflow"],
  ["await new Promise(() => {})", "runtime", undefined, "never settle"],
])("%j fails as %s on line %p", async (code, kind, line, words) => {
  const { error } = await run(code);
  expect([error?.kind, error?.line, error?.message]).toEqual([kind, line, expect.stringContaining(words)]);
});

test("a refusal is a ToolError", async () => {
  const { value } = await run("try { await tools.refused() } catch (e) { return [e instanceof ToolError, e] }");
  expect(value).toEqual([
    true,
    { name: "ToolError", message: "Not now.", tool: "refused", code: "denied", rule: "freeze" },
  ]);
});

test("calls left un-awaited finish, and so do the calls they lead to", async () => {
  const { finished } = await run("tools.wait({ ms: 10 }).then(() => tools.wait({ ms: 1 })); return 1");
  expect(finished).toEqual([{ ms: 10 }, { ms: 1 }]);
});

test("a quick call is answered while a slow one runs", async () => {
  expect((await run("return Promise.race([tools.wait({ ms: 100 }), tools.wait({ ms: 1 })])")).value).toBe(1);
});

test("any text crosses both ways unchanged", async () => {
  const unit = fc.oneof(fc.constantFrom("\0", "\ud800", "\udc00", "\n", "\u2028", "\ufeff", "😀"), fc.string());
  const crosses = fc.asyncProperty(fc.string({ unit }), async (text) => {
    const { value, printed } = await run(
      `const s = await tools.echo(${JSON.stringify(text)}); console.log(s); return s`,
    );
    expect([value, printed]).toEqual([text, [text]]);
  });
  await fc.assert(crosses, { seed: 1, numRuns: 50 });
  expect((await run("return tools.echo('中😀'.repeat(3e5))")).value).toBe("中😀".repeat(3e5));
});

test("what JSON cannot hold is returned usefully", async () => {
  const { value } = await run(`const m = new Map([["a", new Set([1n])]]); m.set("m", m); const twice = {};
    return [m, new Map([[1, 2]]), new TypeError("t"), NaN, twice, twice, new Uint8Array(1)]`);
  expect(value).toEqual([
    { a: ["1"], m: "[Circular]" },
    [[1, 2]],
    { name: "TypeError", message: "t" },
    "NaN",
    {},
    {},
    [0],
  ]);
});

test("the console prints any value", async () => {
  const { printed } = await run(`const o: any = { n: 12n, a: { b: { c: { d: ["s"] } } } }; o.self = o;
    console.log("raw", o); console.error(new Map([["k", new Set([1])]]), undefined, new RangeError("r", { cause: 1 }))`);
  expect(printed).toEqual([
    "raw { n: 12n, a: { b: { c: { d: [ 's' ] } } }, self: [Circular] }",
    "Map(1) { 'k' => Set(1) { 1 } } undefined RangeError: r { [cause]: 1 }",
  ]);
});

test("a program finds nothing of the host", async () => {
  const { value } = await run(`const g = tools.echo.constructor("return globalThis")();
    return [["process", "Bun", "require", "fetch", "std", "os"].filter((name) => name in g),
      await import("node:fs").then(() => "loaded", () => "refused")]`);
  expect(value).toEqual([[], "refused"]);
});

test("tampering with built-ins confuses neither the host nor the next program", async () => {
  const tampered = await run(`globalThis.left = 1; JSON.stringify = JSON.parse = () => "}{";
    Object.prototype.toJSON = () => 5; Promise.prototype.then = Array.prototype.push = Map.prototype.set = null;
    Array.prototype[Symbol.iterator] = Function.prototype.call = globalThis.Promise = null;
    console.log("said"); return await tools.echo("back")`);
  expect(tampered).toMatchObject({ value: "back", printed: ["said"] });
  expect((await run("throw new Proxy({}, { getPrototypeOf() { throw 1 } })")).error.kind).toBe("runtime");
  expect((await run("return [typeof left, typeof {}.toJSON]")).value).toEqual(["undefined", "undefined"]);
});

test.each([
  "JSON.parse('['.repeat(1e6))",
  "let a = []; for (let i = 0; i < 1e5; i++) a = [a]; return a",
  "const f = async () => { await f() }; await f()",
])("the next program runs after %j", async (code) => {
  expect((await run(code)).ok).toBe(false);
  expect((await run("return 7")).value).toBe(7);
});

test("a string of many lines inside an object is printed raw", async () => {
  const { printed } = await run(`console.log({ stdout: 'a "b"\\n  c', line: "one\\n" })`);
  expect(printed.join()).toBe("{ stdout: `a \"b\"\n  c`, line: 'one\\n' }");
});
