// `cst-ptc [PROMPT]`: finds a key, by asking if need be, and starts a session.
import { isatty } from "node:tty";
import { type Endpoint, findEndpoint, lacksKey, needsSetUp, withKey } from "#config/connection.ts";
import { EXIT } from "./exit.ts";
import { type Invocation, loadSetup, type Setup } from "./invocation.ts";
import { stderr } from "./stdio.ts";

export async function interactive(invocation: Invocation): Promise<number> {
  const { flags, words, env } = invocation;
  const setup = await loadSetup(invocation, "standard");
  const prompt = [flags.prompt, ...words].filter(Boolean).join(" ");
  const capable = isatty(0) && isatty(1) && !["", "dumb", "unknown"].includes(env.TERM ?? "");
  if (!capable || flags.plain) return plain(invocation, setup, prompt);
  const ending = await (await import("./full-screen.ts")).fullScreen(invocation, setup, prompt);
  return ending === "demo" ? (await import("./demo/demo.ts")).demo(invocation) : ending;
}

async function plain(invocation: Invocation, setup: Setup, prompt: string): Promise<number> {
  const { flags, env } = invocation;
  const [{ LineInput }, { lineSession }] = await Promise.all([import("./line-input.ts"), import("./line-session.ts")]);
  const input = new LineInput();
  input.onInterrupt = () => process.exit(EXIT.interrupted);

  let endpoint: Endpoint | "demo" = findEndpoint(flags, env, setup.settings, setup.folders.config);
  if (flags["ask-key"]) {
    endpoint = await (await import("./first-run.ts")).askKey(endpoint, setup, input);
  } else if (needsSetUp(endpoint) && input.isTerminal) {
    endpoint = await (await import("./first-run.ts")).firstRun(invocation, setup, input);
  } else if (lacksKey(endpoint) && !endpoint.undecided && !prompt && !flags.provider && !flags["api-base"]) {
    stderr("There is no API key and no terminal to ask for one, so here is the demo.\n\n");
    endpoint = "demo";
  }
  if (endpoint !== "demo") return lineSession(setup, withKey(endpoint, env), input, { prompt, flags });
  input.onInterrupt = () => process.kill(process.pid, "SIGTERM");
  return (await import("./demo/demo.ts")).demo(invocation);
}
