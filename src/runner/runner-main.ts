// The runner process: the engine, speaking on standard input and output.
import wasmPath from "@jitl/quickjs-wasmfile-release-sync/wasm" with { type: "file" };
import { busyWait } from "./busy-wait.ts";
import { endWithParent } from "./end-with-parent.ts";
import { servePrograms } from "./engine.ts";
import { STDIN, standardChannel } from "./standard-channel.ts";

/** `args` holds the memory limit, in MB. */
export async function serveRunner(args: string[]): Promise<void> {
  const memoryMb = Number(args[0]);
  if (!(memoryMb > 0)) {
    console.error("--internal-runner is for cst-ptc's own use. To run a program, use: cst-ptc run FILE");
    process.exit(2);
  }
  const hasWatchdog = endWithParent();
  try {
    await servePrograms(await Bun.file(wasmPath).arrayBuffer(), memoryMb, standardChannel(busyWait(STDIN)));
  } finally {
    // A plain exit would wait for the watchdog's thread.
    if (hasWatchdog) process.kill(process.pid, "SIGKILL");
  }
}
