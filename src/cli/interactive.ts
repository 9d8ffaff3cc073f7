// `cst-ptc [PROMPT]`: finds a key, by asking if need be, and starts a session.
import { isatty } from "node:tty";
import { type Endpoint, findEndpoint, lacksKey, needsSetUp, withKey } from "#config/connection.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { editDistance } from "#guards/nearest.ts";
import { COMMANDS } from "./commands.ts";
import { NO_ID } from "./flags.ts";
import { type Invocation, loadSetup, type Setup } from "./invocation.ts";
import { stderr } from "./process.ts";

export async function interactive(invocation: Invocation): Promise<number> {
  const { flags, words, env } = invocation;
  refuseMisspeltCommand(words);
  const setup = await loadSetup(invocation, "standard");
  const typed = [flags.prompt, ...words].filter(Boolean).join(" ");
  if (flags.resume === NO_ID && typed)
    throw new ConfigError(
      "--resume alone opens the list, and takes no prompt. Give --resume ID, or -c for the last session.",
    );
  const prompt = flags.resume === NO_ID ? "/session" : typed;
  const capable = isatty(0) && isatty(1) && !["", "dumb", "unknown"].includes(env.TERM ?? "");
  if (!capable || flags.plain) return plain(invocation, setup, prompt);
  const ending = await (await import("./full-screen.ts")).fullScreen(invocation, setup, prompt);
  return ending === "demo" ? (await import("./demo.ts")).demo(invocation) : ending;
}

async function plain(invocation: Invocation, setup: Setup, prompt: string): Promise<number> {
  const { flags, env } = invocation;
  const [{ LineInput }, { lineSession }] = await Promise.all([import("./line-input.ts"), import("./line-session.ts")]);
  const input = new LineInput();

  let endpoint: Endpoint | "demo" = findEndpoint(flags, env, setup.settings, setup.folders.config);
  if (flags["ask-key"]) {
    endpoint = await (await import("./setup.ts")).askKey(endpoint, setup, input);
  } else if (needsSetUp(endpoint) && input.isTerminal) {
    endpoint = await (await import("./setup.ts")).firstRun(invocation, setup, input);
  } else if (lacksKey(endpoint) && !endpoint.undecided && !prompt && !flags.provider && !flags["api-base"]) {
    stderr("There is no API key and no terminal to ask for one, so here is the demo.\n\n");
    endpoint = "demo";
  }
  if (endpoint !== "demo") return lineSession(setup, withKey(endpoint, env), input, { prompt, flags });
  input.onInterrupt = () => process.kill(process.pid, "SIGTERM");
  return (await import("./demo.ts")).demo(invocation);
}

// Words that are no command are a prompt, so a typo such as `cst-ptc docter` would start a paid turn that can change files.

/** Shorter names are one letter away from too many real words. */
const SHORTEST_NAME = 5;

/** One letter wrong, missing or added, or two exchanged. */
function isTypoOf(name: string, word: string): boolean {
  if (word === name) return true;
  if (name.length < SHORTEST_NAME || Math.abs(name.length - word.length) > 1) return false;
  const edits = editDistance(word, name);
  return edits === 1 || (edits === 2 && [...word].sort().join() === [...name].sort().join());
}

/** Refuses a lone word that is nearly a command, or one that is followed by an action of that command. */
function refuseMisspeltCommand([first = "", action]: readonly string[]): void {
  const word = first.toLowerCase();
  const takesAction = (forms: object) =>
    Object.keys(forms).some((form) => form.split(/[[\]| ]/).includes(action ?? ""));
  const command = [...COMMANDS].find(
    ([name, { forms }]) => isTypoOf(name, word) && (action === undefined || (action !== "" && takesAction(forms))),
  );
  const meant = word === "version" && action === undefined ? "--version" : command?.[0];
  if (!meant) return;
  throw new ConfigError(
    `There is no command "${first}". Did you mean cst-ptc ${meant}? To send this to the model, use --prompt.`,
  );
}
