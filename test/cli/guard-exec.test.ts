import { expect, test } from "bun:test";
import fc from "fast-check";
import { MaskedStream } from "#cli/guard/masked-stream.ts";
import { hooked } from "#test/integrations/hooks/hooked.ts";
import { product } from "#test/support/product.ts";

const JOB = 'rm a; cat; echo "[$DEPLOY_TOKEN] $1"; echo oops >&2; echo x 2>/dev/null > ../outside/out; exit 7';

test("a command gets the policy, the sandbox and undo, and its streams and exit code pass through", async () => {
  const place = product({ a: "mine", "job.sh": JOB });
  place.policy("env: { deny: [DEPLOY_TOKEN] }");
  const options = { stdin: "typed\n", env: { DEPLOY_TOKEN: "heron" } };
  const { code, stdout, stderr } = await place.cli(["guard", "exec", "--", "sh", "job.sh", "$HOME; *"], options);
  expect([code, stdout, stderr.split("\n")[0]]).toEqual([7, "typed\n[] $HOME; *\n", "oops"]);
  expect(["a", "../outside/out", ".agent"].map(place.exists)).toEqual([false, false, false]);
  await place.cli(["undo"]);
  expect(place.read("a")).toBe("mine");
});

test("a refused command does not run, and no command is an error", async () => {
  const place = product({ ".env": "TOKEN=heron" });
  const { code, stdout, stderr } = await place.cli(["guard", "exec", "--", "touch a; cat .env"]);
  expect([code, stdout, stderr, place.exists("a")]).toEqual([126, "", expect.stringContaining("secrets"), false]);
  expect((await place.cli(["guard", "exec"])).code).toBe(2);
});

test("a secret is masked wherever the output is cut, and all other bytes stay", () => {
  const property = fc.property(fc.uint8Array(), fc.uint8Array(), fc.nat(), (head, tail, cut) => {
    const around = (word) => Buffer.concat([head, Buffer.from(word), tail]);
    const sent = [];
    const stream = new MaskedStream(
      (bytes) => sent.push(bytes),
      (text) => text.replaceAll("heron-key", "[mask]"),
    );
    const whole = around("heron-key");
    stream.write(whole.subarray(0, cut % whole.length));
    stream.write(whole.subarray(cut % whole.length));
    stream.flush();
    return Buffer.concat(sent).equals(around("[mask]"));
  });
  fc.assert(property, { seed: 1 });
});

/** Claude Code under `--sandbox`. `bash` runs what the hook makes of a command, as after a yes to any question. */
function routing(files) {
  const host = hooked("claude-code", { files, flags: ["--sandbox"] });
  async function bash(command) {
    const { permissionDecision: decision, updatedInput } = (await host.before("Bash", { command })).hookSpecificOutput;
    const { exitCode } = Bun.spawnSync(["sh", "-c", updatedInput.command], { cwd: host.root, env: host.env });
    return { decision, exitCode, input: updatedInput };
  }
  return { ...host, bash, prompt: (prompt) => host.send({ hook_event_name: "UserPromptSubmit", prompt }) };
}

test("one undo takes back the commands and edits of a host's last prompt, and no more", async () => {
  const host = routing({ "src/a": "mine", b: "old" });
  await host.prompt("First");
  await host.bash("touch kept");
  await host.prompt("Second");
  await host.before("Write", { file_path: "b" }, { tool_use_id: "1" });
  host.write({ b: "new" });
  await host.after("Write", { file_path: "b" }, { tool_use_id: "1" });
  expect(await host.bash("rm -rf src")).toMatchObject({ decision: undefined, exitCode: 0 });
  expect((await host.cli(["undo"])).stdout).toContain("claude-code: Second");
  expect([host.read("src/a"), host.read("b"), host.exists("kept")]).toEqual(["mine", "old", true]);
});

test("a routed command runs after the host's question, and earns a pass", async () => {
  const host = routing({ "sub/a": "" });
  host.policy([
    { id: "links", decision: "ask", commands: ["ln"] },
    { id: "look", decision: "deny", commands: ["touch"], unless: { passed: ["ls sub"] } },
  ]);
  expect(await host.bash("cd sub && ln -s a 'b c'")).toMatchObject({ decision: "ask", exitCode: 0 });
  await host.after("Bash", (await host.bash("ls sub")).input);
  await host.bash("touch done");
  expect(["sub/b c", "done"].map(host.exists)).toEqual([true, true]);
});

test("nothing runs in a host's name that its hook did not send, and what cannot be routed may only read", async () => {
  const host = routing({});
  expect((await host.cli(["guard", "exec", "--for", "claude-code:s", "--", "touch a"])).code).toBe(2);
  const inSkill = (command) => host.decision("Bash", { command }, { hook_event_name: "PreSkillShellCommand" });
  expect([await inSkill("touch a"), await inSkill("ls")]).toEqual(["deny", null]);
});
