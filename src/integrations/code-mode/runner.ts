// The library's runner process: the engine, under Node or Bun.
import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { servePrograms } from "#runner/engine.ts";
import { standardChannel } from "#runner/standard-channel.ts";

// Unless a worker keeps its output to itself, Node opens our stdout as a stream, and it no longer blocks.
new Worker(new URL("./watchdog.js", import.meta.url), { stdout: true, stderr: true });
try {
  const wasm = new Uint8Array(readFileSync(new URL("./quickjs.wasm", import.meta.url)));
  await servePrograms(wasm.buffer, Number(process.argv[2]), standardChannel());
} finally {
  // A plain exit would wait for the watchdog's thread.
  process.kill(process.pid, "SIGKILL");
}
