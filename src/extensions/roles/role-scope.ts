// A role as a policy scope. It holds only deny rules, so it can never loosen the policy.
import { toolsIn } from "#guards/builtin-tools.ts";
import type { Rule, Scope } from "#guards/policy/policy.ts";
import { wildcards } from "#guards/policy/wildcards.ts";
import type { Role } from "./role.ts";

export const PARENTS_TOOLS = toolsIn("parent-only");

/** The guards refuse most of these by their effects. Naming them also keeps them out of the prompt. */
const CHANGING_TOOLS = toolsIn("changing");

const CURE = "Do without it, and say so in your report.";

export function roleScope({ name, file, readonly, tools, without, commands }: Role): Scope {
  const refusal = (id: string, what: string, selectors: Partial<Rule>): Rule => ({
    id,
    decision: "deny",
    reason: `The ${name} role ${what}. ${CURE}`,
    ...selectors,
  });
  const rules = [
    readonly && refusal("readonly", "is read-only", { tools: CHANGING_TOOLS }),
    tools && refusal("role", "lacks this tool", { tools: ["*"], except: [...tools, "search_tools"] }),
    without && refusal("role", "lacks this tool", { tools: [...without] }),
    commands && refusal("role", `may run only ${commands.join(", ")}`, { commands: ["*"], except: [...commands] }),
  ].filter((rule) => typeof rule === "object");
  const prompt = readonly
    ? "Writes are refused. Tests and scripts run if an OS sandbox can keep the workspace read-only."
    : undefined;
  const readOnly = readonly ? `The ${name} role is read-only. ${CURE}` : undefined;
  return { origin: file ?? `role ${name}`, readOnly, policy: { prompt, rules } };
}

/** Whether the role's prompt declares this tool. */
export function offersTool({ readonly, tools, without = [] }: Role, tool: string): boolean {
  if (PARENTS_TOOLS.includes(tool) || (readonly && CHANGING_TOOLS.includes(tool))) return false;
  return wildcards(tools ? [...tools, "search_tools"] : ["*"]).test(tool) && !wildcards(without).test(tool);
}
