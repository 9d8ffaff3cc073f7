// What the model is told of a program.
import type { ProgramError, ProgramOutcome } from "#runner/program.ts";
import { notebookView } from "#system/files/notebook-view.ts";
import { ATTACHMENTS_HEADING } from "./context/breakdown.ts";
import type { RecoveredCall } from "./finished-calls.ts";
import { byteLength, cut, fit, type Line, lineCount, wholeText } from "./output-cap.ts";
import { enclosed, isLongText, valueLines } from "./value-text.ts";

export interface ProgramFacts {
  code: string;
  outcome: ProgramOutcome;
  /** Each `console.log`: its arguments as text, or as data where they hold a command's result or grep's matches. */
  printed: readonly (readonly unknown[])[];
  changed: readonly string[];
  /** Every refusal, also those that the program caught. */
  refusals: readonly string[];
  notices: readonly string[];
  /** The call that ended the program. */
  failedCall?: string;
  /** What a failed program's calls had given it. */
  recovered?: readonly RecoveredCall[];
  /** What its searches matched in long lines. */
  matches?: readonly string[];
}

/** For output that the model did not ask for: that of a check, or of the user's own command. */
export const HOST_REPORT_BYTES = 16_384;

const LONGEST_SOURCE_LINE = 200;
const MOST_RECOVERED_SHOWN = 20;

/** `keep` stores a text that did not fit, and gives its path. */
export function writeReport(facts: ProgramFacts, cap: number, keep: (text: string) => string): string {
  const { matches } = facts;
  const account = accountLines(facts);
  const output = outputLines(facts, account.length > 0);
  const recovered = recoveredLines(facts, output);
  const whole = wholeText([...output, ...account, ...recovered]);
  // The model did not ask for the recovered results, so they get half of the cap at most.
  const recoveredBytes = byteLength(wholeText(recovered));
  if (byteLength(whole) <= cap && recoveredBytes <= cap >> 1)
    return whole || "The program returned nothing and printed nothing.";

  // Errors, changes and refusals get their room first, however much was printed.
  const notice = cutNotice(whole, keep);
  const [outputText, accountText] = [wholeText(output), wholeText(account)];
  const accountAt = output.length > 0 ? lineCount(outputText) + 1 : 1;
  const recoveredAt = accountAt + lineCount(accountText);
  let room = Math.max(0, cap - byteLength(notice) - 3);
  const accountRoom = Math.max(room >> 1, room - byteLength(outputText) - recoveredBytes);
  const told = fit(account, accountRoom, { firstLine: accountAt });
  room -= byteLength(told);
  const recoveredRoom = Math.min(cap >> 1, Math.max(room >> 1, room - byteLength(outputText)));
  const results = fit(recovered, recoveredRoom, { firstLine: recoveredAt, matches });
  return [fit(output, room - byteLength(results), { matches }), told, results, notice].filter(Boolean).join("\n");
}

export function writeAttachments(lines: readonly Line[], cap: number, keep: (text: string) => string): string {
  const all = [[ATTACHMENTS_HEADING], ...lines];
  const whole = wholeText(all);
  if (byteLength(whole) <= cap) return whole;
  const notice = cutNotice(whole, keep);
  return `${fit(all, cap - byteLength(notice) - 1)}\n${notice}`;
}

function cutNotice(whole: string, keep: (text: string) => string): string {
  try {
    return `[Cut to fit. All ${byteLength(whole)} bytes are in ${keep(whole)}: read_file it with a cut's offset and limit, or grep it.]`;
  } catch {
    return "[Cut to fit, and the whole could not be saved. Print less at a time.]";
  }
}

/** Text of many lines is put between tags, unless it is all that the report holds. */
function outputLines({ printed, outcome, matches, code }: ProgramFacts, followed: boolean): Line[] {
  const value = outcome.ok ? outcome.value : undefined;
  const alone = !followed && printed.flat().length + (value === undefined ? 0 : 1) === 1;
  // With no code it is the host's own text, such as the output of the user's command.
  const bare = alone || !code;
  const lines = printed.flatMap((values) => printedLines(values, bare, matches));
  if (value === undefined) return lines;
  if (printed.length > 0) lines.push(["Returned:"]);
  return [...lines, ...printedLines([value === "" ? '""' : value], bare, matches)];
}

function printedLines(values: readonly unknown[], bare: boolean, matches?: readonly string[]): Line[] {
  const lines: Line[] = [];
  let words: string[] = [];
  for (const value of values) {
    const text = typeof value === "string" ? (notebookView(value) ?? value) : undefined;
    if (text !== undefined && (bare || !isLongText(text))) {
      words.push(text);
      continue;
    }
    if (words.length > 0) lines.push(words);
    words = [];
    const own = text === undefined ? valueLines(value, "", matches) : enclosed("text", [[text.replace(/\n$/, "")]]);
    for (const line of own) lines.push(line);
  }
  return words.length > 0 || lines.length === 0 ? [...lines, words] : lines;
}

function accountLines({ code, outcome, changed, refusals, notices, failedCall }: ProgramFacts): Line[] {
  const counts = Map.groupBy(refusals, (refusal) => refusal);
  const failure = outcome.ok ? undefined : outcome.error;
  const caught = [...counts].flatMap(([refusal, { length }]) => {
    const isTheError = failure && length === 1 && refusal.endsWith(`: ${failure.message}`);
    return isTheError ? [] : `Refused${length > 1 ? ` ${length} times` : ""}: ${refusal}`;
  });
  return [
    failure && errorText(failure, code),
    failedCall && `The call that failed: ${failedCall}`,
    changed.length > 0 && `${failure ? "Changed before it failed" : "Changed"}: ${changed.join(", ")}`,
    caught.join("\n"),
    notices.join("\n"),
  ].flatMap((text) => (text ? [[text]] : []));
}

function errorText({ kind, message, line }: ProgramError, code: string): string {
  const source = line === undefined ? undefined : code.split(/\r?\n/)[line - 1]?.trim();
  if (!source) return `Error (${kind}): ${message}`;
  return `Error (${kind}) at line ${line}: ${message}\n  ${line} | ${cut(source, LONGEST_SOURCE_LINE, "")}`;
}

export const RECOVERED_HEADING = "Calls that had finished. Do not repeat them: a program can use recovered[n].";

/** Of many results, the latest are shown, and those that cost most to get again come before reads. */
function recoveredLines({ recovered = [], matches }: ProgramFacts, output: readonly Line[]): Line[] {
  if (recovered.length === 0) return [];
  const chosen = recovered.toSorted((a, b) => Number(b.cheap) - Number(a.cheap)).slice(-MOST_RECOVERED_SHOWN);
  const printed = new Set(output.flat());
  const shown = recovered
    .filter((each) => chosen.includes(each))
    .flatMap(({ index, call, value }) => {
      const name = `recovered[${index}]`;
      const lines = valueLines(value, name, matches);
      const texts = lines.flat().filter(isLongText);
      const repeats = texts.length > 0 && texts.every((text) => printed.has(text) || printed.has(`${text}\n`));
      return repeats ? [[`${call}: ${name}, printed above`]] : [[call], ...lines];
    });
  const range = `recovered[${recovered[0]?.index}] to recovered[${recovered.at(-1)?.index}]`;
  const rest =
    recovered.length > chosen.length ? [[`Not all are shown. They are ${range}, in the order of issue.`]] : [];
  return [[RECOVERED_HEADING], ...shown, ...rest];
}
