import { ConfigError } from "#guards/config/config-error.ts";
import type { Host } from "../host.ts";
import { CLAUDE_CODE } from "./claude-code.ts";
import { CODEX } from "./codex.ts";
import { CURSOR } from "./cursor.ts";
import { GEMINI } from "./gemini.ts";

export const HOSTS: readonly Host[] = [CLAUDE_CODE, CODEX, GEMINI, CURSOR];

export function findHost(words: readonly string[]): Host {
  const given = words.join(" ");
  const host = HOSTS.find(({ name }) => name === given);
  if (host) return host;
  const names = HOSTS.map(({ name }) => name).join(", ");
  throw new ConfigError(`${given ? `There is no host "${given}".` : "No host is named."} Give one of ${names}.`);
}
