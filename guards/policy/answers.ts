import type { Rule, Scope } from "./policy.ts";

/** An "always" that the user gave at a prompt. */
export type Answer =
  | { tool: string }
  | { host: string }
  | { socket: string }
  | { readable: string }
  | { writable: string }
  | { command: string; network?: true; sandbox?: false };

export function describeAnswer(answer: Answer): string {
  if ("tool" in answer) return `the tool ${answer.tool}`;
  if ("host" in answer) return `connections to ${answer.host}`;
  if ("socket" in answer) return `connections to the socket ${answer.socket}`;
  if ("readable" in answer) return `commands to load ${answer.readable}`;
  if ("writable" in answer) return `commands to write ${answer.writable}`;
  const grant = answer.sandbox === false ? " outside the sandbox" : answer.network ? " with the network" : "";
  return `\`${answer.command}\`${grant}`;
}

export function answersScope(answers: readonly Answer[], origin: string): Scope {
  const rules = answers.flatMap((answer): Rule | Rule[] => {
    const selector = selectorOf(answer);
    if (!selector) return [];
    return {
      id: "saved-answer",
      decision: "allow",
      reason: `The user always allows ${describeAnswer(answer)}.`,
      ...selector,
    };
  });
  const sockets = answers.flatMap((answer) => ("socket" in answer ? answer.socket : []));
  const readable = answers.flatMap((answer) => ("readable" in answer ? answer.readable : []));
  const writable = answers.flatMap((answer) => ("writable" in answer ? answer.writable : []));
  const opened = Object.entries({ sockets, readable, writable }).filter(([, paths]) => paths.length > 0);
  return { origin, policy: { rules, ...(opened.length > 0 && { sandbox: Object.fromEntries(opened) }) } };
}

function selectorOf(answer: Answer): Partial<Rule> | undefined {
  if ("tool" in answer) return { tools: [answer.tool] };
  if ("host" in answer) return { hosts: [answer.host], via: "command" };
  return "command" in answer ? { ...answer, commands: [answer.command] } : undefined;
}
