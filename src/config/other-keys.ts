// Credentials that a session does not use, and that a pasted text or a command's output may hold all the same.
import type { Environment } from "#system/process/environment.ts";
import { keyVariables } from "./connection.ts";
import { keysInFile } from "./credentials.ts";
import { writtenCredentials } from "./headers.ts";
import type { Settings } from "./settings.ts";

/** A shorter one is likely a placeholder, such as "your-api-key", which a project's files may hold too. */
const SHORTEST = 16;

export function otherKeys(settings: Settings, config: string, env: Environment): string[] {
  const inVariables = keyVariables(settings).map((name) => env[name] ?? "");
  const inHeaders = [...settings.providers.values()].flatMap(({ headers = {} }) => writtenCredentials(headers));
  const keys = [...keysInFile(config), ...inVariables, ...inHeaders].map((key) => key.trim());
  return [...new Set(keys)].filter((key) => key.length >= SHORTEST);
}
