import { readSync, writeSync } from "node:fs";
import type { Channel } from "./engine.ts";
import { type Line, lineSplitter } from "./lines.ts";

export const STDIN = 0;
const STDOUT = 1;

/** `beforeRead` may wait for a line in a way of its own. */
export function standardChannel(beforeRead?: () => void): Channel {
  const buffer = Buffer.allocUnsafe(256 * 1024);
  const split = lineSplitter();
  const lines: Line[] = [];
  return {
    receive() {
      while (lines.length === 0) {
        beforeRead?.();
        const count = readSync(STDIN, buffer);
        if (count === 0) return undefined;
        lines.push(...split(buffer.subarray(0, count)));
      }
      return lines.shift()?.text;
    },
    send(text) {
      const bytes = Buffer.from(text);
      for (let sent = 0; sent < bytes.length; ) sent += writeSync(STDOUT, bytes, sent);
    },
  };
}
