// `cst-ptc completions SHELL`.
import { ConfigError } from "#guards/config/config-error.ts";
import { EXIT } from "../exit.ts";
import type { Invocation } from "../invocation.ts";
import { stdout } from "../stdio.ts";
import { SCRIPTS } from "./scripts.ts";

export function completions({ words }: Invocation): number {
  const shell = words
    .join(" ")
    .toLowerCase()
    .replace(/^pwsh$/, "powershell");
  const script = new Map(Object.entries(SCRIPTS)).get(shell);
  if (!script) throw new ConfigError(`completions takes one shell. Use one of ${Object.keys(SCRIPTS).join(", ")}.`);
  stdout(script);
  return EXIT.ok;
}
