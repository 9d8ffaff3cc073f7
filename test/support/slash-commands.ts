// The built-in slash commands that each front end offers, sorted by name.
const offered = (...groups: string[]): string[] => groups.join(" ").split(" ").sort();

const EVERYWHERE = [
  "help status context cost goal todo steer queue continue jobs retry compact diff review rewind undo redo init rename",
  "model effort why approval yolo plan preset policy mode approve deny save",
];
/** These change tools or trust, or show the machine's setup, so a remote client has only `/agents stop`. */
const LOCAL = "max-steps protocol sandbox permissions tools skills skill plugins mcp agents";
/** An editor chooses its own sessions. */
const SESSIONS = "new session fork export delete clear resume quit exit";
const SCREEN = "keys copy details thinking sidebar mouse image provider key";

export const OFFERED = {
  page: offered(...EVERYWHERE, "new agents"),
  editor: offered(...EVERYWHERE, LOCAL),
  plain: offered(...EVERYWHERE, LOCAL, SESSIONS),
  terminal: offered(...EVERYWHERE, LOCAL, SESSIONS, SCREEN),
};

/** The terminal's commands that are refused during a turn. */
export const BETWEEN_TURNS = offered(
  "continue retry compact review rewind undo redo init new session fork delete clear resume",
  "model effort protocol provider key preset tools save",
);

/** Leaves out the shipped scripts, which every session lists after the built-in commands. */
export const builtIn = (names: string[]): string[] =>
  names.filter((name) => !["best-of-n", "fix-until", "migrate", "second-opinion"].includes(name)).sort();
