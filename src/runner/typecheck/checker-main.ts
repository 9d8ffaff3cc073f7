// The checker process. Each line of its input is a JSON string: the SDK, then programs. It answers each program.
import { readSync, writeSync } from "node:fs";
import { WATCHDOG } from "../generated/guest.ts";
import { lineSplitter } from "../lines.ts";

const STDIN = 0;
const STDOUT = 1;

export async function serveChecker(): Promise<void> {
  new Worker(URL.createObjectURL(new Blob([WATCHDOG])));
  try {
    const { createProgramCheck, WARM_UP_PROGRAM } = await import("#sdk-gen/check/check.ts");
    const texts = receive();
    const check = createProgramCheck(texts.next().value ?? "");
    check(WARM_UP_PROGRAM);
    for (const code of texts) send(check(code));
  } finally {
    // A plain exit would wait for the watchdog's thread.
    process.kill(process.pid, "SIGKILL");
  }
}

function* receive(): Generator<string, undefined> {
  const buffer = Buffer.allocUnsafe(64 * 1024);
  const split = lineSplitter();
  for (let count = readSync(STDIN, buffer); count > 0; count = readSync(STDIN, buffer)) {
    for (const line of split(buffer.subarray(0, count))) yield JSON.parse(line.text);
  }
}

function send(answer: unknown): void {
  const bytes = Buffer.from(`${JSON.stringify(answer)}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(STDOUT, bytes, sent);
}
