import { expect, test } from "bun:test";
import fc from "fast-check";
import { BoundedText } from "#system/process/bounded-text.ts";
import { commandEnvironment } from "#system/process/environment.ts";
import { product, until } from "#test/support/product.ts";

const shell = (args) => `return await tools.run_shell(${JSON.stringify(args)})`;

/** Holds a lock for as long as it lives, which shows its end from any process namespace. */
const HOLDER = "flock held sh -c 'touch started; sleep 60'";
const released = (p) => until(() => Bun.spawnSync(["flock", "-n", p.path("held"), "true"]).exitCode === 0);

test("a failing command is a result, with both streams, in the folder asked for", async () => {
  const p = product({ "sub/a": "" });
  expect(await p.value(shell({ command: "ls; echo 错 >&2; exit 3", cwd: "sub" }), ["-y"])).toEqual({
    exitCode: 3,
    stdout: "a\n",
    stderr: "错\n",
    timedOut: false,
  });
});

test("a command has no input to wait for", async () => {
  expect((await product().value(shell({ command: "cat; echo end" }), ["-y"])).stdout).toBe("end\n");
});

test("a missing folder is named", async () => {
  const { result } = await product().run(shell({ command: "ls", cwd: "nowhere" }), ["-y"]);
  expect(result.error.message).toMatch(/nowhere is not a folder/);
});

test("a time-out keeps the output, and ends even a group that ignores SIGTERM", async () => {
  const p = product();
  const result = await p.value(shell({ command: `trap '' TERM; echo early; ${HOLDER} & wait`, timeout: 0.5 }), ["-y"]);
  expect(result).toMatchObject({ exitCode: 124, timedOut: true, stdout: "early\n" });
  await released(p);
});

test("a background process does not hold the call, and ends with the session", async () => {
  const p = product();
  const command = `${HOLDER} >/dev/null 2>&1 & sleep 60 & until test -f started; do sleep 0.01; done; echo back`;
  expect((await p.value(shell({ command }), ["-y"])).stdout).toBe("back\n");
  await released(p);
});

test("Ctrl+C ends the command's group, skips the calls behind it, and exits 130", async () => {
  const p = product();
  const stdin = `await Promise.all([tools.run_shell({ command: "${HOLDER} & wait" }), tools.write_file({ path: "late", content: "" })])`;
  const { child, ended } = p.start(["run", "-", "-y"], { stdin });
  await until(() => p.exists("started"));
  child.kill("SIGINT");
  expect([(await ended).code, p.exists("late")]).toEqual([130, false]);
  await released(p);
});

test("a flood of output keeps its start and its end, and says what was dropped", async () => {
  const code = `const { stdout } = await tools.run_shell({ command: "echo first; yes | head -c 30000000; echo last" });
    return [stdout.length < 9e6, stdout.slice(0, 5), stdout.slice(-5), /\\d+ characters of output dropped/.test(stdout)]`;
  expect(await product().value(code, ["-y"])).toEqual([true, "first", "last\n", true]);
});

test("bounded text is the same however it arrives", () => {
  const property = fc.property(fc.array(fc.stringMatching(/^[a-z]{0,30}$/)), (pieces) => {
    const text = new BoundedText(20);
    for (const piece of pieces) text.add(piece);
    const whole = pieces.join("");
    const mark = `\n[… ${whole.length - 20} characters of output dropped …]\n`;
    expect(String(text)).toBe(whole.length <= 20 ? whole : whole.slice(0, 10) + mark + whole.slice(-10));
  });
  fc.assert(property, { seed: 1 });
});

test("model keys are kept from commands, by name and by value", () => {
  const env = {
    OPENAI_API_KEY: "a",
    ANTHROPIC_AUTH_TOKEN: "b",
    COPY: "Bearer sk-0123456789",
    STRIPE_API_KEY: "c",
    MODE: "none",
  };
  const names = Object.keys(commandEnvironment(env, ["sk-0123456789", "none"]));
  expect(names.filter((name) => name in env)).toEqual(["STRIPE_API_KEY", "MODE"]);
});

test("a command can open its own output by name, however many earlier ones still hold theirs", async () => {
  const code = `for (let i = 0; i < 8; i++) await tools.run_shell({ command: "sleep 60 &" });
    ${shell({ command: "echo a > /dev/stdout; echo b > /dev/stderr" })}`;
  expect(await product().value(code, ["-y"])).toMatchObject({ stdout: "a\n", stderr: "b\n" });
});
