import { expect, test } from "bun:test";
import { until } from "#test/support/product.ts";
import { failureOf, isAlive, rig } from "./rig.ts";

function withTool(command, more = {}, variables = {}) {
  const tools = [{ name: "it", command, ...more }];
  const place = rig({ "../config/plugins/one/plugin.json": JSON.stringify({ tools }) }, variables);
  const { call } = place.load();
  return { ...place, run: (args?, signal?) => call("it", args, signal) };
}
const sh = (line) => ["sh", "-c", line];

test("a relative command is the plugin's own file, and runs in the workspace", async () => {
  for (const command of [["./where.sh"], ["where.sh"], ["sh", "where.sh"]]) {
    const { run, write, root } = withTool(command);
    write({ "../config/plugins/one/where.sh": "#!/bin/sh\npwd", "where.sh": "#!/bin/sh\necho wrong" }, 0o755);
    expect(await run()).toBe(`${root}\n`);
  }
});

test("a failure says why", async () => {
  expect(await failureOf(withTool(sh("echo sad >&2; exit 3")).run())).toEndWith("exited with code 3.\nsad");
  expect(await failureOf(withTool(["./absent"]).run())).toContain("one/absent was not found");
  expect(await failureOf(withTool(["./plugin.json"]).run())).toContain("is not executable");
  expect(await failureOf(withTool(["echo", "hi"], { output: {} }).run())).toContain("did not print JSON");
});

test("model keys are withheld", async () => {
  const printed = await withTool(["env"], {}, { OPENAI_API_KEY: "sk-0123456789", COLOUR: "red" }).run();
  expect(printed).toContain("COLOUR=red");
  expect(printed).not.toContain("sk-0123456789");
});

test("vast output is cut and says so, and input need not be read", async () => {
  const printed = await withTool(sh("yes | head -c 10000000")).run({ text: "x".repeat(2e6) });
  expect(printed.length).toBeLessThan(8.5e6);
  expect(printed.includes("characters of output dropped")).toBe(true);
});

test.each(["time-out", "cancel"])("the whole group dies on a %s", async (how) => {
  const timeout = how === "cancel" ? 60 : 1;
  const { run, read, exists } = withTool(sh("sleep 100 & echo $! > p; mv p pid; wait"), { timeout });
  const cancel = new AbortController();
  const failure = failureOf(run({}, cancel.signal));
  await until(() => exists("pid"));
  if (how === "cancel") cancel.abort();
  expect(await failure).toMatch(how === "cancel" ? /abort/ : /timed out after 1 s/);
  await until(() => !isAlive(read("pid").trim()));
});
