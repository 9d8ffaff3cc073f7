// Makes a log that was cut short fit to go on with. It only appends, so that every later open sees the same.
import { Account } from "./account.ts";
import type { Entry, Message, ModelCall, Report } from "./entry.ts";
import type { SessionLog } from "./log.ts";
import { isQuestion } from "./tally.ts";

const NEVER_RAN = "Not run: the session was interrupted before this program could change anything.";
const LOST = "The session's log is damaged here, and this call's result is lost. It may have run.";
const ATOMIC_NOTE = "An atomic block that had failed was undone. One that was still open was not.";

export function repair(log: SessionLog, past: readonly Entry[]): void {
  for (const message of missingFrom(lastStep(past))) log.append(message);
  const paired = pairCalls(log.messages);
  const length = Math.max(paired.length, log.messages.length);
  let kept = 0;
  while (kept < length && paired[kept] === log.messages[kept]) kept++;
  if (kept < length) log.append({ type: "repair", kept, messages: paired.slice(kept) });
  const last = past.findLast((entry) => entry.type === "done" || isQuestion(entry));
  if (last?.type === "user") log.append({ type: "done", status: "interrupted" });
}

/** What followed the last request, unless the session has moved on since. */
function lastStep(past: readonly Entry[]): readonly Entry[] {
  const at = past.findLastIndex(({ type }) => type === "request" || type === "user" || type === "done");
  return past[at]?.type === "request" ? past.slice(at) : [];
}

function missingFrom(step: readonly Entry[]): Message[] {
  const reply = step.findLast((entry) => entry.type === "assistant");
  // A program can begin while its reply still streams, and the reply is logged only at its end.
  const calls = reply?.calls ?? step.flatMap(callOf);
  const unlogged: Message[] = !reply && calls.length > 0 ? [{ type: "assistant", text: "", calls }] : [];
  const reported = new Set(reply && step.flatMap((entry) => (entry.type === "report" ? entry.id : [])));
  return [...unlogged, ...calls.filter(({ id }) => !reported.has(id)).map(({ id }) => reportOf(id, step))];
}

function callOf(entry: Entry): ModelCall[] {
  if (entry.type !== "program") return [];
  const { id, code, description } = entry;
  return [{ id, name: "run_code", arguments: JSON.stringify({ code, description }) }];
}

function reportOf(id: string, step: readonly Entry[]): Report {
  const program = step.filter((entry) => entry.type === "program").find((entry) => entry.id === id);
  if (!program) return { type: "report", id, ok: false, text: NEVER_RAN };
  const own = step.filter((entry) => "program" in entry && entry.program === id);
  const account = new Account();
  for (const entry of own) account.take(entry);
  const result = own.find((entry) => entry.type === "result");
  const opening = result
    ? `This program ${result.ok ? "ran to its end" : "failed"}, but the session was interrupted and its output is lost.`
    : "The session was interrupted while this program ran. Its output is lost, and it was not run again.";
  const atomic = /\batomic\s*\(/.test(program.code) ? [ATOMIC_NOTE] : [];
  return { type: "report", id, ok: result?.ok === true, text: [opening, account.text(), ...atomic].join("\n") };
}

/** For damage in mid-file. A call with no report is given one, and a report with no call is left out. */
function pairCalls(messages: readonly Message[]): Message[] {
  const paired: Message[] = [];
  let waiting: string[] = [];
  const giveUp = (): void => {
    for (const id of waiting) paired.push({ type: "report", id, ok: false, text: LOST });
  };
  for (const message of messages) {
    if (message.type === "report") {
      if (waiting.includes(message.id)) paired.push(message);
      waiting = waiting.filter((id) => id !== message.id);
    } else {
      giveUp();
      waiting = message.type === "assistant" ? message.calls.map(({ id }) => id) : [];
      paired.push(message);
    }
  }
  giveUp();
  return paired;
}
