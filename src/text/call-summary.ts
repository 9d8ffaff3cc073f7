import { kindOf } from "#guards/builtin-tools.ts";
import { printable } from "./printable.ts";

const SUBJECT_FIELDS = [
  ...["command", "args", "pattern", "path", "paths", "from", "to", "action", "objective", "question"],
  ...["url", "query", "package", "agent", "description", "name", "file", "key"],
];

/** What a call is about, in one line. */
export function callSummary(tool: string, args: unknown): string {
  return shortened(`${tool} ${subjectOf(args)}`, 100);
}

export function shortened(text: string, most: number): string {
  const line = printable(
    text
      .slice(0, most * 4)
      .replace(/\s+/g, " ")
      .trim(),
  );
  return line.length > most ? `${line.slice(0, most - 1).toWellFormed()}…` : line;
}

/** The arguments that say what a call is about, in one line that is safe to print. */
export function subjectOf(args: unknown): string {
  const fields = new Map(typeof args === "object" && args !== null ? Object.entries(args) : []);
  const values = SUBJECT_FIELDS.flatMap((name) => fields.get(name) ?? []).filter((value) => typeof value === "string");
  return shortened(values.map((value) => value.slice(0, 500)).join(" "), 500);
}

export function runsCommand(tool: string): boolean {
  return kindOf(tool) === "execute";
}
