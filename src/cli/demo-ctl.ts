// A scripted reply through the real CTL parser. No model is asked, and no program runs.
import { CtlReader } from "#model/protocols/ctl.ts";
import type { CarriedCall } from "#model/protocols/fault.ts";
import type { Invocation } from "./invocation.ts";
import { stdout } from "./process.ts";

const CODE = 'await tools.delete_file({ path: "build/old.log" });\nreturn "完成";';
const FRAME = `call c1 run_code\narg description Remove one log\narg code ${Buffer.byteLength(CODE)}\n${CODE}\nend\n`;
const REPLY = Buffer.from(`I will remove the old log.\n${FRAME}That was the only one.\n`);
const PIECE_BYTES = 16;

export function demoCtl(_invocation: Invocation): number {
  stdout("CTL demo: a scripted reply goes through the real parser. No model is asked, and no program runs.\n\n");
  showStream();
  const lengths = Array.from({ length: REPLY.length + 1 }, (_, length) => length);
  const outcomes = lengths.map(callsWhenCutAt);
  const confirmedAt = outcomes.findIndex((calls) => calls.length > 0);
  const partial = outcomes.flat().filter((call) => JSON.parse(call.arguments).code !== CODE).length;
  const whole = outcomes.filter((calls) => calls.length > 0).length;
  stdout(`
The call is confirmed at byte ${confirmedAt} of ${REPLY.length}, when its "end" line is whole.
The same reply, cut at each of ${outcomes.length} places:
  ${outcomes.length - whole} cuts before that byte run nothing
  ${whole} cuts from that byte on run the whole call
  ${partial} cuts run a part of it
`);
  return partial === 0 ? 0 : 1;
}

function showStream(): void {
  const happened = new Set<string>();
  const reader = new CtlReader({
    prose: () => happened.add("prose, shown"),
    framed: () => happened.add("frame, held"),
    call: ({ id }) => happened.add(`call ${id} CONFIRMED: it would run now`),
  });
  const decoder = new TextDecoder();
  stdout(`byte  ${"scripted piece".padEnd(24)}parser\n`);
  for (let at = 0; at < REPLY.length; at += PIECE_BYTES) {
    const piece = decoder.decode(REPLY.subarray(at, at + PIECE_BYTES), { stream: true });
    reader.feed(piece);
    const shown = JSON.stringify(piece);
    const gap = " ".repeat(Math.max(1, 24 - Bun.stringWidth(shown)));
    stdout(`${String(at).padStart(4)}  ${shown}${gap}${[...happened].join("; ") || "waits"}\n`);
    happened.clear();
  }
}

/** The calls that would run. */
function callsWhenCutAt(length: number): CarriedCall[] {
  const calls: CarriedCall[] = [];
  const reader = new CtlReader({ prose() {}, framed() {}, call: (call) => calls.push(call) });
  reader.feed(new TextDecoder().decode(REPLY.subarray(0, length), { stream: true }));
  reader.end(true);
  return calls.filter((call) => !call.fault);
}
