// A provider's own headers, in which `${NAME}` stands for a variable.

import { ConfigError } from "#guards/config/config-error.ts";
import type { Environment } from "#system/process/environment.ts";

type Headers = Readonly<Record<string, string>>;

const VARIABLE = /\$\{(\w+)\}/g;

export function expandHeaders(headers: Headers, provider: string, env: Environment): Headers {
  const expand = (name: string, variable: string): string => {
    const value = env[variable]?.trim();
    if (value && /^[ -~]+$/.test(value)) return value;
    const fault = value ? "is not one line of ASCII text" : "is not set";
    throw new ConfigError(
      `providers.${provider}.headers.${name} in settings.json uses ${variable}, which ${fault}. Set it, or take the header out.`,
    );
  };
  const lines = Object.entries(headers).map(([name, line]) => [
    name,
    line.replace(VARIABLE, (_, variable) => expand(name, variable)),
  ]);
  return Object.fromEntries(lines);
}

/** The variables of those headers that carry a credential. */
export function credentialVariables(headers: Headers): string[] {
  return credentialLines(headers).flatMap((line) => [...line.matchAll(VARIABLE)].map(([, variable = ""]) => variable));
}

/** The credentials that stand in the headers themselves, less a scheme such as "Bearer". */
export function writtenCredentials(headers: Headers): string[] {
  return credentialLines(headers)
    .filter((line) => !line.match(VARIABLE))
    .map((line) => line.replace(/^\w+ +/, ""));
}

function credentialLines(headers: Headers): string[] {
  return Object.entries(headers)
    .filter(([name, line]) => /key|token|auth|secret|cookie/i.test(name + line))
    .map(([, line]) => line);
}
