// Starts runner.js, which the build puts beside the library, in the host's own runtime.
import { spawn } from "node:child_process";
import { parse } from "node:path";
import { fileURLToPath } from "node:url";
import type { Child } from "#runner/child-runner.ts";
import { lineSplitter } from "#runner/lines.ts";
import type { Limits } from "#runner/program.ts";

export function spawnChild(limits: Limits): Child {
  const runner = fileURLToPath(new URL("./runner.js", import.meta.url));
  const child = spawn(process.execPath, [runner, String(limits.memoryMb)], {
    env: {},
    cwd: parse(process.execPath).root,
    // The watchdog ends the child when the fourth pipe closes.
    stdio: ["pipe", "pipe", "ignore", "pipe"],
    // Out of reach of the terminal's Ctrl+C: in a session of its own or, on Windows, a hidden console.
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const chunks = child.stdout?.[Symbol.asyncIterator]();
  const split = lineSplitter();
  let killed = false;
  let isHeld = true;
  const kill = (): void => {
    killed = true;
    child.kill("SIGKILL");
  };
  // Each of these means that the child has gone, which `receive` reports.
  for (const part of [child, ...child.stdio]) part?.on("error", kill);
  child.on("exit", () => child.stdio[3]?.destroy());
  return {
    kill,
    alive: () => !killed && child.exitCode === null && child.signalCode === null,
    hold(held) {
      // Bun counts a pipe's refs, so one too many would keep the host from exiting.
      if (held === isHeld) return;
      isHeld = held;
      for (const handle of [child, ...child.stdio]) holdOpen(handle ?? {}, held);
    },
    send: (line) => void child.stdin?.write(`${line}\n`),
    async receive() {
      const next = await chunks?.next();
      return next?.value && split(next.value);
    },
  };
}

/** Which pipes have these methods differs between Node and Bun. */
function holdOpen(handle: object & { ref?(): void; unref?(): void }, held: boolean): void {
  if (held) handle.ref?.();
  else handle.unref?.();
}
