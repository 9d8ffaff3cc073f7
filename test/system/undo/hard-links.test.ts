import { expect, test } from "bun:test";
import { OPEN, product } from "#test/support/product.ts";

test
  .skipIf(process.platform !== "linux")
  .each([
    [["ln kept second && echo new > second"]],
    [["ln kept second", "(echo new; sleep 0.7; echo more) > second; rm second"]],
  ])("a file that is written by a name that a command gave it comes back: %j", async (commands) => {
  const p = product({ kept: "old" });
  const calls = commands.map((command) => `await tools.run_shell(${JSON.stringify({ command })});`);
  await p.value(OPEN + calls.join("\n"), [], { env: { CST_SANDBOX: "seccomp" } });
  expect(p.read("kept")).toStartWith("new");
  expect((await p.cli(["undo"])).code).toBe(0);
  expect([p.read("kept"), p.exists("second")]).toEqual(["old", false]);
});
