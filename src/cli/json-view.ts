// `--json`: one event a line.
import type { Emit } from "#agent/events.ts";
import { stdout } from "./stdio.ts";

/** A write that wakes the reader costs as much as a call, so the lines of calls in quick succession go together. */
const HOLD_MS = 10;
const HOLD_LENGTH = 32 * 1024;

export function jsonView(): Emit {
  let held = "";
  let timer: ReturnType<typeof setTimeout> | undefined;
  function write(): void {
    clearTimeout(timer);
    timer = undefined;
    const lines = held;
    held = "";
    if (lines) stdout(lines);
  }
  process.on("exit", write);
  return (event) => {
    held += `${JSON.stringify(event)}\n`;
    if (event.type !== "call" || held.length > HOLD_LENGTH) write();
    else timer ??= setTimeout(write, HOLD_MS);
  };
}
