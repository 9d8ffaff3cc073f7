import { expect, test } from "bun:test";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "#test/support/package.ts";
import { OPEN, product } from "#test/support/product.ts";
import { lacks } from "#test/support/programs.ts";

const env = { PATH: `${join(ROOT, "node_modules/.bin")}:${process.env.PATH}` };
const PLACES = "const places = (found) => found.map(({ path, line }) => path + ':' + line);\n";
const run = (t, code) => t.value(`${OPEN}${PLACES}${code}`, ["--typecheck", "off"], { env });

/** With TypeScript 5 installed in it: this project's own compiler has no tsserver. */
function typescriptProject(files) {
  const t = product({ "tsconfig.json": '{ "compilerOptions": { "strict": true, "lib": ["es5"] } }', ...files });
  fs.mkdirSync(t.path("node_modules"));
  t.link(dirname(dirname(fs.realpathSync(Bun.which("tsserver")))), "node_modules/typescript");
  return t;
}

test.skipIf(lacks("tsserver"))(
  "TypeScript: a rename from an import goes through exports, and spares properties",
  async () => {
    const t = typescriptProject({
      "a.ts": '\ufeffconst face = "😀"; export function total() { return face; }\r\n',
      "index.ts": 'export { total } from "./a";\n',
      "b.ts": 'import { total } from "./index";\nexport const box = { total };\nbox.total();\n',
      "c.ts": "export const total = 2;\n",
    });
    const seen = await run(
      t,
      `const at = { path: "b.ts", line: 1, name: "total" };
    const seen = [places(await tools.definition(at))];
    await atomic(async () => { await tools.rename_symbol({ ...at, to: "undone" }); throw 0; }).catch(() => {});
    seen.push((await tools.rename_symbol({ ...at, to: "amount" })).paths, await tools.diagnostics());
    await tools.delete_file({ path: "a.ts" });
    seen.push(places(await tools.diagnostics({ paths: ["index.ts"] })));
    await tools.write_file({ path: "a.ts", content: "export function amount() {}" });
    return [...seen, places(await tools.diagnostics({ paths: ["index.ts"] }))];`,
    );
    expect(seen).toEqual([["a.ts:1"], ["a.ts", "b.ts", "index.ts"], [], ["index.ts:1"], []]);
    expect(["index.ts", "b.ts", "c.ts"].map(t.read)).toEqual([
      'export { amount } from "./a";\n',
      'import { amount } from "./index";\nexport const box = { total: amount };\nbox.total();\n',
      "export const total = 2;\n",
    ]);
  },
);

test.skipIf(lacks("tsserver"))("a rename names the lines where the old name stays", async () => {
  const t = typescriptProject({ "a.ts": 'export function total() {}\nexport const label = "total";\ntotal();\n' });
  const code = `${OPEN}await tools.rename_symbol({ path: "a.ts", line: 1, name: "total", to: "sum" })`;
  const { events } = await t.run(code, ["--typecheck", "off"], { env });
  expect(events.filter(({ type }) => type === "notice").map(({ text }) => text)).toEqual([
    'total stays where it is not this symbol:\na.ts:2:export const label = "total";',
  ]);
});

test.skipIf(lacks("tsserver"))(
  "errors that a program's edit caused come with a report, and old ones do not",
  async () => {
    const t = typescriptProject({
      "a.ts": "export const size = 1;\n",
      "b.ts": 'import { size } from "./a";\nconst old: boolean = 0;\nexport const n: number = size;\n',
    });
    const edit = `${OPEN}await tools.edit_file({ path: "a.ts", old_string: "1", new_string: "'one'" })`;
    // A check that is late comes with the next report, and this call waits for it.
    const wait = { code: 'await tools.definition({ path: "a.ts", line: 1, name: "size" })' };
    const { requests } = await t.agent([wait, { code: edit }, wait], ["--typecheck", "off"], { env });
    const told = requests.at(-1).messages.flatMap(({ role, content }) => (role === "tool" ? content : []));
    expect(told.join("\n").match(/^(New errors|b\.ts).*/gm)).toEqual([
      "New errors after your changes:",
      "b.ts:3: Type 'string' is not assignable to type 'number'.",
    ]);
  },
);

test.skipIf(lacks("tsserver"))(
  "in an attempt the server reads the copy, and reports the errors made there",
  async () => {
    const t = typescriptProject({ "a.ts": "export const size = 1;\n" });
    const write = (path, content) => `await tools.write_file(${JSON.stringify({ path, content })});`;
    const wait = 'return await tools.definition({ path: "b.ts", line: 1, name: "size" })';
    const replies = [
      { code: 'await tools.task({ description: "a", prompt: "Work.", isolate: true })' },
      { code: write("b.ts", 'import { size } from "./a";\nexport const n: number = size;\n') + wait },
      { code: `await tools.edit_file({ path: "a.ts", old_string: "1", new_string: "'one'" })` },
      { code: wait },
    ];
    const { requests } = await t.agent(replies, ["--preset", "basic", "--typecheck", "off"], { env });
    expect(JSON.stringify(requests[4].messages)).toContain("b.ts:2: Type 'string' is not assignable");
    expect([t.read("a.ts"), t.exists("b.ts")]).toEqual(["export const size = 1;\n", false]);
  },
);

test("Python: references and a rename keep a BOM and CRLF, and count columns in UTF-16", async () => {
  const files = (name) => ({
    "a.py": `\ufeffdef ${name}(): return 1\r\n`,
    "b.py": `from a import ${name}\r\nx: str = "😀é" and ${name}()\r\n`,
  });
  const t = product(files("total"));
  const seen = await run(
    t,
    `const at = { path: "b.py", line: 2, name: "total" };
    const found = places(await tools.references(at));
    await tools.rename_symbol({ ...at, to: "amount" });
    return [found, places(await tools.diagnostics())];`,
  );
  expect(seen).toEqual([["a.py:1", "b.py:1", "b.py:2"], ["b.py:2"]]);
  for (const [name, text] of Object.entries(files("amount"))) expect(t.read(name)).toBe(text);
});

test.skipIf(lacks("clangd"))("C: a rename reaches every file with no compilation database", async () => {
  const t = product({
    "a.h": "int total(void);\n",
    "a.c": '#include "a.h"\nint total(void) { return 1; }\n',
    "b.c": '#include "a.h"\nint main(void) { return total(); }\n',
  });
  const seen = await run(
    t,
    `const { paths } = await tools.rename_symbol({ path: "a.c", line: 2, name: "total", to: "amount" });
    const before = await tools.diagnostics();
    await tools.write_file({ path: "a.h", content: "int amount(int n);\\n" });
    return [paths, before, places(await tools.diagnostics({ paths: ["b.c"] }))];`,
  );
  expect(seen).toEqual([["a.c", "a.h", "b.c"], [], ["b.c:2"]]);
});

function scripted() {
  const t = product({ "a.toy": "fine\ncrash\nhang\nwrite\n", "private/b.toy": "secret\n", "a.go": "package a\n" });
  const command = [process.execPath, join(import.meta.dir, "scripted-server.ts")];
  const language_servers = { toy: { command, extensions: [".toy"] }, go: { command: "no-such-gopls" } };
  t.write({ "../config/settings.json": JSON.stringify({ language_servers, language_server_timeout: 4 }) });
  t.policy([{ id: "private", decision: "deny", paths: ["private/**"] }]);
  return t;
}

const ASK = `const ask = (name, line, path = "a.toy") => tools.definition({ path, line, name }).then(places, (error) => error.message);\n`;

test.skipIf(lacks("bwrap"))(
  "a server is waited for, filtered and kept from writing, and a crash or a hang costs one call",
  async () => {
    const t = scripted();
    const calls = `[["fine", 1], ["crash", 2], ["fine", 1], ["hang", 3], ["fine", 1], ["write", 4], ["fine", 2], ["a", 1, "a.go"]]`;
    expect(
      await run(t, `${ASK}const seen = []; for (const call of ${calls}) seen.push(await ask(...call)); return seen`),
    ).toEqual([
      ["a.toy:1"],
      expect.stringMatching(/ended \(3\): out of cheese/),
      ["a.toy:1"],
      expect.stringContaining("did not answer in 4 s"),
      ["a.toy:1"],
      expect.stringContaining("EROFS"),
      "fine is not on line 2 of a.toy. It is on line 1.",
      expect.stringMatching(/no-such-gopls is not installed.*Meanwhile use grep/),
    ]);
    expect(t.exists("written")).toBe(false);
  },
);

test("with no sandbox, a server needs approval as any command does", async () => {
  const said = await scripted().value(`${PLACES}${ASK}return ask("fine", 1)`, [], { env: { CST_SANDBOX: "off" } });
  expect(said).toMatch(/needs approval.*commands: /);
});
