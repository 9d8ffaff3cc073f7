// The setup wizard, one line at a time at a terminal or on a pipe: for `cst-ptc setup`, and for a first run.

import type { Endpoint } from "#config/connection.ts";
import { afterWelcome, DEMO, welcome } from "#config/wizard/first-run.ts";
import { changeKey } from "#config/wizard/key-steps.ts";
import type { Choice, PickOptions, Questions, Wizard } from "#config/wizard/questions.ts";
import { runWizard } from "#config/wizard/wizard.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { modelFetch } from "#platform/local/model-fetch.ts";
import type { Environment } from "#system/process/environment.ts";
import { printable } from "#text/printable.ts";
import type { Invocation, Setup } from "./invocation.ts";
import { LineInput } from "./line-input.ts";
import { EXIT, stdout } from "./process.ts";

export async function setup({ flags, words, env }: Invocation): Promise<number> {
  if (words.length > 0) throw new ConfigError("setup takes no words. Name a provider with -P, or give it alone.");
  if (flags["api-key"]) throw new ConfigError("--api-key is never saved. Leave it out, and setup asks for the key.");
  const { config } = findFolders(flags.workspace ?? ".", env);
  await runWizard(lineWizard(new LineInput(), env, config), flags);
  return EXIT.ok;
}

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

const MOST_SHOWN = 30;

function lineWizard(input: LineInput, env: Environment, config: string): Wizard {
  return { ask: new LineQuestions(input), env, config, modelFetch };
}

class LineQuestions implements Questions {
  constructor(private readonly input: LineInput) {}

  async pick(question: string, choices: readonly Choice[], { preferred, open }: PickOptions = {}): Promise<string> {
    const shown = open ? choices.slice(0, MOST_SHOWN) : choices;
    this.say([question, ...shown.map(({ label }, i) => `  ${i + 1}. ${label}`)].join("\n"));
    if (shown.length < choices.length) this.say(`  and ${choices.length - shown.length} more, by name`);
    for (;;) {
      const answer = await this.text(`Choose 1-${shown.length}${open ? ", or type a name" : ""}`, preferred);
      const picked = /^\d+$/.test(answer) ? shown[Number(answer) - 1]?.value : byName(answer, choices, open);
      if (picked) return picked;
      // If the question were repeated, a pipe would answer with the line meant for the next one.
      if (!this.input.isTerminal) {
        throw new ConfigError(
          `The answer to "${question}" is none of the choices, so nothing was saved. Give its number.`,
        );
      }
    }
  }

  async text(question: string, preferred = "", signal?: AbortSignal): Promise<string> {
    const lines = question.split("\n");
    const prompt = printable(`${lines.pop()}${preferred && ` [${preferred}]`}: `);
    for (const line of lines) this.say(line);
    // Piped lines are not echoed: if the answers are out of order, any of them may be the key.
    if (!this.input.isTerminal) return answered(await this.input.secret(prompt, signal)) || preferred;
    const line = await this.input.next(prompt, signal).catch((error) => {
      this.say("");
      throw error;
    });
    return answered(line) || preferred;
  }

  async secret(question: string): Promise<string> {
    return answered(await this.input.secret(printable(`${question}: `)));
  }

  say(line: string): void {
    stdout(printable(`${line}\n`));
  }
}

function byName(answer: string, choices: readonly Choice[], open = false): string | undefined {
  if (open) return answer;
  const names = ({ value, label }: Choice): string[] => [value.toLowerCase(), label.toLowerCase()];
  return choices.find((choice) => names(choice).includes(answer.toLowerCase()))?.value;
}

function answered(line: string | undefined): string {
  if (line !== undefined) return line.trim();
  throw new ConfigError(
    "The input ended before the last question, so nothing was saved. Start again, or try cst-ptc demo.",
  );
}
