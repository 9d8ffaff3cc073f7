import { Checker } from "#platform/local/checker.ts";
import { lineSplitter } from "#runner/lines.ts";
import { type Invocation, loadGuardSetup } from "../invocation.ts";
import { stdout } from "../process.ts";

/** One JSON call a line in, one verdict a line out. Each is answered at once, so a host can keep the process open. */
export async function check(invocation: Invocation): Promise<number> {
  const checker = new Checker(await loadGuardSetup(invocation, "basic"));
  const split = lineSplitter();
  const answer = (bytes: Uint8Array): void => {
    const calls = split(bytes).map(({ text }) => text.trim());
    stdout(calls.map((call) => (call ? `${JSON.stringify(checker.check(call))}\n` : "")).join(""));
  };
  for await (const bytes of Bun.stdin.stream()) answer(bytes);
  answer(Buffer.from("\n"));
  checker.sandbox.close();
  return 0;
}
