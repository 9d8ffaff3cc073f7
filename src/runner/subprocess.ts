// The runner and the type checker as child processes of this executable. A thread would not do: only a kill surely
// stops their work and frees their memory.

import { closeSync } from "node:fs";
import { parse } from "node:path";
import { openPipe, type Pipe } from "#system/process/pipes.ts";
import { apart, bareEnvironment } from "#system/process/platform.ts";
import { selfCommand } from "#system/process/self.ts";
import { pipeReader, streamReader } from "./child-output.ts";
import { type Child, createChildRunner } from "./child-runner.ts";
import { parentVariables } from "./end-with-parent.ts";
import { lineSplitter } from "./lines.ts";
import type { Limits, Runner } from "./program.ts";
import type { TypeChecker } from "./type-checker.ts";
import { createChildChecker } from "./typecheck/child-checker.ts";

export function createProcessRunner(limits: Limits): Runner {
  return createChildRunner(limits, () => spawnSelf(["--internal-runner", String(limits.memoryMb)], openPipe()));
}

export function createTypeChecker(sdk: string, timeoutMs?: number): TypeChecker {
  return createChildChecker(sdk, () => spawnSelf(["--internal-typecheck"]), timeoutMs);
}

/** This executable again, in the hidden role that `args` name. It exchanges lines with this process, and ends with it. */
function spawnSelf(args: readonly string[], output?: Pipe): Child {
  const subprocess = start(args, output);
  subprocess.unref();
  const { stdout, exited } = subprocess;
  const read = output ? pipeReader(output, exited) : streamReader(stdout as ReadableStream<Uint8Array>);
  let justSent = false;
  let stopWaiting: (() => void) | undefined;
  const split = lineSplitter();
  let killed = false;
  const kill = () => {
    killed = true;
    subprocess.kill("SIGKILL");
  };
  const parentPipe = subprocess.stdio[3];
  void exited.then(() => {
    if (typeof parentPipe === "number") closeSync(parentPipe);
    stopWaiting?.();
  });
  const alive = (): boolean => !killed && subprocess.exitCode === null && subprocess.signalCode === null;
  return {
    kill,
    alive,
    hold: (held) => (held ? subprocess.ref() : subprocess.unref()),
    send(line) {
      justSent = true;
      stopWaiting?.();
      // A write fails only when the child has gone, which `receive` reports.
      try {
        for (const result of [subprocess.stdin.write(`${line}\n`), subprocess.stdin.flush()]) {
          if (result instanceof Promise) result.catch(kill);
        }
      } catch {
        kill();
      }
    },
    async receive(isIdle) {
      if (isIdle && alive()) {
        await new Promise<void>((resolve) => {
          stopWaiting = resolve;
        });
      }
      const isReply = justSent;
      justSent = false;
      const value = await read(isReply);
      return value && split(value);
    },
  };
}

function start(args: readonly string[], output: Pipe | undefined) {
  try {
    return Bun.spawn([...selfCommand(), ...args], {
      env: { ...bareEnvironment(), ...parentVariables() },
      cwd: parse(process.execPath).root,
      // A child that has a watchdog is killed by it when the fourth pipe closes.
      stdio: ["pipe", output?.write ?? "pipe", "ignore", process.platform === "win32" ? "ignore" : "pipe"],
      ...apart(),
    });
  } catch (error) {
    if (output) closeSync(output.read);
    throw error;
  } finally {
    if (output) closeSync(output.write);
  }
}
