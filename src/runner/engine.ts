// Runs programs in QuickJS. It uses nothing of Bun or Node: its host gives it the WebAssembly and a channel.
import variant from "@jitl/quickjs-wasmfile-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSWASMModule,
} from "quickjs-emscripten-core";
import { type Compiled, compile } from "./compile.ts";
import { type DirectCalls, directCallsInto } from "./direct-calls.ts";
import { GUEST_PARTS, PRELUDE } from "./generated/guest.ts";
import type { Guest, Settings } from "./guest/port.ts";
import type { Seed } from "./guest/random.ts";
import { keepImage } from "./memory-image.ts";
import { MB, PROGRAM_FILE, type Report, type Start } from "./protocol.ts";

export interface Channel {
  /** Waits for the next line. Gives nothing once the parent has gone. */
  receive(): string | undefined | Promise<string | undefined>;
  /** Sends whole lines at once. */
  send(lines: string): void;
}

/** Small enough that deep recursion throws in the guest before it exhausts the host's stack. */
const STACK_BYTES = 256 * 1024;
/** The sizes of memory that this build of QuickJS accepts. */
const MEMORY_MB = { least: 16, most: 2048 };
const PAGES_PER_MB = 16;

/** A runtime with the prelude loaded. Its handles are never disposed: the memory is put back after each program. */
interface Realm {
  context: QuickJSContext;
  direct: DirectCalls;
  guest: Record<keyof Guest, QuickJSHandle>;
}

/** Runs one program after another, until the channel closes or the engine breaks. */
export async function servePrograms(wasm: ArrayBuffer, memoryMb: number, channel: Channel): Promise<void> {
  const quickjs = await loadQuickJs(wasm, memoryMb, () => report(channel, { type: "limit", limit: "memory" }));
  // The parsers' first use is slow, and nobody is waiting yet.
  compile("const warm = async (n: number) => ({ n: await tools.a({ b: [n] }) }); warm(1)", []);
  const realm = createRealm(quickjs, channel);
  const restore = keepImage(realm.context);
  for (;;) {
    const line = await channel.receive();
    if (line === undefined) return;
    report(channel, { type: "started" });
    try {
      await runProgram(realm, JSON.parse(line), channel);
    } catch (error) {
      // The parsers inside QuickJS can exhaust the host's stack before they notice their own limit.
      const message = error instanceof RangeError ? "stack overflow: something is nested too deeply" : String(error);
      return report(channel, { type: "broken", message });
    }
    restore();
  }
}

function report(channel: Channel, message: Report): void {
  channel.send(`${JSON.stringify(message)}\n`);
}

function loadQuickJs(wasmBinary: ArrayBuffer, memoryMb: number, onFull: () => void): Promise<QuickJSWASMModule> {
  // QuickJS's own memory limit does not hold, so it gets a memory of fixed size.
  const pages = Math.ceil(Math.min(Math.max(memoryMb, MEMORY_MB.least), MEMORY_MB.most) * PAGES_PER_MB);
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  // An attempt to grow is the one sign of a full memory that a program cannot catch.
  wasmMemory.grow = () => {
    onFull();
    throw new RangeError("The memory is full.");
  };
  return newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmBinary, wasmMemory }));
}

function createRealm(quickjs: QuickJSWASMModule, channel: Channel): Realm {
  const runtime = quickjs.newRuntime({ maxStackSizeBytes: STACK_BYTES });
  const context = runtime.newContext();
  const evaluate = (source = "") => context.evalCode(source, "prelude", { type: "global" });
  const send = context.newFunction("send", (json) => void channel.send(`${context.getString(json)}\n`));
  const load = context.newFunction("load", (name) => evaluate(GUEST_PARTS[context.getString(name)]));
  const now = context.newFunction("now", () => context.newNumber(performance.now()));
  const prelude = evaluate(PRELUDE).unwrap();
  const guest = context.callFunction(prelude, context.undefined, send, load, now).unwrap();
  const method = (name: keyof Guest) => context.getProp(guest, name);
  return {
    context,
    direct: directCallsInto(context),
    guest: { start: method("start"), answer: method("answer"), collect: method("collect") },
  };
}

async function runProgram(realm: Realm, start: Start, channel: Channel): Promise<void> {
  let since = performance.now();
  const { code, tools, inputs, state, recovered } = start.program;
  const compiled = compile(code, tools);
  const program = loadProgram(realm, compiled, channel);
  if (!compiled.ok || !program) return;
  const { globals } = compiled;
  const { calls, valueMb } = start.limits;
  const settings: Settings = { tools, globals, seed: newSeed(), maxCalls: calls, maxBytes: valueMb * MB };
  if (globals.includes("data")) settings.data = { inputs, state };
  if (globals.includes("recovered")) settings.recovered = recovered;
  tell(realm, "start", JSON.stringify(settings), program);
  for (;;) {
    const newCalls = runUntilIdle(realm);
    if (newCalls === undefined) return;
    const idle: Report = { type: "idle", ms: performance.now() - since };
    channel.send(`${newCalls}${JSON.stringify(idle)}\n`);
    const answers = await channel.receive();
    if (answers === undefined) return;
    since = performance.now();
    tell(realm, "answer", answers);
  }
}

function newSeed(): Seed {
  const word = () => (Math.random() * 2 ** 32) | 0;
  return [word(), word(), word(), word()];
}

/** Gives the program as a function in the guest, or reports why it cannot be one. */
function loadProgram({ context }: Realm, compiled: Compiled, channel: Channel): QuickJSHandle | undefined {
  if (!compiled.ok) {
    report(channel, { type: "failed", kind: "syntax", message: compiled.message, line: compiled.line });
    return undefined;
  }
  const result = context.evalCode(compiled.source, PROGRAM_FILE, { type: "global" });
  if (!result.error) return result.value;
  const { name, message, stack } = context.dump(result.error);
  report(channel, { type: "failed", kind: "syntax", message: `${name}: ${message}`, stack });
  return undefined;
}

function tell(realm: Realm, method: "start" | "answer", json: string, ...rest: QuickJSHandle[]): void {
  const text = realm.context.newString(json);
  realm.direct.tell(realm.guest[method], [text, ...rest]);
  text.dispose();
}

/** Gives the lines of the new calls, or nothing if the program has ended. */
function runUntilIdle({ direct, guest }: Realm): string | undefined {
  for (;;) {
    direct.runJobs();
    const lines = direct.ask(guest.collect);
    if (lines !== "again") return lines === "ended" ? undefined : lines;
  }
}
