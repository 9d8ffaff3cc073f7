import type { Hooks } from "#agent/dispatch/hooks.ts";
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import { wildcards } from "#guards/policy/wildcards.ts";
import type { Unloaded } from "./discover.ts";
import type { HookName } from "./manifest.ts";
import { bounded, decisionOf, type Form } from "./protocol.ts";
import type { PluginWorker } from "./worker.ts";

const NOTE: Form<string> = {
  wanted: '{"note"?: text}',
  read(result) {
    const note = isFields(result) ? (result.note ?? "") : undefined;
    return typeof note === "string" ? bounded(note.trim()) : undefined;
  },
};

export function hooksOf(workers: readonly PluginWorker[], unloaded: readonly Unloaded[]): Hooks | undefined {
  const broken = unloaded.find(({ suspected }) => suspected.includes("hook"));
  if (broken) {
    const reason = `${broken.problem} It may hold a hook, so no call runs until the user mends or removes it.`;
    return { before: async () => refusal(broken.name, reason), after: async () => [] };
  }
  if (!workers.some(({ entry }) => Object.keys(entry.hooks).length > 0)) return undefined;
  const [before, after] = [workersFor(workers, "before_tool"), workersFor(workers, "after_tool")];
  return {
    async before({ tool, args }, signal) {
      const form = decisionOf("allow", "deny");
      for (const worker of before(tool)) {
        const { decision, reason } = await worker
          .ask({ method: "before_tool", params: { tool, args }, form, signal })
          .catch((error) => ({ decision: "deny", reason: `A hook that fails refuses the call. ${messageOf(error)}` }));
        if (decision === "deny") return refusal(worker.name, reason);
      }
      return undefined;
    },
    async after({ tool, args }, ending, signal) {
      const notes: string[] = [];
      for (const worker of after(tool)) {
        try {
          const note = await worker.ask({
            method: "after_tool",
            params: { tool, args, ...ending },
            form: NOTE,
            signal,
          });
          if (note) notes.push(`The plugin ${worker.name} says: ${note}`);
        } catch (error) {
          if (!signal.aborted) notes.push(`The ${tool} call was made, but its hook failed. ${messageOf(error)}`);
        }
      }
      return notes;
    },
  };
}

function workersFor(workers: readonly PluginWorker[], hook: HookName): (tool: string) => PluginWorker[] {
  const all = workers.map((worker) => ({ worker, tools: wildcards(worker.entry.hooks[hook] ?? []) }));
  return (tool) => all.filter(({ tools }) => tools.test(tool)).map(({ worker }) => worker);
}

function refusal(plugin: string, reason: string): { rule: string; reason: string } {
  return { rule: `plugin:${plugin}`, reason };
}
