import { expect, test } from "bun:test";
import { BUILTIN_SDK } from "#generated/sdk.ts";
import { assembleSdk } from "#sdk-gen/assemble.ts";
import { createProgramCheck } from "#sdk-gen/check/check.ts";

const check = createProgramCheck(assembleSdk(BUILTIN_SDK));
const SH = `tools.run_shell({ command: "ls" })`;
const READ = `tools.read_file({ path: "a" })`;
const GLOB = `tools.glob({ pattern: "*" })`;
const GREP = `tools.grep({ pattern: "x" })`;

test.each([
  [`await tools.edit_file({ file: "a" })`, "no field file. It takes { path, old_string?"],
  [`await tools.write_file({ path: "a" })`, "content must be given"],
  [`await tools.write_file({ path: "a", contents: "" })`, "Did you mean content?"],
  [`await tools.read_file()`, "needs an object, { path"],
  [`await tools.read_file("a")`, "must be an object, { path"],
  [`const path = "a"; await tools.read_file(path)`, "must be an object"],
  [`await tools.read_file({ path: "a", limit: "3" })`, "limit must be a number"],
  [`await tools.run_command({ command: "ls", args: "-l" })`, "args must be string[]"],
  [`await tools.update_goal({ action: "done" })`, `"complete"`],
  [`await tools.todo_write({ todos: ["a"] })`, "todos[] must be an object, { content, status }"],
  [`const todos = [{ content: "a", status: "done" }]; await tools.todo_write({ todos })`, `"completed"`],
  [`await tools.todo_write({ todos: ["a"].map((text) => ({ text, status: "pending" })) })`, "no field text"],
  [`await tools.write_file({ path: "a", content: await ${SH} })`, "content must be a string, not an object"],
  [`await tools.readFile({ file: "a" })`, "no field file"],
  [`const { glob } = tools; await glob({ glob: "*" })`, "no field glob"],
  [`return (await ${SH}).output`, "{ exitCode, stdout, stderr, timedOut, truncated?, job? }"],
  [`const r = await ${SH}; return { output: r.output }`, "no field output"],
  [`const r = await tools.runShell({ command: "ls" }); if (r.code !== 0) return 1`, "no field code"],
  [`const { exit_code } = await ${SH}`, "Did you mean exitCode?"],
  [`const file = await ${READ}; return file.content`, "it is a string"],
  [`const { files } = await ${GLOB}`, "array of string"],
  [`for (const hit of await ${GREP}) console.log(hit.file)`, "{ path, line, text"],
  [`for (const { file } of await ${GREP}) console.log(file)`, "no field file"],
  [`return (await ${GREP}).filter((hit) => hit.line > 1).map((hit) => hit.file)`, "no field file"],
  [`return (await ${GREP}).map(({ file }) => file)`, "no field file"],
  [`return ${SH}.then((r) => r.out)`, "no field out"],
  [`const [a, b] = await Promise.all([${READ}, ${SH}]); return b.text`, "no field text"],
  [`const all = await Promise.all(["a"].map((path) => tools.read_file({ path }))); all[0].text`, "a string"],
  [`const sh = (command) => tools.run_shell({ command }); return (await sh("ls")).output`, "no field output"],
  [`try { console.log((await ${SH}).output) } catch {}`, "no field output"],
  [`return ${GLOB}.length`, "await is missing"],
  [`return await ${READ}.split("\\n")`, "await is missing"],
  [`const { stdout } = ${SH}`, "await is missing"],
  [`for (const path of ${GLOB}) console.log(path)`, "await is missing"],
  [`const text = ${READ}; await tools.write_file({ path: "b", content: text })`, "(await text)"],
  [`return JSON.parse(${READ})`, "await is missing"],
  [`return "a" + ${READ}`, "await is missing"],
  [`async function load() { return [1] } return load().length`, "await is missing"],
  [`const total = 1; return totl`, "Did you mean total?"],
  [`return { missing }`, "missing is not defined"],
  [`await read_file({ path: "a" })`, "Write tools.read_file"],
  [`await tools.read_fiel({ path: "a" })`, "nearest is tools.read_file"],
  [`const fs = require("fs")`, "tools.read_file"],
  [`import fs from "node:fs"; fs.readFileSync("a")`, "tools.read_file"],
  [`await import("node:fs")`, "tools.read_file"],
  [`return process.env.HOME`, "tools.run_shell"],
  [`await fetch("https://example.com")`, "tools.web_fetch"],
  [`Buffer.from("a")`, "TextEncoder"],
  [`export default async function () { return (await ${SH}).output }`, "no field output"],
  [`async () => (await ${SH}).output`, "no field output"],
])("the mistake in %s is caught", (code, advice) => {
  expect(check(`\n${code}`)).toEqual([{ line: 2, message: expect.stringContaining(advice) }]);
});

test.each([
  `await tools.read_file({ path: 42 } as any); await (tools as any).nothing(); ((await ${SH}) as any).output`,
  `const r: any = await ${SH}; return r.output`,
  `const todos = [{ content: "a", status: "pending" }]; await tools.todo_write({ todos })`,
  `await tools.todo_write({ todos: [{ id: 1, content: "a", status: "pending" }] })`,
  `await tools.read_file({ path: "a", offset: undefined, limit: null, spare: null }); await tools.list_dir(null)`,
  `const args = {}; args.path = "a"; await tools.read_file(args); await tools.read_file({ ...args, limit: 1 })`,
  `let limit = "all"; limit = 3; await tools.read_file({ path: "a", limit })`,
  `const counts = {}; counts.a = 1; let x = null; x = "s"; const rows = []; rows.push(x.length, counts.b)`,
  `const r = await ${SH}; r.label = "a"; return r.label`,
  `const r = await ${SH}; Object.assign(r, JSON.parse("{}")); return r.label`,
  `const r = await ${SH}; for (const key of ["label"]) r[key] = 1; return r.label`,
  `const hits = await ${GREP}; hits.push({ note: 1 }); return hits.map((hit) => hit.note)`,
  `return (await ${GREP}).map((hit) => ({ ...hit, n: 1 })).map((hit) => hit.n)`,
  `let value = await ${READ}; value = JSON.parse(value); return value.name`,
  `const r = await ${SH}; return [r.output ?? r.stdout, r.a?.b, "x" in r ? r.x : 0, r.error && r.error.message]`,
  `const { output, stdout, code = 0 } = await ${SH}; return output || stdout`,
  `const r = await ${GLOB}; return Array.isArray(r) ? r : r.files`,
  `const r = await ${READ}; return typeof r === "string" ? r : r.content`,
  `const r = await ${SH}.catch((error) => ({ error })); return r.error`,
  `return (await Promise.allSettled([${READ}])).map((r) => [r.value, r.reason])`,
  `return (await ${GREP}).reduce((all, hit) => ({ ...all, n: all.n + hit.line }), {}).n`,
  `return (await ${READ}).match(/(?<a>.)/).groups.a + (await ${GLOB}).values().toArray().at(-1).toString()`,
  `const pending = ${READ}; const all = [pending]; return [await pending.finally(() => {}), await Promise.all(all)]`,
  `if (typeof process !== "undefined") process.exit(); if (tools.other) await tools.other()`,
  `try { require("fs"); await tools.read_file({}) } catch (error) { return error.code }`,
  `await tools.read_file({}).catch(() => {})`,
  `const tried = (call) => call.then(() => "ran", (e) => e.code); await tried(tools.read_file({}))`,
  `function load() { return require("fs") } try { load() } catch {}`,
  `for (const name of ["glob"]) await tools[name]({ any: 1 })`,
  `const tools = { a() {} }; const process = (x) => x; const state = 1; process(tools.a())`,
  `total = 1; globalThis.more = 2; { function inner() {} } return [total, more, inner()]`,
  `outer: for (const { a: b } of []) { continue outer } class A extends Error { #x = 1; y() { return this.#x } }`,
  `import type { Stats } from "node:fs"; enum E { A } const x: Unknown<Stats> = E.A; export { x }`,
  `return [new URL("a:b"), atob(""), structuredClone(inputs.a), state.n, performance.now(), Iterator, atomic]`,
  `const a = ; await tools.nothing()`,
])("the loose program %s passes", (code) => {
  expect(check(code)).toEqual([]);
});

test("lines count as written, through a fence and CRLF", () => {
  expect(check(`\`\`\`ts\r\nconst a = 1;\r\nreturn ${GLOB}.length;\r\n\`\`\``)).toMatchObject([{ line: 3 }]);
});

test("a tool that the session lacks is unknown", () => {
  const readOnly = createProgramCheck(assembleSdk(BUILTIN_SDK, ["read_file"]));
  expect(readOnly(`await ${SH}`)).toMatchObject([{ message: expect.stringContaining("does not exist") }]);
});

test("a field that merely looks alike is not offered", () => {
  expect(check(`(await ${GREP})[0].file`)).toMatchObject([{ message: expect.not.stringContaining("Did you mean") }]);
});
