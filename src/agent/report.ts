// What the model is told of a program.
import type { ProgramError, ProgramOutcome } from "#runner/program.ts";
import { byteLength, cut, fit, type Line, wholeText } from "./output-cap.ts";

export interface ProgramFacts {
  code: string;
  outcome: ProgramOutcome;
  printed: readonly Line[];
  changed: readonly string[];
  /** Every refusal, also those that the program caught. */
  refusals: readonly string[];
  notices: readonly string[];
}

const LONGEST_SOURCE_LINE = 200;

/** `keep` stores a text that did not fit, and gives its path. */
export function writeReport(facts: ProgramFacts, cap: number, keep: (text: string) => string): string {
  const { outcome } = facts;
  const output = [...facts.printed, ...(outcome.ok ? valueLines(outcome.value, facts.printed.length > 0) : [])];
  const account = accountLines(facts);
  const whole = wholeText([...output, ...account]);
  if (byteLength(whole) <= cap) return whole || "The program returned nothing and printed nothing.";

  // Errors, changes and refusals get their room first, however much was printed.
  const notice = cutNotice(whole, keep);
  const room = Math.max(0, cap - byteLength(notice) - 2);
  const told = fit(account, Math.max(room >> 1, room - byteLength(wholeText(output))));
  return [fit(output, room - byteLength(told)), told, notice].filter(Boolean).join("\n");
}

function cutNotice(whole: string, keep: (text: string) => string): string {
  try {
    return `[Cut to fit. A program can read or grep all ${byteLength(whole)} bytes in ${keep(whole)}]`;
  } catch {
    return "[Cut to fit, and the whole could not be saved. Print less at a time.]";
  }
}

function accountLines({ code, outcome, changed, refusals, notices }: ProgramFacts): Line[] {
  const counts = Map.groupBy(refusals, (refusal) => refusal);
  const failure = outcome.ok ? undefined : outcome.error;
  const caught = [...counts].flatMap(([refusal, { length }]) => {
    const isTheError = failure && length === 1 && refusal.endsWith(`: ${failure.message}`);
    return isTheError ? [] : `Refused${length > 1 ? ` ${length} times` : ""}: ${refusal}`;
  });
  return [
    failure && errorText(failure, code),
    changed.length > 0 && `${failure ? "Changed before it failed" : "Changed"}: ${changed.join(", ")}`,
    caught.join("\n"),
    notices.join("\n"),
  ].flatMap((text) => (text ? [[text]] : []));
}

function errorText({ kind, message, line }: ProgramError, code: string): string {
  const source = line === undefined ? undefined : code.split(/\r?\n/)[line - 1]?.trim();
  if (!source) return `Error (${kind}): ${message}`;
  return `Error (${kind}) at line ${line}: ${message}\n  ${line} | ${cut(source, LONGEST_SOURCE_LINE)}`;
}

/** Text of many lines is shown as it is, under its name: inside JSON it would cost more, and be copied wrongly into edits. */
function valueLines(value: unknown, labelled: boolean): Line[] {
  if (value === undefined) return [];
  const label = labelled ? [["Returned:"]] : [];
  if (typeof value === "string") return [...label, [value || '""']];
  return [...label, ...namedParts(value, "", 0)];
}

const DEEPEST_TEXT = 2;

function namedParts(value: unknown, name: string, depth: number): Line[] {
  if (isLongText(value)) return [[`--- ${name} ---`], [value.replace(/\n$/, "")]];
  if (!holdsLongText(value, DEEPEST_TEXT - depth)) return [[(name && `${name}: `) + JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, part]) => {
    const path = Array.isArray(value) ? `${name}[${key}]` : name ? `${name}.${key}` : key;
    return namedParts(part, path, depth + 1);
  });
}

function isLongText(value: unknown): value is string {
  return typeof value === "string" && value.trimEnd().includes("\n");
}

function holdsLongText(value: unknown, depth: number): value is object {
  if (depth === 0 || typeof value !== "object" || value === null) return false;
  return Object.values(value).some((part) => isLongText(part) || holdsLongText(part, depth - 1));
}
