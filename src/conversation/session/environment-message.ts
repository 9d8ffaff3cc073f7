// The model learns where it works from a message, so that the system prompt stays the same for every session.
import type { Message } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import type { Platform } from "../platform.ts";

const HEADING = "Environment:";

/** Appends the message, unless the history has it with the same first line. The rest changes with every edit. */
export function tellEnvironment(platform: Platform, log: SessionLog): void {
  const now = new Date();
  const date = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const { facts = [], changes } = platform.surroundings?.() ?? {};
  const summary = log.conceal(`${HEADING} ${[...facts, `date ${date}`].join("; ")}`);
  if (log.messages.findLast(isEnvironment)?.text.split("\n")[0] === summary) return;
  log.append({ type: "user", from: "host", text: [summary, changes?.()].filter(Boolean).join("\n") });
}

function isEnvironment(message: Message): boolean {
  return message.type === "user" && message.from === "host" && message.text.startsWith(HEADING);
}
