import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import fc from "fast-check";
import { CommandTable } from "#conversation/commands/table.ts";
import { scriptText } from "#extensions/saved/save-script.ts";
import { inputsFor, readScript } from "#extensions/saved/scripts.ts";
import { compile } from "#runner/compile.ts";
import { talking } from "../conversation/talking.ts";
import { OPEN, product } from "../support/product.ts";
import { workerPlugin } from "./plugins/rig.ts";

const ROOT = `${import.meta.dir}/../..`;
const STAMP = `/**\n * Writes a stamp.\n * @input file Where\n * @input [text="a b"]\n */
await tools.write_file({ path: inputs.file, content: inputs.text });\nreturn "stamped " + inputs.file;`;

test("a script runs by name with its inputs, under the guards, and a file of that name wins", async () => {
  const p = product({ ".agent/scripts/stamp.ts": `\ufeff${STAMP.replaceAll("\n", "\r\n")}` });
  const run = (...inputs) => p.cli(["run", "stamp", ...inputs.flatMap((input) => ["--input", input])]);
  const [good, denied, missing, stray, listed] = await Promise.all([
    run("file=a=1.txt"),
    run("file=.env"),
    run(),
    run("fiel=a"),
    p.cli(["scripts"]),
  ]);
  expect([good.stdout, p.read("a=1.txt"), denied.code, p.exists(".env")]).toEqual([
    "stamped a=1.txt\n",
    "a b",
    1,
    false,
  ]);
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining("file=…  Where") });
  expect(stray).toMatchObject({ code: 2, stderr: expect.stringContaining("has no input fiel") });
  expect(listed.stdout).toMatch(/stamp +Writes a stamp\.\n +file=… \[text=…\] \(project\)/);
  p.write({ stamp: "return 'the file'" });
  expect((await run()).stdout).toBe("the file\n");
});

test("/NAME needs no goal and no request, and the model's next program is gated again", async () => {
  const write = { code: 'await tools.write_file({ path: "c", content: "" })' };
  const t = await talking([write, { text: "Done." }], { files: { ".agent/scripts/stamp.ts": STAMP } });
  const table = new CommandTable(t.talk);
  expect(await table.run('/stamp text="x y" b.txt')).toEqual({ type: "text", text: "stamped b.txt" });
  await t.talk.idle();
  expect([t.p.read("b.txt"), t.requests.length]).toEqual(["x y", 0]);
  await t.say("Write");
  expect(t.all("call").at(-1)).toMatchObject({ decision: "deny", rule: "discipline" });
});

test("run_script is declared only with a script, and runs it inside the program", async () => {
  const bare = await talking([{ text: "Hi." }]);
  await bare.say("Hello");
  expect(JSON.stringify(bare.requests)).not.toContain("run_script");

  const code = `${OPEN}const run = (name, inputs) => tools.run_script({ name, inputs }).catch((e) => e.code ?? e.message);
    await atomic(async () => { await run("stamp", { file: "undone" }); throw 1; }).catch(() => {});
    return [await run("outer"), await run("stamp", { file: ".env" }), await run("stamp"), inputs]`;
  const files = {
    ".agent/scripts/stamp.ts": STAMP,
    "../config/scripts/outer.ts":
      '// Calls another.\nexport default () => tools.run_script({ name: "stamp", inputs: { file: btoa("abc") } });',
  };
  const t = await talking([{ code }, { text: "Done." }], { files });
  await t.say("Stamp");
  expect(t.requests[0].messages[0].content).toContain(
    "- outer(): Calls another.\n- stamp(file, text?): Writes a stamp.",
  );
  expect(t.all("result")[0].value).toEqual(["stamped YWJj", "denied", "failed", {}]);
  expect([t.p.exists("undone"), t.p.read("YWJj")]).toEqual([false, "a b"]);
});

test("/save keeps the last good program, with named inputs", async () => {
  const count = { code: 'const text = await tools.read_file({ path: "docs/a.txt" });\nreturn text.length;' };
  const replies = [count, { code: "throw 1" }, { code: OPEN }, { text: "3" }];
  const t = await talking(replies, { files: { "docs/a.txt": "abc", "docs/b.txt": "abcde" } });
  const table = new CommandTable(t.talk);
  expect((await table.run("/save count")).text).toContain("No program");
  await t.say("Count");
  expect((await table.run("/save count file=z.txt")).text).toContain('has no "z.txt"');
  expect((await table.run("/save count file=a.txt Counts it's letters")).text).toStartWith(
    "Saved .agent/scripts/count.ts",
  );
  expect(t.p.read(".agent/scripts/count.ts")).toStartWith(`/**\n * Counts it's letters\n * @input [file="a.txt"]\n */`);
  expect((await table.run("/count b.txt")).text).toBe("5");
  await t.talk.idle();
  const again = await table.run("/save count");
  expect([again.type, (await table.run(again.line)).tone]).toEqual(["confirm", "good"]);
});

test("a program that leans on a failed one's results is not saved", () => {
  const save = (code) => () => scriptText({ code }, { description: "", inputs: {} });
  expect(save("return recovered[0].length")).toThrow("cannot run alone");
  expect(save("const recovered = [1]; return recovered[0]")).not.toThrow();
});

test("a saved program gives what it gave, whatever its input holds", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."a$`{}\\\"'*/]\n é") });
  const property = fc.asyncProperty(text, text.filter(Boolean), async (before, value) => {
    const code = `return ${JSON.stringify(`${before}-${value}`)}`;
    const script = readScript({ text: scriptText({ code }, { description: before, inputs: { x: value } }) });
    const program = new Function("inputs", `return ${compile(script.text, []).source}`)(inputsFor(script, {}));
    expect(await program({ watch: (promise) => promise })).toBe(`${before}-${value}`);
  });
  await fc.assert(property, { seed: 19 });
});

test("a dry run prints what files and commands would change, and keeps nothing", async () => {
  const p = product({ a: "old\n", ".agent/scripts/STAMP.TS": STAMP });
  const stdin = `await tools.write_file({ path: "a", content: "new\\n" });
    await tools.run_shell({ command: "cat a > b" });
    return await tools.memory_set({ key: "k", value: "v" }).catch((error) => error.rule)`;
  const [plain, json] = await Promise.all([
    p.cli(["run", "-", "--dry-run", "-y"], { stdin }),
    p.json(["run", "stamp", "--dry-run", "--input", "file=c"]),
  ]);
  expect(plain).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^dry-run\ndiff .*-old\n\+new\n.*b\/b\n.*\+new\n$/s),
    stderr: expect.stringContaining("ignored files"),
  });
  expect(json.events.slice(-2)).toMatchObject([
    { type: "dry_run", diff: expect.stringContaining("+a b") },
    { type: "done" },
  ]);
  expect([p.read("a"), p.exists("b"), p.exists("c")]).toEqual(["old\n", false, false]);
});

test("no plugin's hook follows the calls of a dry run, since it would work on the real files", async () => {
  const p = product(workerPlugin("w", { hooks: { after_tool: ["*"] } }, 'return { note: "formatted" }'));
  const told = async (...flags) => JSON.stringify((await p.run('await tools.list_dir({ path: "." })', flags)).events);
  expect((await Promise.all([told(), told("--dry-run")])).map((text) => text.includes("formatted"))).toEqual([
    true,
    false,
  ]);
});

test("with the declaration file, tsc passes the shipped scripts and finds a mistake", async () => {
  const p = product({ "s/wrong.ts": 'console.log(new URL(inputs.u).host);\nawait tools.read_file({ file: "a" });' });
  cpSync(`${ROOT}/shipped-scripts`, p.path("s"), { recursive: true });
  expect((await p.cli(["sdk", "--out", "s"])).code).toBe(0);
  const tsc = Bun.spawn([`${ROOT}/node_modules/.bin/tsc`, "-p", "s"], { cwd: p.root });
  expect((await tsc.stdout.text()).trim().split("\n")).toEqual([expect.stringMatching(/^s\/wrong\.ts\(2,.*'file'/)]);
});

test("searches in a private copy see its changes, and keep to the ignore rules", async () => {
  const p = product({ ".gitignore": "/src/made.js\n", "src/a.js": "f(1);\n", "src/made.js": "f(2);\n" });
  const code = `await tools.write_file({ path: "src/b.js", content: "f(3);" });
    const found = [
      await tools.grep({ pattern: "f" }),
      await tools.grep({ pattern: "f", path: "src" }),
      await tools.find_code({ pattern: "f($A)" }),
    ];
    return found.map((hits) => hits.map((hit) => hit.path).join());`;
  expect(await p.value(code, ["--dry-run"])).toEqual(Array(3).fill("src/a.js,src/b.js"));
});
