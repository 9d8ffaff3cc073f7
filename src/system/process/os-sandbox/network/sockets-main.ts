import { writeSync } from "node:fs";
import { SocketCalls } from "./socket-calls.ts";

/** `--internal-sockets`: makes sockets in this process's network namespace, for the parent on its standard input. */
export function serveSockets(): void {
  const calls = new SocketCalls();
  writeSync(1, "ready");
  calls.serve(0);
}
