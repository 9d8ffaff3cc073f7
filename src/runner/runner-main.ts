// The runner process: the engine, speaking on standard input and output.
import wasmPath from "@jitl/quickjs-wasmfile-release-sync/wasm" with { type: "file" };
import { endWithParent } from "./end-with-parent.ts";
import { servePrograms } from "./engine.ts";
import { jitWhenBusy } from "./jit-policy.ts";
import { standardChannel } from "./standard-channel.ts";

/** So high that nothing in the runner's own start is compiled. A program's own loops, in WebAssembly, still are. */
const IDLE_JIT_POLICY = 1000;

/** `args` holds the memory limit, in MB. */
export async function serveRunner(args: string[]): Promise<void> {
  const memoryMb = Number(args[0]);
  if (!(memoryMb > 0)) {
    console.error("--internal-runner is for cst-ptc's own use. To run a program, use: cst-ptc run FILE");
    process.exit(2);
  }
  const hasWatchdog = endWithParent();
  Bun.unsafe.setJITPolicy(IDLE_JIT_POLICY);
  const { receive, send } = standardChannel();
  const count = jitWhenBusy();
  function counted(): string | undefined {
    const line = receive();
    count(line ?? "");
    return line;
  }
  try {
    await servePrograms(await Bun.file(wasmPath).arrayBuffer(), memoryMb, { receive: counted, send });
  } finally {
    // A plain exit would wait for the watchdog's thread.
    if (hasWatchdog) process.kill(process.pid, "SIGKILL");
  }
}
