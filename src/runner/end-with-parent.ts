// For the runner and the type checker, whose main thread may be stuck in work that never returns.
import { WATCHDOG } from "./generated/guest.ts";

/** Names the parent of a child that the kernel will kill with it. */
const PARENT = "CST_PARENT";

/** For the child's environment. On Linux, Bun then asks for SIGKILL at the parent's death, which spares a thread. */
export function parentVariables(): Record<string, string> {
  return process.platform === "linux" ? { BUN_FEATURE_FLAG_NO_ORPHANS: "1", [PARENT]: String(process.pid) } : {};
}

/** Gives whether that took a thread. */
export function endWithParent(): boolean {
  const parent = process.env[PARENT];
  if (!parent) new Worker(URL.createObjectURL(new Blob([WATCHDOG])));
  // It died before the kernel was asked.
  else if (Number(parent) !== process.ppid) process.kill(process.pid, "SIGKILL");
  return !parent;
}
