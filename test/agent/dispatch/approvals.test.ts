import { expect, test } from "bun:test";
import { chooseSandbox } from "#system/process/os-sandbox/choose.ts";
import { answering } from "#test/support/answering.ts";
import { product } from "#test/support/product.ts";

const sandbox = chooseSandbox(undefined, process.env);
sandbox?.close();
const sh = (command) => `await tools.run_shell({ command: ${JSON.stringify(command)} });`;

test("p saves the prefix, for this program and for later sessions", async () => {
  const p = product();
  expect((await answering(p, sh("touch a") + sh("touch b"), ["p"])).asked).toBe(1);
  expect(JSON.parse(p.read(".agent/permissions.json"))).toEqual({ version: 1, allow: [{ command: "touch" }] });
  await p.value(sh("touch c"), ["-A", "ask"]);
  await p.cli(["permissions", "reset"]);
  expect([p.exists("c"), (await p.run(sh("touch d"), ["-A", "ask"])).result.error.kind]).toEqual([true, "denied"]);
});

test("an entry added beside a saved answer does not share its trust", async () => {
  const p = product();
  await answering(p, sh("touch a"), ["p"]);
  p.write({ ".agent/permissions.json": '{"version":1,"allow":[{"command":"touch"},{"command":"mkdir"}]}' });
  const { calls } = await p.run(sh("touch b") + sh("mkdir c"), ["-A", "ask"]);
  expect(calls.map(({ decision }) => decision)).toEqual(["allow", "deny"]);
});

test("a saves the tool, and a default still asks", async () => {
  const p = product({ "../outside/a": "" });
  const { asked, stdout } = await answering(p, sh("touch a") + sh("mkdir b") + sh("cat ../outside/a"), ["a", "n"]);
  expect([asked, p.exists("b")]).toEqual([2, true]);
  expect(stdout.slice(stdout.lastIndexOf("needs your approval"))).not.toContain("always");
});

test("no prefix is offered for rm, and p does not answer", async () => {
  const p = product({ a: "" });
  const { stdout } = await answering(p, sh("rm a"), ["p", "n"]);
  expect([stdout.includes("p: always"), p.exists("a")]).toEqual([false, true]);
});

test("calls that wait together are asked about once, and a no is not asked again either", async () => {
  const p = product({ a: "x", b: "y" });
  p.policy([{ id: "careful", decision: "ask", paths: ["a", "b"] }]);
  const code = `const reads = ["a", "b", "a", "b"].map((path, limit) => tools.read_file({ path, limit: limit + 1 }).catch((e) => e.code));
    return (await Promise.all(reads)).join()`;
  const { asked, told } = await answering(p, code, ["y", "n"]);
  expect([asked, told.split("\n")[0]]).toEqual([2, "x,denied,x,denied"]);
});

test("with nobody to ask, the refusal spells out a rule that would permit the call", async () => {
  const p = product();
  const { result } = await p.run(sh("touch a"), ["-A", "ask"]);
  p.policy(`rules:\n  - ${result.error.message.match(/\{ id.*\}/)[0]}`);
  await p.value(sh("touch a"), ["-A", "ask"]);
  expect(p.exists("a")).toBe(true);
});

test.skipIf(!sandbox)("an approved path outside is writable inside the sandbox, as are roots", async () => {
  const p = product({ "../outside/a": "", "../home/docs/b": "", "job.sh": "touch ../home/docs/c" });
  p.policy("roots: ~/docs");
  await answering(p, sh("echo new > ../outside/a; touch ../outside/b") + sh("sh job.sh"), ["y"], []);
  expect([p.read("../outside/a"), p.exists("../outside/b"), p.exists("../home/docs/c")]).toEqual(["new\n", true, true]);
});

test.skipIf(!sandbox)("under review a script cannot write the workspace", async () => {
  const p = product({ "job.sh": "touch made; echo end" });
  expect((await p.value(`return ${sh("sh job.sh")}`, ["--preset", "review"])).stdout).toBe("end\n");
  expect(p.exists("made")).toBe(false);
});
