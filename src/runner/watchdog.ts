// Runs on a thread of its own in the runner, whose main thread may be stuck in a built-in that never returns.
import { readSync } from "node:fs";

/** A pipe that the parent holds open and never writes to. It closes when the parent dies, however it dies. */
const PARENT_PIPE = 3;

// On Windows the parent's runtime keeps its children in a job, which ends with it.
if (process.platform !== "win32") {
  try {
    readSync(PARENT_PIPE, new Uint8Array(1));
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}
