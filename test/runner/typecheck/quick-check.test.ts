import { expect, test } from "bun:test";
import fc from "fast-check";
import { BUILTIN_SDK } from "#generated/sdk.ts";
import { assembleSdk } from "#sdk-gen/assemble.ts";
import { createProgramCheck } from "#sdk-gen/check/check.ts";
import { isPlainlyRight } from "#sdk-gen/check/quick-check.ts";
import { signatureOf } from "#sdk-gen/check/shapes.ts";

const SDK = assembleSdk(BUILTIN_SDK);
const fullCheck = createProgramCheck(SDK);

const PLAIN = [
  `await tools.edit_file({ path: "a", old_string: "b", new_string: \`c\` })`,
  `await tools.edit_file({ path: "a", edits: [{ old_string: "b", new_string: inputs.text }] }); return 1`,
  `await tools.create_goal({ objective: "g", todos: ["a"] }).catch((error) => {}); return tools.get_goal()`,
  `await tools.todo_write({ todos: [{ content: "a", status: "completed" }] })`,
  `const { exitCode, stderr } = await tools.run_shell({ command: "make", timeout: 5 }); if (exitCode) throw new Error(stderr)`,
  `const r = await tools.run_shell({ command: "make" }); console.log(r.stdout.slice(-200)); return { code: r.exitCode }`,
  `const text = await tools.read_file({ path: "a" }); await tools.write_file({ path: "a", content: text.trim() + "\\n" })`,
  `for (const path of await tools.glob({ pattern: "*" })) await tools.move_file({ from: path, to: \`\${path}.old\` })`,
  `const [a, b] = await Promise.all([tools.read_file({ path: "a" }), tools.read_file({ path: "b" })]); return a.length + b["length"]`,
  `const hits = await tools.grep({ pattern: "a", literal: true }); return hits.length ? hits[0].text : JSON.stringify(hits)`,
  `const call = { path: "a" }, kind = "pause"; await tools.delete_file(call); await tools.update_goal({ action: kind })`,
];

test.each(PLAIN)("cleared without the compiler: %s", (code) => {
  expect([isPlainlyRight(code, SDK), fullCheck(code)]).toEqual([true, []]);
});

test.each([
  `await tools.delete_file({ path: "a", force: true })`,
  `await tools.delete_file({})`,
  `await tools.delete_file()`,
  `await tools.remove({ path: "a" })`,
  `await tools.update_goal({ action: "done" })`,
  `await tools.write_file({ path: "a", content: tools.read_file({ path: "b" }) })`,
  `const r = tools.run_shell({ command: "a" }); return r.stdout`,
  `return (await tools.run_shell({ command: "a" })).output`,
  `const { content } = await tools.read_file({ path: "a" })`,
  `{ const a = 1 } return a`,
])("left to the full check, which refuses it: %s", (code) => {
  expect([isPlainlyRight(code, SDK), fullCheck(code).length > 0]).toEqual([false, true]);
});

test("a declaration with syntax that is not understood gives no signature", () => {
  const sdk =
    "type T={next?:T}\na(a:T):Promise<void>\nb(a:{x:string}&{y:string}):Promise<void>\nc(a:{x:1|2}):Promise<void>";
  expect(["a", "b", "c", "d"].map((tool) => signatureOf(sdk, tool))).toEqual(Array(4).fill(undefined));
});

test("whatever is cleared after a few words of a plain program are changed, the full check clears too", () => {
  const wordsOf = (code) => code.match(/"[^"]*"|`[^`]*`|\w+|\s+|./g);
  const kindOf = (word) => (/^["`\d]|^true$/.test(word) ? "value" : /^\w/.test(word) ? "name" : "sign");
  const words = [...new Set(PLAIN.flatMap(wordsOf))];
  const names = words.filter((word) => kindOf(word) === "name");
  const values = [...words.filter((word) => kindOf(word) === "value"), "null", "[]", "{}", "/a/", "-1", ...names];
  const others = { name: [...names, ""], value: values, sign: ["", "?.", "+", "||", ",", ";"] };
  const natural = fc.noBias(fc.nat());
  const edits = fc.array(fc.tuple(natural, natural), { minLength: 1, maxLength: 2 });
  const cleared = new Set();
  const check = (first, second, changes) => {
    const parts = wordsOf(second ? `${first};\n${second}` : first);
    for (const [where, which] of changes) {
      const choices = others[kindOf(parts[where % parts.length])];
      parts[where % parts.length] = choices[which % choices.length];
    }
    const code = parts.join("");
    if (cleared.has(code) || !isPlainlyRight(code, SDK)) return;
    cleared.add(code);
    expect(fullCheck(code)).toEqual([]);
  };
  const program = fc.constantFrom(...PLAIN);
  const numRuns = Number(process.env.QUICK_CHECK_RUNS ?? 1500);
  fc.assert(fc.property(program, fc.option(program, { freq: 2 }), edits, check), { seed: 1, numRuns });
  expect(cleared.size).toBeGreaterThan(numRuns / 40);
});
