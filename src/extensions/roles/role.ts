/** What a subagent is started as. */
export interface Role {
  name: string;
  description: string;
  /** Its part of the subagent's system prompt. */
  prompt: string;
  readonly: boolean;
  /** In place of the session's model, at the same provider. */
  model?: string;
  /** Names, in which `*` stands for any text. Without them it has all of the session's tools. */
  tools?: readonly string[];
  /** Those that it lacks, whatever `tools` says. */
  without?: readonly string[];
  /** If given, the only commands that it may run, by their first words. */
  commands?: readonly string[];
  maxSteps?: number;
  /** Absent for a built-in one. */
  file?: string;
}

export const BUILTIN_ROLES: readonly Role[] = [
  {
    name: "general",
    description: "Does a whole task, changes included.",
    prompt: "Do the task, and check your work. Report what you changed and what is left.",
    readonly: false,
  },
  {
    name: "explore",
    description: "Searches and reads, and changes nothing.",
    prompt: "Find what is asked for. Report the facts, with paths and line numbers, and say what you did not find.",
    readonly: true,
  },
  {
    name: "plan",
    description: "Studies the code and gives a plan, and changes nothing.",
    prompt: "Study the code, then give a plan: the steps in order, the files of each, the risks, and how to test it.",
    readonly: true,
  },
];

export function roleNamed(roles: readonly Role[], name: string): Role | undefined {
  return roles.find((role) => role.name.toLowerCase() === name.trim().toLowerCase());
}
