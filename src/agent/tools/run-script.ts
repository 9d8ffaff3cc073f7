import { z } from "zod";
import { SCRIPT } from "#runner/program.ts";
import { defineTool, serviceOf } from "./tool.ts";

/** It only fetches the script. The calling program runs it: see `runner/guest/scripts.ts`. */
export const runScript = defineTool({
  name: "run_script",
  kind: "other",
  sets: ["local-only"],
  manual: "Runs a saved [script](scripts.md) inside the program. Offered when you have one.",
  description: "",
  input: z.strictObject({ name: z.string(), inputs: z.record(z.string(), z.string()).optional() }),
  output: z.any(),
  effects: [],
  async run({ name, inputs: given = {} }, context) {
    const { code, inputs } = serviceOf(context, "scripts").open(name, given);
    const compiled = (await import("#runner/compile.ts")).compile(code, []);
    if (compiled.ok) return { [SCRIPT]: { source: compiled.source, globals: compiled.globals, inputs } };
    throw new Error(
      `The script ${name} cannot run${compiled.line ? ` (line ${compiled.line})` : ""}: ${compiled.message}`,
    );
  },
});
