// A flag that is accepted and ignored does harm: `--presets readonly` would write files. So a command refuses all that it does not read.
import { ConfigError } from "#guards/config/config-error.ts";
import { editDistance, nearest } from "#guards/nearest.ts";
import { COMMANDS } from "./commands.ts";
import { type CommandLine, FLAGS, type Flag, type FlagName, SESSION_FLAGS } from "./flags.ts";

/** Flags that are mistaken for each other by their meaning, and not by their spelling. */
const ALIKE: readonly (readonly string[])[] = [
  ["session", "resume", "continue"],
  ["force", "yolo", "yes"],
];

/** The command and action that these words name, and its flags. */
export function flagsOf([name = "", action = ""]: readonly string[]): {
  title: string;
  listed: readonly FlagName[];
  unlisted: readonly FlagName[];
} {
  const command = COMMANDS.get(name);
  if (!command) return { title: "", listed: SESSION_FLAGS, unlisted: [] };
  const { flags, actionFlags = {}, unlisted = [] } = command;
  const own = action && Object.hasOwn(actionFlags, action) ? actionFlags[action] : undefined;
  return { title: own ? `${name} ${action}` : name, listed: own ?? actionFlags[""] ?? flags, unlisted };
}

/** With `onlyUnknown`, as beside `--help`, only a flag that does not exist is refused. */
export function refuseUnreadFlags({ flags, words, unknown }: CommandLine, onlyUnknown: boolean): void {
  // These two flags run in place of any command.
  const { title, listed, unlisted } = flagsOf(flags["list-sessions"] || flags["demo-ctl"] ? [] : words);
  function cure(name: string): string {
    const alike = ALIKE.find((group) => group.includes(name))?.find((other) => listed.some((flag) => flag === other));
    // One real flag is often three letters from another, so it must be closer than that.
    const candidates = Object.hasOwn(FLAGS, name)
      ? listed.filter((flag) => editDistance(name, flag) < 3)
      : [...listed, "help", "version"];
    const meant = alike ?? (name.length > 1 && nearest(name, candidates));
    if (meant) return `Did you mean --${meant}?`;
    if (listed.length === 0) return "It takes no flags.";
    if (listed.length <= 6) return `It takes only ${listed.map((flag) => `--${flag}`).join(", ")}.`;
    return `See cst-ptc ${title ? `${words[0]} ` : ""}--help.`;
  }
  const [typed] = unknown;
  if (typed) throw new ConfigError(`There is no flag ${typed}. ${cure(typed.replace(/^--?/, ""))}`);
  const unread = (Object.keys(flags) as FlagName[]).find((name) => !listed.includes(name) && !unlisted.includes(name));
  if (!unread || onlyUnknown) return;
  const { short }: Flag = FLAGS[unread];
  throw new ConfigError(
    `${title || "A session"} does not take --${unread}${short ? ` (-${short})` : ""}. ${cure(unread)}`,
  );
}
