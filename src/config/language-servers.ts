// The language servers that settings.json names.
import { z } from "zod";
import { ConfigError } from "#guards/config/config-error.ts";
import type { ServerSettings } from "#system/code/services.ts";
import type { Environment } from "#system/process/environment.ts";
import { setting, settingsFile, settingsPath } from "./settings.ts";

const word = z.string().trim().min(1);
const fields = z.record(z.string(), z.unknown()).optional();
const extension = word.toLowerCase().regex(/^\*?\.?\w+$/, "must be like .py");

const SERVER = z.strictObject({
  command: z.union([word.transform((line) => line.split(/\s+/)), z.array(word).min(1)]).optional(),
  extensions: z.array(extension.transform((given) => given.replace(/^\*?\.?/, ""))).optional(),
  options: fields,
  settings: fields,
});

export function configuredServers(config: string, env: Environment): ServerSettings {
  const file = settingsFile(config);
  const servers: ServerSettings["servers"] = {};
  const parse = <Value>(schema: z.ZodType<Value>, given: unknown, ...place: string[]): Value => {
    const { data, error } = schema.safeParse(given);
    if (!error) return data;
    const name = ["language_servers", ...place, ...(error.issues[0]?.path ?? [])].join(".");
    throw new ConfigError(
      `${settingsPath(config)}: ${name}: ${error.issues[0]?.message}. Give each server false, or { command, extensions, options, settings }.`,
    );
  };
  for (const [name, given] of Object.entries(parse(fields, file.language_servers ?? {}) ?? {})) {
    servers[name.toLowerCase()] = given !== false && parse(SERVER, given, name);
  }
  return { servers, seconds: setting("language_server_timeout", { env, file }) };
}
