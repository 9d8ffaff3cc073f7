import { describe, expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createCodeMode } from "#integrations/code-mode/index.ts";
import { product, until } from "#test/support/product.ts";
import { connect, isAlive } from "../mcp-server/connect.ts";

const ROOT = join(import.meta.dir, "..", "..", "..");
const MANUAL = readFileSync(join(ROOT, "docs/embedding/code-mode.md"), "utf8");
const examples = (language) =>
  [...MANUAL.matchAll(/```(\w+)\n(.*?)```/gs)].filter(([, name]) => name === language).map(([, , text]) => text);

/** Runs a script in a folder that has the built package, and no other. */
async function host(runtime, script, ...args) {
  const place = product({ "host.mjs": script });
  for (const part of ["package.json", "dist/lib"])
    cpSync(join(ROOT, part), place.path(`node_modules/cst-ptc/${part}`), { recursive: true });
  const child = Bun.spawn([runtime, "host.mjs", ...args], { cwd: place.root, env: place.env, timeout: 15_000 });
  const printed = await child.stdout.text();
  if (args[0] !== "killed") expect(await child.exited).toBe(0);
  return JSON.parse(printed);
}

describe.each([
  ["Node", "node"],
  ["Bun", process.execPath],
])("built, under %s", (_, runtime) => {
  const scene = (name) => host(runtime, readFileSync(join(import.meta.dir, "host.mjs"), "utf8"), name);

  test("the manual's example runs, and its process ends by itself", async () => {
    expect(await host(runtime, examples("js")[0])).toBe(3);
  });

  test("one function is exported, and the declarations are of the host's tools", async () => {
    const { names, declarations } = await scene("surface");
    expect(names).toEqual(["createCodeMode"]);
    expect(declarations).toContain("echo(a:{file:string}):Promise<string>");
    expect(declarations).not.toMatch(/atomic|read_file/);
  });

  test("every call is validated, guarded and kept in order", async () => {
    const { done, saving, failures, unasked, large } = await scene("calls");
    expect(done).toEqual(["slow", "quick", "yes.cfg"]);
    expect(saving.report).toMatch(/Refused: save: .*Off limits.*\nRefused: save: The user did not approve/);
    expect(failures.value).toEqual([expect.stringMatching(/^invalid: .*file/), "failed: The disk is full."]);
    expect(unasked.error.kind).toBe("denied");
    expect(large).toEqual([1e6 + 1, "7", true]);
  });

  test("limits and cancellation stop a program, and the next one runs", async () => {
    const kinds = ["timeout", "memory", "runtime", "runtime", "syntax", "aborted"];
    expect(await scene("limits")).toEqual({ kinds, after: expect.stringMatching(/^undefined/) });
  });

  test("the plan's tools open the gate", async () => {
    expect(await scene("gate")).toEqual([false, true]);
  });

  test("a busy child ends with its host", async () => {
    const pid = await scene("killed");
    expect(await until(() => !isAlive(pid))).toBe(true);
  });
});

test("wrong options are refused at once", () => {
  const guard = { check() {}, record() {} };
  const tool = { name: "a", description: "", parameters: {}, run() {} };
  expect(() => createCodeMode({ tools: [] })).toThrow("a guard");
  expect(() => createCodeMode({ guard, tools: [tool, tool] })).toThrow("is taken");
  expect(() => createCodeMode({ guard, tools: [{ ...tool, parameters: undefined }] })).toThrow("JSON Schema");
  expect(() => createCodeMode({ guard, tools: [], limits: { seconds: 0 } })).toThrow("above 0");
});

test.each(examples("json"))("the manual's server entry works: %#", async (entry) => {
  const [{ args }] = Object.values(JSON.parse(entry).mcpServers);
  const env = { PATH: `${join(ROOT, "node_modules/.bin")}:${process.env.PATH}` };
  const { tools } = await (await connect(product(), args, { env })).listTools();
  expect(tools.map(({ name }) => name)).toContain(args[0] === "mcp" ? "run_code" : "read_text_file");
});
