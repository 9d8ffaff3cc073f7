// One program's calls: each is validated, takes its turn, is judged, and only then runs.

import { Scheduler } from "#agent/dispatch/scheduler.ts";
import { argumentReader } from "#extensions/outside-arguments.ts";
import { objectOf } from "#guards/calls/json-schema.ts";
import { messageOf } from "#guards/errors.ts";
import type { ToolCall } from "#guards/index.ts";
import { ATOMIC, type CallFailure, type CallOutcome } from "#runner/program.ts";
import type { CodeModeOptions, HostTool } from "./types.ts";

interface ReadyTool {
  tool: HostTool;
  readArguments(given: unknown): unknown;
}

/** The language looks for these on any object. */
const RESERVED = ["then", "toJSON", "__proto__", ATOMIC];
/** How long a stopped program's tools have to heed their signal. */
const GRACE_MS = 1000;

export function readyTools(tools: readonly HostTool[]): Map<string, ReadyTool> {
  const ready = new Map<string, ReadyTool>();
  for (const tool of tools) {
    const { name, parameters, run } = tool;
    if (!name || typeof run !== "function") throw new TypeError("Every tool needs a name and a run function.");
    if (ready.has(name) || RESERVED.includes(name)) throw new TypeError(`The tool name ${name} is taken. Rename it.`);
    ready.set(name, { tool, readArguments: argumentReader(name, usableSchema(name, parameters)) });
  }
  return ready;
}

/** A validation library's own object would be read as a schema that allows anything. */
function usableSchema(name: string, schema: unknown): unknown {
  if (typeof schema === "object" && schema !== null && !("safeParse" in schema)) return schema;
  throw new TypeError(`The parameters of ${name} must be a JSON Schema.`);
}

export class Calls {
  readonly refusals: string[] = [];
  readonly #order = new Scheduler();
  readonly #questions = new Scheduler();

  constructor(
    private readonly tools: ReadonlyMap<string, ReadyTool>,
    private readonly host: Pick<CodeModeOptions, "guard" | "approve">,
    private readonly signal: AbortSignal,
  ) {}

  make(name: string, given: unknown): CallOutcome | Promise<CallOutcome> {
    const ready = this.tools.get(name);
    if (!ready) return failure("invalid", `There is no ${name === ATOMIC ? "atomic" : `tool ${name}`} here.`);
    try {
      const call = { tool: name, args: ready.readArguments(given) };
      const outcome = this.#order.add(!ready.tool.readOnly, () => this.#perform(ready.tool, call));
      return outcome.catch((error) => failure("failed", messageOf(error)));
    } catch (error) {
      return failure("invalid", messageOf(error));
    }
  }

  /** Waits for the calls that are still running, but not for ever once the program has been stopped. */
  finish(): Promise<void> {
    return new Promise((resolve) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const startGrace = (): void => {
        timer = setTimeout(resolve, GRACE_MS);
      };
      if (this.signal.aborted) startGrace();
      else this.signal.addEventListener("abort", startGrace);
      void this.#order.drained().then(() => {
        clearTimeout(timer);
        resolve();
      });
    });
  }

  async #perform(tool: HostTool, call: ToolCall): Promise<CallOutcome> {
    const { signal } = this;
    signal.throwIfAborted();
    const refusal = await this.#refusalOf(call);
    signal.throwIfAborted();
    if (refusal) {
      this.refusals.push(`${call.tool}: ${refusal.message}`);
      return { ok: false, failure: refusal };
    }
    try {
      const value = await tool.run(objectOf(call.args), { signal });
      const { exitCode } = objectOf(value);
      this.host.guard.record(call, { ok: true, exitCode: typeof exitCode === "number" ? exitCode : undefined });
      return { ok: true, value };
    } catch (error) {
      this.host.guard.record(call, { ok: false });
      throw error;
    }
  }

  async #refusalOf(call: ToolCall): Promise<CallFailure | undefined> {
    const verdict = this.host.guard.check(call);
    const refused = (message: string): CallFailure => ({ code: "denied", rule: verdict.rule, message });
    if (verdict.decision === "allow") return undefined;
    if (verdict.decision !== "ask") return refused(verdict.reason);
    if (!this.host.approve) return refused(`${verdict.reason} That needs approval, and nobody can be asked here.`);
    const approved = await this.#questions.add(true, async () => {
      this.signal.throwIfAborted();
      return this.host.approve?.(call, verdict, this.signal);
    });
    return approved === true ? undefined : refused(`The user did not approve this. ${verdict.reason}`);
  }
}

function failure(code: CallFailure["code"], message: string): CallOutcome {
  return { ok: false, failure: { code, message } };
}
