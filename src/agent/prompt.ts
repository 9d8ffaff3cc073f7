// Nothing here may vary within a session (no time, todos or mode), or every request would miss the provider's cache.
import { gateOf, gatePrompt } from "#guards/discipline.ts";
import type { Scope } from "#guards/policy/policy.ts";

const usualInstructions = (commands: boolean): string => `You are cst-ptc, a coding agent working in the user's project.
Act through run_code: the body of an async TypeScript function whose only I/O is \`tools\` (no import, fs, process or fetch). Paths are project-relative.
Do many steps in one program: loop, filter, Promise.all. You see only what it returns or logs, and which files changed.
Read before you edit${commands ? ", and test after" : "; nothing can be run or tested here"}. A refusal says what to do next; never work around one. End with a brief answer.`;

export function systemPrompt(sdk: string, scopes: readonly Scope[], instructions?: string, commands = true): string {
  const gate = gateOf(scopes);
  const fromPolicies = scopes.map(({ policy }) => policy.prompt);
  return [instructions ?? usualInstructions(commands), gate && gatePrompt(gate, commands), ...fromPolicies, sdk]
    .filter(Boolean)
    .join("\n\n");
}
