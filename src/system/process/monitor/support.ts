// Whether the write monitor can run on this machine.
import { release } from "node:os";
import { confinedCommand } from "../os-sandbox/directives.ts";
import { textOf } from "../os-sandbox/paths.ts";

/** For any trial of what the sandbox needs. It only guards against a hang: a busy machine must not lose its sandbox. */
export const TRIAL_MS = 30_000;

export interface MonitorProblem {
  why: string;
  cure: string;
}

export function kernelFrom(major: number, minor: number, version: string = release()): boolean {
  const [first = 0, second = 0] = version.split(".").map((part) => Number.parseInt(part, 10));
  return first > major || (first === major && second >= minor);
}

let known: { problem: MonitorProblem | undefined } | undefined;

export function monitorProblem(): MonitorProblem | undefined {
  known ??= { problem: findProblem() };
  return known.problem;
}

function findProblem(): MonitorProblem | undefined {
  if (process.platform !== "linux") return { why: "It exists only on Linux.", cure: "Use another kind." };
  if (!kernelFrom(5, 5)) return { why: "This kernel is too old for it.", cure: "Use Linux 5.5 or later." };
  const yama = Number(textOf("/proc/sys/kernel/yama/ptrace_scope"));
  if (yama > (process.getuid?.() === 0 ? 2 : 1)) {
    return { why: "This kernel lets no process read another's memory.", cure: "Set kernel.yama.ptrace_scope to 1." };
  }
  // Only a filter that this process already has, or a kernel without filters, can be in the way.
  const unfiltered = /^Seccomp:\s*0$/m.test(textOf("/proc/self/status"));
  if (unfiltered && textOf("/proc/sys/kernel/seccomp/actions_avail").includes("user_notif")) return undefined;
  const trial = Bun.spawnSync(confinedCommand([["monitor", "trial"]], ["/bin/sh", "-c", ":"]), {
    cwd: "/",
    env: {},
    timeout: TRIAL_MS,
  });
  if (trial.success) return undefined;
  return trial.stderr.includes("EBUSY")
    ? { why: "Another program already watches this process.", cure: "Start cst-ptc outside that program." }
    : { why: "This system refuses seccomp listeners or process_vm_readv.", cure: "Allow both in its seccomp profile." };
}
