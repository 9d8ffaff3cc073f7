// The runner and the type checker as child processes of this executable. A thread would not do: only a kill surely
// stops their work and frees their memory.

import { closeSync } from "node:fs";
import { parse } from "node:path";
import { apart, bareEnvironment } from "#system/process/platform.ts";
import { selfCommand } from "#system/process/self.ts";
import { type Child, createChildRunner } from "./child-runner.ts";
import { parentVariables } from "./end-with-parent.ts";
import { jitWhenBusy } from "./jit-policy.ts";
import { lineSplitter } from "./lines.ts";
import type { Limits, Runner } from "./program.ts";
import type { TypeChecker } from "./type-checker.ts";
import { createChildChecker } from "./typecheck/child-checker.ts";

export function createProcessRunner(limits: Limits): Runner {
  return createChildRunner(limits, () => spawnSelf(["--internal-runner", String(limits.memoryMb)]));
}

export function createTypeChecker(sdk: string, timeoutMs?: number): TypeChecker {
  return createChildChecker(sdk, () => spawnSelf(["--internal-typecheck"]), timeoutMs);
}

/** This executable again, in the hidden role that `args` name. It exchanges lines with this process, and ends with it. */
function spawnSelf(args: readonly string[]): Child {
  const subprocess = Bun.spawn([...selfCommand(), ...args], {
    env: { ...bareEnvironment(), ...parentVariables() },
    cwd: parse(process.execPath).root,
    // A child that has a watchdog is killed by it when the fourth pipe closes.
    stdio: ["pipe", "pipe", "ignore", process.platform === "win32" ? "ignore" : "pipe"],
    ...apart(),
  });
  subprocess.unref();
  const reader = subprocess.stdout.getReader();
  const split = lineSplitter();
  const count = jitWhenBusy();
  let killed = false;
  const kill = () => {
    killed = true;
    subprocess.kill("SIGKILL");
  };
  const parentPipe = subprocess.stdio[3];
  void subprocess.exited.then(() => typeof parentPipe === "number" && closeSync(parentPipe));
  return {
    kill,
    alive: () => !killed && subprocess.exitCode === null && subprocess.signalCode === null,
    hold: (held) => (held ? subprocess.ref() : subprocess.unref()),
    send(line) {
      count(line);
      // A write fails only when the child has gone, which `receive` reports.
      try {
        for (const result of [subprocess.stdin.write(`${line}\n`), subprocess.stdin.flush()]) {
          if (result instanceof Promise) result.catch(kill);
        }
      } catch {
        kill();
      }
    },
    async receive() {
      const { value } = await reader.read();
      return value && split(value);
    },
  };
}
