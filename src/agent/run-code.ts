// The model's one tool: how it is offered, and how a call of it is read.

import type { ModelCall } from "#log/entry.ts";
import type { CarriedCall } from "#model/protocols/fault.ts";
import type { OfferedTool } from "#model/providers/provider.ts";

const OUTPUT_BYTES = { least: 256, most: 262_144 };

export const RUN_CODE: OfferedTool = {
  name: "run_code",
  description: "Run a program",
  parameters: {
    type: "object",
    properties: {
      code: { type: "string" },
      description: { type: "string", description: "A few words for the user" },
      inputs: { type: "object", additionalProperties: { type: "string" }, description: "Raw text, to spare escaping" },
      max_output: { type: "integer", description: "Bytes you see" },
    },
    required: ["code"],
  },
};

export interface ProgramRequest {
  id: string;
  code: string;
  description: string;
  inputs?: Record<string, string>;
  /** The user started it as a saved script, so the gate does not hold it. */
  isScript?: true;
  maxOutput?: number;
}

/** A call that cannot run, and what to tell the model. */
export interface InvalidCall {
  id: string;
  advice: string;
}

/** Providers reject a history with a nameless call, a missing or repeated id, or arguments that are not JSON. */
export function repairCall(call: ModelCall, takenIds: readonly string[], spareId: string): ModelCall {
  const id = call.id && !takenIds.includes(call.id) ? call.id : spareId;
  return { id, name: call.name || RUN_CODE.name, arguments: parseObject(call.arguments) ? call.arguments : "{}" };
}

/** `call` has its arguments as the model wrote them. `cut` says that the reply ended at the model's output limit. */
export function readCall(
  { id, name, arguments: text, fault }: CarriedCall,
  cut: boolean,
  tools: readonly string[],
): ProgramRequest | InvalidCall {
  if (fault) return { id, advice: fault };
  const args = parseObject(text.trim() || (cut ? "" : "{}"));
  const tool = [RUN_CODE.name, ...tools].find((tool) => plainName(tool) === plainName(name || RUN_CODE.name));
  if (!tool) return { id, advice: `There is no tool ${name}. Call run_code, and use \`tools\` inside its code.` };
  // A tool of the SDK that is called directly becomes a program of one line, so it passes the same guards.
  if (args && tool !== RUN_CODE.name)
    return { id, code: `return await tools.${tool}(${JSON.stringify(args)});`, description: tool };
  if (typeof args?.code === "string") {
    const description = typeof args.description === "string" ? args.description : "";
    return { id, code: args.code, description, inputs: inputsOf(args.inputs), maxOutput: bytesOf(args.max_output) };
  }
  const advice = cut
    ? "Your call was cut off by the output limit, and nothing of it ran. Send a shorter program, or do the work in parts."
    : 'Nothing ran: the arguments of run_code must be valid JSON, {"code": "…"}. Send the call again.';
  return { id, advice };
}

/** `tools.readFile` is `read_file`. */
function plainName(name: string): string {
  return name.replace(/^(tools|functions)[._]|_/g, "").toLowerCase();
}

/** Some models send an object as its JSON text. */
function inputsOf(given: unknown): Record<string, string> | undefined {
  const inputs = typeof given === "string" ? parseObject(given) : given;
  if (typeof inputs !== "object" || inputs === null) return undefined;
  return Object.fromEntries(
    Object.entries(inputs).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  );
}

function bytesOf(given: unknown): number | undefined {
  const bytes = Math.floor(Number(given));
  return bytes > 0 ? Math.min(Math.max(bytes, OUTPUT_BYTES.least), OUTPUT_BYTES.most) : undefined;
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const parsed = JSON.parse(text);
    return typeof parsed === "object" && parsed !== null && !Array.isArray(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}
