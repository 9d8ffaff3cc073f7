import { expect, test } from "bun:test";
import fc from "fast-check";
import { unfence } from "#sdk-gen/unfence.ts";
import { sharedRunner } from "./running.ts";

const run = sharedRunner();
const ONE = "await tools.echo(1)";
const MAIN = `async function main() { return ${ONE} }\n`;

test.each([
  `Here's the \`code\`:\n\`\`\`ts\nreturn ${ONE}\n\`\`\`\nThat's all.`,
  `/*\n\`\`\`\nno\n\`\`\`\n*/ return ${ONE}`,
  `#!/usr/bin/env bun\n${ONE} // end`,
  `try { ${ONE} } catch { 2 } finally { 3 }`,
  `if (false) 2; else if (true) { ${ONE} }`,
  `(async () => ${ONE})()`,
  "tools.echo(0).then((n) => n + 1)\nfunction unused() { return tools.echo(2) }",
  MAIN,
  `${MAIN}main`,
  `${MAIN}void main()`,
  `${MAIN}main().catch(console.error);`,
  `${MAIN}main()\nconsole.log("started")`,
  `${MAIN}export default main;\nawait main()`,
  `${MAIN}export { main as default }`,
  `export const main = async () => ${ONE}`,
  `const n = 1; const get = (x) => tools.echo(x); async function go() { return get(n) }`,
  `async ({ tools }) => ${ONE};`,
  `async function (tools) { return ${ONE} }`,
  `export default async function () { return ${ONE} }`,
  `export default ${ONE}`,
  `import type { A } from "a"; import { tools } from "sdk"; export interface B {}\n${ONE}`,
  `namespace A { export namespace B { export let n = 0 } export function up() { B.n++ } }\nA.up(); tools.echo(A.B.n)`,
  `const state = 1, inputs = 2; const require = (n) => n; tools.echo(require(state))`,
])("%j makes one call and gives its value", async (code) => {
  const { error, value, finished } = await run(code);
  expect([error, value, finished.length]).toEqual([undefined, 1, 1]);
});

test.each([
  ["const a = 1;\n{ a }", { a: 1 }],
  ["const a = 1\n{ a: a as number, b: 2 };", { a: 1, b: 2 }],
  ["let a; a = 1", undefined],
  ["const a = await tools.echo(1); function helper() { throw 1 }", undefined],
  ["[typeof process, typeof require, typeof fetch]", ["undefined", "undefined", "undefined"]],
])("%j gives %j", async (code, value) => {
  expect(await run(code)).toMatchObject({ ok: true, value });
});

test.each([
  ["Look:\n```js\nnull.x\n```", 3, "TypeError"],
  ["export default\nasync () => {\n null.x }", 3, "TypeError"],
  ["\nawait tools.readFile({})", 2, "No such file."],
  ["\nimport fs from 'node:fs/promises'", 2, "tools.read_file"],
  ["\nconst cp = require('child_process')", 2, "tools.run_shell"],
  ["\nawait import('fs')", 2, "tools.read_file"],
  ["\nprocess.cwd()", 2, "tools.run_shell"],
  ["\nread_file({})", 2, "tools.read_file"],
  ["\ntools.bash({})", 2, "tools.run_shell"],
])("%j fails on line %p, naming %s", async (code, line, words) => {
  expect((await run(code)).error).toMatchObject({ line, message: expect.stringContaining(words) });
});

test("unfencing only ever blanks whole lines", () => {
  const line = fc.oneof(fc.constantFrom("```", "```ts", "~~~", "`", "/*", "*/"), fc.string());
  const keepsLines = fc.property(fc.array(line, { minLength: 1 }), (lines) => {
    const kept = unfence(lines.join("\n")).split("\n");
    expect(kept.map((text, index) => text || lines[index])).toEqual(lines);
  });
  fc.assert(keepsLines, { seed: 1 });
});

test("a type argument is stripped, though the line would also parse as JavaScript", async () => {
  expect(await run('const same = (x) => x; return same<string>("a")')).toMatchObject({ ok: true, value: "a" });
});
