import { describe, expect, test } from "bun:test";
import { runCommand } from "#agent/tools/commands.ts";
import { terminalSession } from "#agent/tools/terminal-session.ts";
import { sandboxReport } from "#system/process/os-sandbox/choose.ts";
import { commandTools } from "#test/support/command-tools.ts";

const PROMPT = "[$#] $";
const TRAP = "trap 'sleep 0.1; echo caught' INT; echo ready; while :; do sleep 0.05; done";
const INTERRUPTS = [
  { action: "send_signal", signal: "SIGINT" },
  { action: "exec", input: "\x03" },
];

for (const { kind, works } of sandboxReport(process.env)) {
  describe.skipIf(!works)(`under ${kind} (skipped where it does not work)`, () => {
    function confined(files = {}) {
      const tools = commandTools(files, kind);
      return { ...tools, act: (args) => tools.call(terminalSession, { action: "exec", timeout: 5, ...args }) };
    }

    test("a shell is confined, has job control, is followed to its folder, and takes its jobs with it", async () => {
      const { act, context, exists, outside, path, root } = confined({ "sub/a": "" });
      const { session_id, output } = await act({ command: "bash --norc", until: PROMPT });
      expect(output).not.toContain("job control");
      await act({ session_id, input: `touch ${outside}/a in; cd sub\n`, until: PROMPT });
      expect([exists("in"), exists("../outside/a")]).toEqual([true, false]);
      expect(terminalSession.effectsNow({ action: "exec", session_id, input: "ls\n" }, context)).toEqual([
        { kind: "command", line: "ls\n", cwd: path("sub"), network: false },
      ]);
      await act({ session_id, input: `sh -c 'trap "" HUP TERM; echo up; sleep 100; :' ${root} &\n`, until: "up$" });
      await act({ action: "close", session_id });
      expect(Bun.spawnSync(["ps", "-A", "-ww", "-o", "args="]).stdout.toString()).not.toContain(`; : ${root}`);
    });

    test("another program is not taken for a shell", async () => {
      const { act, context } = confined();
      const { session_id } = await act({ command: "awk", args: ['BEGIN { print "up" } { print }'], until: "up" });
      const [effect] = terminalSession.effectsNow({ action: "exec", session_id, input: "\t" }, context);
      expect(effect.kind).toBe("program");
    });

    test.each(INTERRUPTS)("%j reaches the program, not its wrapper", async (interrupt) => {
      const { act } = confined({ "trap.sh": TRAP });
      const { session_id } = await act({ command: "sh trap.sh", until: "ready" });
      const result = await act({ ...interrupt, session_id, until: "caught" });
      expect(result).toMatchObject({ output: expect.stringContaining("caught"), running: true });
    });

    test.each([
      ["no-such-program", 127, "not on PATH"],
      ["./plain.sh", 126, "execute bit"],
    ])("run_command explains why %s cannot start", async (command, exitCode, message) => {
      const result = await confined({ "plain.sh": "echo" }).call(runCommand, { command });
      expect(result).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
    });
  });
}
