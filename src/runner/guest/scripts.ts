// `run_script`. The host judges the call and answers with the script's code, which then runs here, in the calling
// program: its calls take their turn among the program's, under the same limits and the same `atomic`.
import { SCRIPT } from "../program.ts";
import type { GlobalsPart, Hooks, Runtime } from "./port.ts";

interface CompiledScript {
  source: string;
  globals: GlobalsPart[];
  inputs: Record<string, string>;
}

export default function runScript(runtime: Runtime, hooks: Hooks, answer: unknown): unknown {
  const script = (answer as { [SCRIPT]?: CompiledScript } | undefined)?.[SCRIPT];
  // A program that embeds the runner may have a tool of its own by this name.
  if (!script) return answer;
  const { source, globals, inputs } = script;
  const installed = runtime.settings.globals;
  // A script has `inputs` and `state` of its own.
  for (const part of globals.filter((part) => part !== "data" && !installed.includes(part))) {
    installed.push(part);
    runtime.load(part)(runtime);
  }
  return new Function("inputs", "state", `return ${source}`)(inputs, {})(hooks);
}
