// Words that are no command are a prompt, so a slip such as `cst-ptc docter` would start a paid turn that can change files.
import { ConfigError } from "#guards/config/config-error.ts";
import { editDistance } from "#guards/nearest.ts";
import { COMMANDS } from "./commands.ts";

/** Shorter names are one letter away from too many real words. */
const SHORTEST_NAME = 5;

/** One letter wrong, missing or added, or two exchanged. */
function isSlipFor(name: string, word: string): boolean {
  if (word === name) return true;
  if (name.length < SHORTEST_NAME || Math.abs(name.length - word.length) > 1) return false;
  const edits = editDistance(word, name);
  return edits === 1 || (edits === 2 && [...word].sort().join() === [...name].sort().join());
}

/** Refuses a lone word that is nearly a command, or one that is followed by an action of that command. */
export function refuseMisspeltCommand([first = "", action]: readonly string[]): void {
  const word = first.toLowerCase();
  const takesAction = (forms: object) =>
    Object.keys(forms).some((form) => form.split(/[[\]| ]/).includes(action ?? ""));
  const command = [...COMMANDS].find(
    ([name, { forms }]) => isSlipFor(name, word) && (action === undefined || (action !== "" && takesAction(forms))),
  );
  const meant = word === "version" && action === undefined ? "--version" : command?.[0];
  if (!meant) return;
  throw new ConfigError(
    `There is no command "${first}". Did you mean cst-ptc ${meant}? To send this to the model, use --prompt.`,
  );
}
