// All that the user can start by name: prompt commands, scripts and skills.
import type { ExtensionPlace } from "../place.ts";
import type { SavedFile } from "./files.ts";
import { expandPrompt, findPrompts } from "./prompts.ts";
import { findScripts, inputsUsage, typedInputs } from "./scripts.ts";

export interface SavedCommand extends Pick<SavedFile, "name" | "origin"> {
  kind: "prompt" | "script";
  description: string;
  /** What may follow the name. */
  usage: string;
  /** The message or the program that `/name rest` stands for. Throws when a script's inputs are wrong. */
  draft(rest: string): { text: string; name?: string; inputs?: Record<string, string>; isScript?: true };
}

/** Of two with one name the earlier stays: a prompt, the user's own script, a skill, then a shipped script. */
export function savedCommands(
  place: ExtensionPlace,
  skills: readonly { name: string; description: string; repository?: string }[],
): SavedCommand[] {
  const prompts = findPrompts(place).map(
    (prompt): SavedCommand => ({
      ...prompt,
      kind: "prompt",
      usage: prompt.hint,
      draft: (rest) => ({ text: expandPrompt(prompt, rest) }),
    }),
  );
  const scripts = findScripts(place).map(
    (script): SavedCommand => ({
      ...script,
      kind: "script",
      usage: inputsUsage(script),
      draft: (rest) => ({
        text: script.text,
        name: `/${script.name} ${rest}`.trim(),
        inputs: typedInputs(script, rest),
        isScript: true,
      }),
    }),
  );
  const ofSkills = skills.map(
    ({ name, description, repository }): SavedCommand => ({
      name: name.toLowerCase().replace(/[^\p{L}\p{N}_.:-]+/gu, "-"),
      origin: repository ? "project" : "user",
      kind: "prompt",
      description,
      usage: "",
      draft: (rest) => ({ text: `Read tools.skill({ name: ${JSON.stringify(name)} }) and follow it.\n${rest}`.trim() }),
    }),
  );
  const isShipped = ({ origin }: SavedCommand): number => Number(origin === "shipped");
  const all = [...prompts, ...scripts, ...ofSkills].sort((a, b) => isShipped(a) - isShipped(b));
  return all.filter((command, at) => all.findIndex(({ name }) => name === command.name) === at);
}
