// The first run's questions, a line at a time.
import type { Endpoint } from "#config/connection.ts";
import { afterWelcome, DEMO, welcome } from "#config/wizard/first-run.ts";
import { changeKey } from "#config/wizard/key-steps.ts";
import type { Invocation, Setup } from "./invocation.ts";
import type { LineInput } from "./line-input.ts";
import { lineWizard } from "./line-questions.ts";

/** Resolves to an endpoint with its key, or to the user's wish to see the demo. */
export async function firstRun({ flags, env }: Invocation, setup: Setup, input: LineInput): Promise<Endpoint | "demo"> {
  const wizard = lineWizard(input, env, setup.folders.config);
  const { question, choices } = welcome(wizard, flags);
  const picked = await wizard.ask.pick(question, choices, { preferred: choices[0]?.value });
  return picked === DEMO ? "demo" : afterWelcome(wizard, flags, picked);
}

export function askKey(endpoint: Endpoint, { env, folders }: Setup, input: LineInput): Promise<Endpoint> {
  return changeKey(endpoint, lineWizard(input, env, folders.config));
}
