import type { Entry } from "./entry.ts";

/** A program's source is in the log whole, so the arguments of its calls need not be. */
const LONGEST_ARGUMENT = 4096;

export function lineOf(entry: Entry): string {
  const line = JSON.stringify(entry);
  if (line.length <= LONGEST_ARGUMENT || (entry.type !== "call" && entry.type !== "start")) return line;
  return JSON.stringify({ ...entry, args: JSON.parse(JSON.stringify(entry.args ?? null, clip)) });
}

function clip(_key: string, value: unknown): unknown {
  if (typeof value !== "string" || value.length <= LONGEST_ARGUMENT) return value;
  return `${value.slice(0, LONGEST_ARGUMENT).toWellFormed()}[… ${value.length - LONGEST_ARGUMENT} more characters]`;
}
