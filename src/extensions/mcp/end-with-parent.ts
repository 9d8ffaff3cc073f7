import { dirname } from "node:path";
import { plainShell } from "#system/process/find-shell.ts";
import { signalGroup } from "#system/process/group.ts";
import { holdTree } from "#system/process/windows/tree.ts";

/** Waits for its input to close, as it does when this process ends in any way, SIGKILL included. */
const WATCH = 'read _; kill -s TERM -- "-$1" || exit; sleep 1; kill -s KILL -- "-$1"';

/** Makes the group that `pid` leads end with this process. Gives the function that ends it sooner. */
export function endWithParent(pid: number, exited: Promise<unknown>): () => void {
  if (process.platform === "win32") return holdTree(pid, exited);
  const shell = plainShell();
  const watcher = Bun.spawn([shell, "-c", WATCH, "cst-ptc-mcp-watcher", String(pid)], {
    cwd: "/",
    env: { PATH: `/usr/bin:${dirname(shell)}` },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  watcher.unref();
  return () => {
    signalGroup(pid, "SIGTERM");
    watcher.stdin.end();
  };
}
