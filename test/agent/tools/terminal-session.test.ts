import { describe, expect, test } from "bun:test";
import { terminalSession } from "#agent/tools/terminal-session.ts";
import { commandTools } from "#test/support/command-tools.ts";
import { until } from "#test/support/product.ts";

function terminals(files = {}) {
  const tools = commandTools(files);
  const act = (args, overrides?) => tools.call(terminalSession, args, overrides);
  const exec = (args, overrides?) => act({ action: "exec", ...args }, overrides);
  async function open(command, more = {}) {
    const { session_id } = await exec({ command, until: "[$#>] $", ...more });
    return {
      session_id,
      type: (input, until = "[$#>] $", rest = {}) => exec({ session_id, input, until, ...rest }),
      effects: (input) => terminalSession.effectsNow({ action: "exec", session_id, input }, tools.context),
    };
  }
  return { ...tools, act, exec, open };
}

const BASH = "bash --norc";
const lines = (effects) => effects.map(({ line }) => line);
const alive = (pid) => /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", pid]).stdout.toString().trim());

describe("a session", () => {
  test("is a real terminal that can be resized, listed and closed", async () => {
    const { act, exec, open, seen } = terminals();
    const { session_id } = await open("sh");
    await act({ action: "resize", session_id, cols: 91, rows: 33 });
    expect((await exec({ session_id, input: "stty size\n" })).output).toMatch(/^stty size\n33 91\n[$#] $/);
    expect(seen.progress).toContain("33 91\n");
    expect(await act({ action: "list" })).toEqual({ sessions: [{ session_id, command: "sh" }] });
    expect((await act({ action: "close", session_id })).running).toBe(false);
    await expect(exec({ session_id })).rejects.toThrow("no terminal session");
  });

  test("gives clean text and the exit code, and frees its place", async () => {
    const { act, exec } = terminals();
    const result = await exec({ command: String.raw`sleep 0.5; printf '\033[31m10%%\r100%%\033[0m\né\n'; exit 3` });
    expect(result).toMatchObject({ output: "100%\né\n", running: false, exitCode: 3 });
    expect((await act({ action: "list" })).sessions).toEqual([]);
  });

  test("keeps running after a time-out, and keeps its output for the next read", async () => {
    const { exec, seen, write, exists } = terminals();
    const command = "until [ -e go ]; do sleep 0.02; done; echo late; touch said; cat";
    const { session_id, running } = await exec({ command, until: "late", timeout: 0.1 });
    expect([running, seen.notices]).toEqual([true, [expect.stringContaining("still running")]]);
    write({ go: "" });
    await until(() => exists("said"));
    expect((await exec({ session_id, until: "la?te" })).output).toBe("late\n");
  });

  test("bounds a flood, and still finds until in the middle of it", async () => {
    const { exec, seen } = terminals();
    const { session_id, output } = await exec({ command: "seq 400000; cat", until: "^200000$" });
    const rest = await exec({ session_id });
    expect(output).toContain("characters of output dropped");
    expect(output + rest.output).toEndWith("400000\n");
    expect(seen.notices).toEqual([]);
  });

  test("passes a signal to the foreground job, and the shell lives on", async () => {
    const { act, open } = terminals();
    const { session_id, type } = await open(BASH);
    await type("sh -c 'echo started; exec sleep 100'\n", "started");
    expect((await act({ action: "send_signal", session_id, signal: "term" })).output).toContain("Terminated");
    await expect(act({ action: "send_signal", session_id, signal: "NOPE" })).rejects.toThrow("not a signal");
  });

  test.each(["close", "exit", "the host's exit"])("leaves no background job after %s", async (ending) => {
    const { act, open, read, context } = terminals();
    const { session_id, type } = await open(BASH);
    await type("(trap '' HUP TERM; exec sleep 100) & echo $! > pid\n");
    if (ending === "close") await act({ action: "close", session_id });
    else if (ending === "exit") await type("exit\n");
    else context.terminals.close();
    expect(await until(() => !alive(read("pid").trim()), "the job's end")).toBe(true);
  });

  test("is one of at most eight", async () => {
    const { act, open } = terminals();
    const [first] = await Promise.all(Array.from({ length: 8 }, () => open("sh")));
    await expect(open("sh")).rejects.toThrow("At most 8");
    await act({ action: "close", session_id: first.session_id });
    expect((await open("sh")).session_id).toBe("t9");
  });

  test("survives a cancelled read, unless that was its start", async () => {
    const { act, exec, open } = terminals();
    const { session_id } = await open("sh");
    for (const args of [{ session_id }, { command: "cat" }]) {
      await expect(exec({ ...args, until: "never" }, { signal: AbortSignal.timeout(100) })).rejects.toThrow();
    }
    expect((await act({ action: "list" })).sessions).toEqual([{ session_id, command: "sh" }]);
  });

  test.each([
    [{ action: "exec" }, "needs a command"],
    [{ action: "exec", session_id: "t1", command: "ls" }, "not both"],
    [{ action: "exec", command: "no-such-program" }, "not found"],
    [{ action: "close" }, "needs a session_id"],
    [{ action: "resize", session_id: "t1" }, "needs cols"],
    [{ action: "send_signal", session_id: "t1" }, "needs a signal"],
  ])("explains %j", async (args, message) => {
    await expect(terminals().act(args)).rejects.toThrow(message);
  });
});

describe("until", () => {
  test.each(["sh", BASH])("is not satisfied by the echo of %s", async (shell) => {
    const { type } = await terminals().open(shell, { cols: 40 });
    const { output } = await type(`sleep 0.2\nsleep 0.2; : ${"long ".repeat(20)}; echo DONE\n`, "DONE");
    expect(output).toMatch(/(^|[$#] )DONE$/m);
    expect(output).not.toMatch(/DONE\n$(?<=echo DONE\n)/);
  });

  test("is satisfied by an answer that repeats the input", async () => {
    const { exec, seen } = terminals();
    expect((await exec({ command: "cat", input: "hello\n", until: "hello" })).output).toBe("hello\nhello\n");
    expect(seen.notices).toEqual([]);
  });

  test("may be literal text, and cannot hang the host", async () => {
    const { exec, seen } = terminals();
    await exec({ command: "echo 'sure (y'; cat", until: "sure (y" });
    expect(seen.notices).toEqual([]);
    const { running } = await exec({ command: `echo ${"a".repeat(5000)}b; cat`, until: "(a+)+$", timeout: 0.2 });
    expect([running, seen.notices.length]).toEqual([true, 1]);
  });
});

describe("what is declared", () => {
  test("without a session, a start is a program or a line, and input is a line", () => {
    const effects = (args) => terminalSession.effects({ action: "exec", ...args });
    expect(effects({ command: "git push", args: ["-f"] })).toEqual([{ kind: "program", argv: ["git", "push", "-f"] }]);
    expect(effects({ command: "a | b" })).toEqual([{ kind: "command", line: "a | b" }]);
    expect(effects({ session_id: "t1", input: "ls\r" })).toEqual([{ kind: "command", line: "ls\n" }]);
    expect(effects({ action: "close", session_id: "t1" })).toEqual([]);
  });

  test("a shell's command is whole, in its current folder, with its network", async () => {
    const { open, path } = terminals({ "sub/a": "" });
    const { type, effects } = await open("env sh", { network: true });
    await type("cd sub\n");
    await type("git push \\\n");
    expect(effects("-f\n")).toEqual([{ kind: "command", line: "git push \\\n-f\n", cwd: path("sub"), network: true }]);
    await type("\x03");
    await type("tou", "never", { timeout: 0.05 });
    expect(lines(effects("ch a\n"))).toContain("touch a\n");
    expect(() => effects("\t")).toThrow("plain text");
  });

  test("text for a shell's child is judged, whichever of them reads it", async () => {
    const { type, effects } = await terminals().open("sh");
    await type("sh -c 'echo waiting; head -1'\n", "waiting");
    await type("echo '\n");
    expect(lines(effects("touch a #'\n"))).toContain("touch a #'\n");
  });

  test("input to another program is that program's, until it starts a shell", async () => {
    const { open, root } = terminals({ "ask.awk": 'BEGIN { system("printf \'> \'; head -1"); system("sh") }' });
    const asking = await open("head -1", { until: "never", timeout: 0.2 });
    expect(asking.effects("\x1b[A")).toEqual([{ kind: "program", argv: ["head", "-1"], cwd: root, network: false }]);
    const { type, effects } = await open("awk -f ask.awk");
    await type("go\n");
    expect(lines(effects("touch a\n"))).toContain("touch a\n");
  });

  test("input that comes with the start is cleared before it is typed", async () => {
    const { act, exec, exists } = terminals();
    const clear = (effects) => Promise.reject(new Error(`refused ${lines(effects)}`));
    await expect(exec({ command: "sh", input: "touch a\n" }, { clear })).rejects.toThrow("refused touch a");
    expect([exists("a"), (await act({ action: "list" })).sessions]).toEqual([false, []]);
  });
});
