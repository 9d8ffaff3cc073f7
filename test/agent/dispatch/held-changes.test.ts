import { describe, expect, test } from "bun:test";
import { answering } from "#test/support/answering.ts";
import { product } from "#test/support/product.ts";
import { lacks } from "#test/system/process/os-sandbox/confined.ts";

const sh = (command) => `await tools.run_shell({ command: ${JSON.stringify(command)} });`;

function repository() {
  const p = product({ "setup.sh": "git config core.hooksPath .husky/_; echo 'npm test' > .git/hooks/pre-push" });
  Bun.spawnSync(["git", "init", "-q"], { cwd: p.root, env: p.env });
  const installed = () => [p.read(".git/config").includes(".husky/_"), p.exists(".git/hooks/pre-push")];
  return { p, installed };
}

describe.skipIf(lacks("bwrap"))("a command that installs git hooks", () => {
  test("is one question, which shows them", async () => {
    const { p, installed } = repository();
    const { asked, stdout } = await answering(p, sh("sh setup.sh") + sh("sh setup.sh"), ["y"], []);
    expect([asked, installed()]).toEqual([1, [true, true]]);
    expect(stdout).toContain("+npm test");
  });

  test("is not asked about again after a no, which the model hears", async () => {
    const { p, installed } = repository();
    const { asked, told } = await answering(p, sh("sh setup.sh") + sh("sh setup.sh"), ["n"], []);
    expect([asked, installed()]).toEqual([1, [false, false]]);
    expect(told).toContain("The user refused");
  });

  test("gives a notice when nobody is there", async () => {
    const { p, installed } = repository();
    const { all } = await p.run(sh("sh setup.sh"));
    expect(all("notice")[0].text).toMatch(/hook pre-push.*core\.hookspath.*nobody is here/);
    expect(installed()).toEqual([false, false]);
  });
});

test.skipIf(lacks("bwrap"))("the excepted child of a denied folder is open to commands, glob and grep", async () => {
  const p = product({ "a/x": "word 1", "a/c/z": "word 2", "a/.git/HEAD": "word 3", "a/b/y": "word open" });
  p.policy([{ id: "a", decision: "deny", paths: ["a/**"], except: ["a/b/**"] }]);
  const found = await p.value(`return [
    (await tools.run_shell({ command: "grep -rh word . --exclude-dir=.agent" })).stdout,
    await tools.glob({ pattern: "**/*" }),
    (await tools.grep({ pattern: "word" })).map(({ path }) => path),
  ]`);
  expect(found).toEqual(["word open\n", ["a/b/y"], ["a/b/y"]]);
});
