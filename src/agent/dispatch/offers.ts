// What could spare the user a question: answers to save, and flags or rules to add.
import type { CommandEffect } from "#guards/effect.ts";
import type { Answer } from "#guards/policy/answers.ts";
import { suggestPrefix } from "#guards/prefixes.ts";
import type { Finding } from "#guards/rule-evaluation.ts";
import type { ApprovalRequest } from "./approver.ts";

function commandOf({ effect }: Finding): CommandEffect | undefined {
  if (effect?.kind === "command") return effect;
  return effect?.kind === "network" ? effect.command : undefined;
}

/** One answer for each prefix, or none at all when some command has no safe prefix. */
export function prefixAnswers(commands: readonly (CommandEffect | undefined)[], grant: object): Answer[] | undefined {
  const prefixes = [...new Set(commands.map((command) => command && suggestPrefix(command)))];
  if (prefixes.length === 0 || !prefixes.every((prefix) => prefix !== undefined)) return undefined;
  return prefixes.map((command) => ({ command, ...grant }));
}

export function alwaysOffers(tool: string, questions: readonly Finding[]): ApprovalRequest["always"] {
  if (questions.some(({ layer }) => layer !== "mode")) return {};
  const network = questions.some(({ effect }) => effect?.kind === "network");
  return { tool: [{ tool }], prefix: prefixAnswers(questions.map(commandOf), network ? { network } : {}) };
}

/** For a refusal that only the absence of a person caused. */
export function cureFor(questions: readonly Finding[], yoloLocked: boolean): string {
  const firm = questions.find(({ layer }) => layer === "rule");
  if (firm) return `change the rule "${firm.rule}" (${firm.origin ?? "a guard"})`;
  const question = questions.find(({ effect }) => effect?.kind === "network") ?? questions[0];
  const selector = question && selectorFor(question);
  const rule = selector
    ? `add the policy rule { id: mine, decision: allow, ${selector} }`
    : "add an allow rule to their policy";
  return yoloLocked ? rule : `pass -y, or ${rule}`;
}

function selectorFor(question: Finding): string | undefined {
  const { effect } = question;
  if (effect?.kind === "path") return `paths: [${JSON.stringify(effect.real)}]`;
  if (effect?.kind === "host") return `hosts: [${JSON.stringify(effect.host)}]`;
  const command = commandOf(question);
  if (!command || command.obscure || command.text.length > 200) return undefined;
  const grant = effect?.kind === "network" ? ", network: true" : "";
  return `commands: [${JSON.stringify(suggestPrefix(command) ?? command.gist.join(" "))}]${grant}`;
}
