// `.agent/permissions.json`: answers saved at prompts. A clone can ship such a file, so each entry needs its own trust.
import { join } from "node:path";
import { isFields } from "../fields.ts";
import type { Answer } from "../policy/answers.ts";
import { ConfigError } from "./config-error.ts";
import { readStored } from "./stored.ts";
import { digest, readTrust } from "./trust.ts";

export function permissionsFile(holder: string): string {
  return join(holder, ".agent", "permissions.json");
}

export function answerDigest(answer: Answer): string {
  return digest(JSON.stringify(answerOf(answer) ?? null));
}

/** With its keys in one order, and no others. */
function answerOf(entry: unknown): Answer | undefined {
  if (!isFields(entry)) return undefined;
  if (typeof entry.tool === "string") return { tool: entry.tool };
  if (typeof entry.host === "string") return { host: entry.host };
  if (typeof entry.socket === "string") return { socket: entry.socket };
  if (typeof entry.readable === "string") return { readable: entry.readable };
  if (typeof entry.writable === "string") return { writable: entry.writable };
  if (typeof entry.command !== "string" || !entry.command.trim()) return undefined;
  return {
    command: entry.command,
    ...(entry.network === true && { network: true }),
    ...(entry.sandbox === false && { sandbox: false }),
  };
}

export function readAnswers(config: string, holder: string): { answer: Answer; trusted: boolean }[] {
  const file = permissionsFile(holder);
  const { allow = [] } = readStored(file);
  const answers = (Array.isArray(allow) ? allow : [allow]).map(answerOf);
  const trusted = answers.length > 0 ? readTrust(config, holder).answers : [];
  return answers.map((answer, i) => {
    if (answer) return { answer, trusted: trusted.includes(answerDigest(answer)) };
    throw new ConfigError(
      `${file}: entry ${i + 1} of allow has neither a tool nor a command. Mend it, or run cst-ptc permissions reset.`,
    );
  });
}
