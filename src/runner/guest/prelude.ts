// Runs inside QuickJS before any program, and gives each its globals.
// What it needs of the built-ins it takes now, since the program may replace them.
import { type Binding, bindTools } from "#sdk-gen/bindings.ts";
import type { Answer, LimitName } from "../protocol.ts";
import { createCalls, ToolError } from "./calls.ts";
import { failedReport, thrownReport } from "./failure.ts";
import type { Guest, Hooks, Parts, Port, Runtime, Settings } from "./port.ts";
import { seededRandom } from "./random.ts";
import { trackRejections } from "./rejections.ts";

const { parse, stringify } = JSON;
const { apply } = Reflect;
const isFiniteNumber = Number.isFinite;
const NativeError = Error;
const RESULT_FIELDS = /\bexitCode: -?\d+,\s+stdout: |\bline: \d+,\s+text: /;
const LARGEST_RESULT = 1_000_000;
const STUCK = "The program waits for a promise that can never settle: no call is running, and nothing else can end it.";

export default function prelude(send: Port["send"], load: Port["load"], now: Port["now"]): Guest {
  let runtime: Runtime;
  let settings: Settings;
  let calls: ReturnType<typeof createCalls>;
  let ending: { ok: boolean; value: unknown } | undefined;
  let lastThrown: { value: unknown; site: Error } | undefined;
  let inspect: Parts["inspect"] | undefined;
  const rejections = trackRejections(thrown);

  function thrown<T>(value: T): T {
    if (!(value instanceof NativeError)) lastThrown = { value, site: new NativeError() };
    return value;
  }

  function stop(limit: LimitName): never {
    const error = new NativeError("A limit was reached.");
    send(`{"type":"limit","limit":"${limit}","stack":${stringify(`${error.stack}`)}}`);
    throw error;
  }

  function show(value: unknown): string {
    if (typeof value === "string") return value;
    try {
      inspect ??= load("inspect");
      return `${inspect(value)}`;
    } catch {
      return "[a value that cannot be shown]";
    }
  }

  function print(...values: unknown[]): void {
    let texts = "";
    let data = "";
    let anyData = false;
    for (let i = 0; i < values.length; i++) {
      const text = show(values[i]);
      if (texts.length + text.length > settings.maxBytes) stop("output");
      texts += `${i > 0 ? "," : ""}${stringify(text)}`;
      const json = typeof values[i] === "object" ? resultJson(values[i], text) : undefined;
      data += `${i > 0 ? "," : ""}${json ?? "null"}`;
      anyData ||= json !== undefined;
    }
    send(`{"type":"print","values":[${texts}]${anyData ? `,"data":${stringify(`[${data}]`)}` : ""}}`);
  }

  /** The host shows commands' results and grep's matches in shapes of their own, for which it needs the data. */
  function resultJson(value: unknown, text: string): string | undefined {
    try {
      if (text.length > LARGEST_RESULT || !RESULT_FIELDS.test(text) || text.includes(": [Getter]")) return undefined;
      return stringify(value, load("to-json")());
    } catch {
      return undefined;
    }
  }

  function log(...values: unknown[]): void {
    const formats = values.length > 1 && typeof values[0] === "string" && values[0].includes("%");
    apply(print, undefined, formats ? load("format")(values, show) : values);
  }

  function explain(kind: Parameters<Parts["explain"]>[0], text: string): string {
    return load("explain")(kind, text, settings.tools);
  }

  function refuseModule(name: unknown): never {
    throw new NativeError(explain("module", `${name}`));
  }

  function fail(value: unknown): void {
    if (ending?.ok !== false) ending = { ok: false, value };
  }

  function failure(reason: unknown): string {
    const site = lastThrown?.value === reason ? lastThrown?.site : undefined;
    return thrownReport(reason, site, show, (message) => explain("reference", message));
  }

  function returned(value: unknown): string {
    if (value === undefined) return '{"type":"returned"}';
    const plain = typeof value === "string" || typeof value === "boolean" || value === null || isFiniteNumber(value);
    if (typeof value === "string" && value.length > settings.maxBytes) return '{"type":"limit","limit":"return"}';
    try {
      const json = plain ? stringify(value) : stringify(value, load("to-json")());
      if (json.length > settings.maxBytes) return '{"type":"limit","limit":"return"}';
      return `{"type":"returned","value":${json}}`;
    } catch (error) {
      return failure(error);
    }
  }

  function lastReport(): string {
    const report = endingReport();
    const unsaved = runtime.saveState?.();
    if (unsaved && report.startsWith('{"type":"returned"')) return failedReport("runtime", unsaved);
    if (unsaved) print(unsaved);
    return report;
  }

  function endingReport(): string {
    if (ending && !ending.ok) return failure(ending.value);
    // Judged only now, since a program may come back to a failed promise long after it failed.
    const unhandled = rejections.firstUnhandled();
    if (unhandled) return failure(unhandled.reason);
    return ending ? returned(ending.value) : failedReport("runtime", STUCK);
  }

  const { watch } = rejections;
  const refuseLater = async (name: unknown) => refuseModule(name);
  const hooks: Hooks = { watch, thrown, require: refuseModule, import: (name) => watch(refuseLater(name)) };

  function bindingOf(tool: string): Binding {
    const call = calls.callerOf(tool);
    if (tool !== "run_script") return call;
    return (args) => call(args).then((script) => load("scripts")(runtime, hooks, script));
  }

  async function run(program: (hooks: Hooks) => Promise<unknown>): Promise<void> {
    try {
      const value = await program(hooks);
      ending ??= { ok: true, value };
    } catch (value) {
      fail(value);
    }
  }

  return {
    start(json, program) {
      settings = parse(json);
      Math.random = seededRandom(settings.seed);
      calls = createCalls(settings, rejections, stop);
      Object.assign(globalThis, {
        tools: bindTools(settings.tools, bindingOf, (name) => explain("tool", name)),
        console: { log, info: log, warn: log, error: log, debug: log },
        ToolError,
      });
      const issue: Runtime["issue"] = (tool, args) => calls.callerOf(tool)(args);
      runtime = { send, load, now, settings, show, print, fail, issue, anyCallOpen: calls.anyOpen };
      for (const part of settings.globals) load(part)(runtime);
      void run(program);
    },
    answer(json) {
      const answers: Answer[] = parse(json);
      for (let i = 0; i < answers.length; i++) calls.settle(answers[i] as Answer);
    },
    collect() {
      if (ending?.ok !== false) {
        const { timers, onIdle } = runtime;
        if (timers?.fire(ending !== undefined) || onIdle?.()) return "again";
        const alarm = timers ? timers.alarm() : "";
        if (alarm || calls.anyOpen()) return calls.takeUnsent() + alarm;
        timers?.end();
      }
      send(lastReport());
      return "ended";
    },
  };
}
