import { kindOf } from "#guards/builtin-tools.ts";
import { isFields } from "#guards/fields.ts";
import { shortened } from "./printable.ts";

const SUBJECT_FIELDS = [
  ...["command", "args", "pattern", "path", "paths", "from", "to", "action", "objective", "question"],
  ...["url", "query", "package", "agent", "description", "name", "file", "key"],
];

/** What a call is about, in one line. */
export function callSummary(tool: string, args: unknown): string {
  return shortened(`${tool} ${subjectOf(args)}`, 100);
}

/** The arguments that say what a call is about, in one line that is safe to print. */
export function subjectOf(args: unknown): string {
  if (!isFields(args)) return "";
  const names = Object.keys(args).filter((name) => SUBJECT_FIELDS.includes(name));
  names.sort((a, b) => SUBJECT_FIELDS.indexOf(a) - SUBJECT_FIELDS.indexOf(b));
  const values = names.flatMap((name) => args[name]).filter((value) => typeof value === "string");
  return shortened(values.map((value) => value.slice(0, 500)).join(" "), 500);
}

export function runsCommand(tool: string): boolean {
  return kindOf(tool) === "execute";
}
