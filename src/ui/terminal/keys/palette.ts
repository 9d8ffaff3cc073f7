// One list of every command and action, each with its keys.
import type { CommandListing } from "#conversation/commands/result.ts";
import type { Choice } from "../dialogs/dialogs.ts";
import type { Look } from "../look.ts";
import { COMMAND_ACTIONS, namesOf, SCREEN_ACTIONS, type ScreenAction } from "./actions.ts";
import type { Keymap } from "./keymap.ts";

/** These make sense only as keys. */
const LEFT_OUT: ScreenAction[] = ["palette", "clear", "exit", "page_up", "page_down", "line_up", "line_down"];

export function paletteChoices(
  commands: readonly CommandListing[],
  keymap: Keymap,
  look: Look,
): Choice<CommandListing | ScreenAction>[] {
  const described = (help: string, [key]: string[]) => (key ? `${key} ${look.glyph.dot} ${help}` : help);
  const ofCommands = commands.map((command) => {
    const action = namesOf(COMMAND_ACTIONS).find((name) => COMMAND_ACTIONS[name].command === command.name);
    const detail = described(command.help, action ? keymap.labels(action) : []);
    return { value: command, label: `/${command.name}`, detail };
  });
  const ofActions = namesOf(SCREEN_ACTIONS)
    .filter((action) => !LEFT_OUT.includes(action))
    .map((action) => ({
      value: action,
      label: action.replaceAll("_", " "),
      detail: described(look.say(SCREEN_ACTIONS[action].help), keymap.labels(action)),
    }));
  return [...ofCommands, ...ofActions];
}
