import { Scheduler } from "#agent/dispatch/scheduler.ts";
import { writeReport } from "#agent/report.ts";
import { BUILTIN_SDK } from "#generated/sdk.ts";
import { createChildRunner } from "#runner/child-runner.ts";
import { DEFAULT_LIMITS, type ProgramError, type ProgramHost } from "#runner/program.ts";
import { assembleSdk } from "#sdk-gen/assemble.ts";
import { declareOutside } from "#sdk-gen/declare.ts";
import { Calls, readyTools } from "./calls.ts";
import { spawnChild } from "./spawn.ts";
import type { CodeMode, CodeModeOptions, HostTool, RunOptions, RunResult } from "./types.ts";

const DEFAULTS = { ...DEFAULT_LIMITS, reportBytes: 16_384 };

export function createCodeMode(options: CodeModeOptions): CodeMode {
  if (typeof options?.guard?.check !== "function" || !Array.isArray(options.tools))
    throw new TypeError("createCodeMode needs a list of tools, and a guard from createGuard in cst-ptc/guards.");
  const { reportBytes, ...limits } = limitsOf(options.limits);
  const tools = readyTools(options.tools);
  const runner = createChildRunner(limits, spawnChild);
  const programs = new Scheduler();
  const unfinished = new Set<AbortController>();
  let state: string | undefined;

  async function execute(code: string, inputs: RunOptions["inputs"], stop: AbortController): Promise<RunResult> {
    const calls = new Calls(tools, options, stop.signal);
    const printed: string[][] = [];
    const host: ProgramHost = { call: (tool, args) => calls.make(tool, args), print: (values) => printed.push(values) };
    const ran = await runner.run({ code, inputs, state, tools: [...tools.keys()] }, host, stop.signal);
    state = ran.state ?? state;
    if (!ran.ok) stop.abort();
    await calls.finish();
    const outcome = ran.ok ? { ok: ran.ok, value: ran.value } : { ok: ran.ok, error: withoutFlags(ran.error) };
    const facts = { code, outcome, printed, changed: [], refusals: calls.refusals, notices: [] };
    return { ...outcome, report: writeReport(facts, reportBytes, keepNothing) };
  }

  async function run(code: string, { inputs, signal }: RunOptions = {}): Promise<RunResult> {
    if (typeof code !== "string") {
      const message = "Nothing ran: the code must be a string.";
      return { ok: false, error: { kind: "syntax", message }, report: message };
    }
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    unfinished.add(stop);
    try {
      return await programs.add(true, () => execute(code, inputs, stop));
    } finally {
      signal?.removeEventListener("abort", abort);
      unfinished.delete(stop);
    }
  }

  function close(): void {
    for (const stop of unfinished) stop.abort();
    runner.close();
  }
  return { declarations: declare(options.tools), run, close };
}

function limitsOf(given: CodeModeOptions["limits"] = {}): typeof DEFAULTS {
  const set = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of set) {
    if (!Object.hasOwn(DEFAULTS, name))
      throw new TypeError(`There is no limit ${name}. Use ${Object.keys(DEFAULTS).join(", ")}.`);
    if (!Number.isFinite(value) || value <= 0) throw new TypeError(`limits.${name} must be a number above 0.`);
  }
  return { ...DEFAULTS, ...Object.fromEntries(set) };
}

function declare(tools: readonly HostTool[]): string {
  const schemas = tools.map(({ name, description = "", parameters, returns }) => ({
    name,
    description,
    input: parameters,
    output: returns,
  }));
  // Nothing here can undo what a host's tool has done, or keeps its results.
  const globals = BUILTIN_SDK.globals.filter((line) => !/^declare (function atomic|const recovered)/.test(line));
  return assembleSdk({ ...declareOutside(schemas), globals });
}

/** A limit's message names the executable's flag, which a host does not have. */
function withoutFlags(error: ProgramError): ProgramError {
  return { ...error, message: error.message.replace(/ \(--program-[a-z-]+\)/, "") };
}

function keepNothing(): never {
  throw new Error("A host's programs have no place to read a long report from.");
}
