import type { Effect } from "#guards/effect.ts";
import type { OutsideTool } from "../outside-tool.ts";
import type { Form } from "./answers.ts";
import { runCommandTool } from "./command-tool.ts";
import type { Launcher } from "./launch.ts";
import type { Perm } from "./manifest.ts";
import type { Answerer } from "./worker.ts";

const ANY_VALUE: Form<unknown> = { wanted: "any value", read: (result) => result ?? null };

export function toolsOf(launcher: Launcher, worker: Answerer | undefined): OutsideTool[] {
  const { name: plugin, manifest } = launcher.plugin;
  return manifest.tools.map((tool) => {
    const { name, command, perm } = tool;
    return {
      name,
      source: { kind: "plugin", name: plugin },
      description: tool.description,
      input: tool.parameters,
      output: tool.output ?? (command && { type: "string" }),
      effects: effectsOf(perm, `the tool ${name} of the plugin ${plugin}`),
      access: perm === "read" || perm === "net" ? "read" : "write",
      async run(args, { signal }) {
        if (command) return runCommandTool(launcher, { ...tool, command }, args, signal);
        return worker?.ask({ method: "tool", params: { name, args: args ?? {} }, form: ANY_VALUE, signal });
      },
    };
  });
}

/** Which files a plugin writes cannot be known or staged, so it is asked about first, and undone from a snapshot. */
function effectsOf(perm: Perm, what: string): Effect[] {
  if (perm === "read") return [];
  return [{ kind: perm === "net" ? "network" : "unknown", what }];
}
