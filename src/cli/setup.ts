// `cst-ptc setup`: the wizard alone.

import { runWizard } from "#config/wizard/wizard.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { EXIT } from "./exit.ts";
import type { Invocation } from "./invocation.ts";
import { LineInput } from "./line-input.ts";
import { lineWizard } from "./line-questions.ts";

export async function setup({ flags, words, env }: Invocation): Promise<number> {
  if (words.length > 0) throw new ConfigError("setup takes no words. Name a provider with -P, or give it alone.");
  if (flags["api-key"]) throw new ConfigError("--api-key is never saved. Leave it out, and setup asks for the key.");
  const { config } = findFolders(flags.workspace ?? ".", env);
  const input = new LineInput();
  input.onInterrupt = () => process.exit(EXIT.interrupted);
  await runWizard(lineWizard(input, env, config), flags);
  return EXIT.ok;
}
