import { expect, test } from "bun:test";
import { lastTold } from "../support/model.ts";
import { product } from "../support/product.ts";

const put = (path, content = "x") => `await tools.write_file(${JSON.stringify({ path, content })});\n`;
const MISTAKE = 'return (await tools.run_shell({ command: "ls" })).output';

test("a tool that is called directly runs as a program, through the guards", async () => {
  const call = (name, path) => ({ name, args: JSON.stringify({ path }) });
  const { requests } = await product({ a: "alpha", ".env": "A=1" }).agent([
    call("readFile", "a"),
    call("read_file", ".env"),
    { name: "get_goal", args: "" },
  ]);
  expect(requests.slice(1).map(lastTold)).toEqual(["alpha", expect.stringContaining("secrets"), "null"]);
});

test("a direct call whose arguments were cut does not run with none", async () => {
  const { results, requests } = await product().agent([{ name: "list_dir", args: '{"path":"s', finish: "length" }]);
  expect([results, lastTold(requests[1])]).toEqual([[], expect.stringContaining("cut off")]);
});

test("inputs carry raw text, state lasts even past a failure, and max_output sets the cap", async () => {
  const { results, requests } = await product().agent([
    { code: "state.kept = inputs.raw; throw new Error('boom')", inputs: { raw: "`${a}` \\n" } },
    { code: "return state.kept" },
    { code: "return 'x'.repeat(1e5)", max_output: 1e9 },
    { code: "return 'x'.repeat(1e5)", max_output: 500 },
  ]);
  expect(results[1].value).toBe("`${a}` \\n");
  expect(requests.slice(3).map((request) => Math.round(Buffer.byteLength(lastTold(request)) / 100))).toEqual([1000, 5]);
});

test("a type mistake stops the first change, even when the program catches everything", async () => {
  const p = product({ a: "" });
  const { result, calls } = await p.run(
    `await tools.read_file({ path: "a" });\ntry { ${put("b")} } catch {}\n${MISTAKE}`,
  );
  expect([result.error.kind, result.error.line, calls[0].ok, p.exists("b")]).toEqual(["type", 4, true, false]);
});

test("--typecheck says when: before a change, always, or never", async () => {
  const kind = async (code, mode) => (await product().run(code, ["--typecheck", mode])).result.error?.kind;
  expect([
    await kind(MISTAKE, "changes"),
    await kind(MISTAKE, "always"),
    await kind(put("a") + MISTAKE, "off"),
  ]).toEqual([undefined, "type", undefined]);
});

test("a program that fails at run time is told what the type check found", async () => {
  const { result } = await product().run(`${MISTAKE}.trim()`);
  expect(result.error).toMatchObject({ kind: "runtime", message: expect.stringMatching(/type check adds.*stdout/s) });
});

test("atomic takes back what tools and commands changed inside it, and nothing outside", async () => {
  const p = product({ a: "a", b: "b" });
  const inner = `await atomic(async () => { ${put("inner")} });`;
  const { result } = await p.run(
    `${put("kept")} await atomic(async () => { ${put("a")} ${inner} await tools.run_shell({ command: "rm b" }); throw 1; }).catch(() => {});`,
    ["-y"],
  );
  expect([p.read("a"), p.read("b"), p.exists("inner"), result.changed]).toEqual(["a", "b", false, ["kept"]]);
});

test("a program that is killed inside atomic leaves nothing half made", async () => {
  const p = product({ a: "a" });
  const { result } = await p.run(`await atomic(async () => { ${put("a")} for (;;); });`, ["--program-timeout", "0.5"]);
  expect([result.error.kind, p.read("a")]).toEqual(["timeout", "a"]);
});
