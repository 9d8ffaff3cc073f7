// CTL. Its two forms differ in what the model is taught and shown; one reader takes both.
import type { ModelCall } from "#log/entry.ts";
import { type Argument, isOwn, isPlainInput, splitArguments } from "./arguments.ts";
import { CtlReader } from "./ctl-reader.ts";
import type { Form } from "./form.ts";
import { ABOUT_RESULTS, asWord } from "./results.ts";
import { byteLength } from "./utf8.ts";

export const CTL = ctlForm(
  "ctl",
  "arg code 13\nreturn 6 * 7;",
  "A number after a key is the exact length, in UTF-8 bytes, of the raw value that starts on the next line.",
  counted,
);

export const CTL_HEREDOC = ctlForm(
  "ctl-heredoc",
  "arg code <<CODE\nreturn 6 * 7;\nCODE",
  "After <<TAG, lines are raw up to one that is only TAG: choose a tag that the value does not hold.",
  heredoc,
);

function ctlForm(name: string, example: string, rule: string, block: (argument: Argument) => string): Form {
  const instruction = `To call run_code, write this frame in your reply, from the start of a line, with a new id each time:
call c1 run_code
arg description A few words for the user
${example}
end
${rule} Nothing is escaped. "arg max_output 30000" raises the bytes of output you see. Any other arg is raw text that the program reads as inputs.<key>.
${ABOUT_RESULTS}`;
  const frame = (call: ModelCall): string => {
    const lines = splitArguments(call).map((argument) => {
      return `arg ${keyOf(argument)} ${fitsInline(argument) ? argument.value : block(argument)}\n`;
    });
    return `call ${asWord(call.id)} ${asWord(call.name)}\n${lines.join("")}end\n`;
  };
  return {
    name,
    instruction,
    write: (calls) => calls.map(frame).join(""),
    reader: (listener) => new CtlReader(listener),
  };
}

function keyOf(argument: Argument): string {
  return isOwn(argument) || isPlainInput(argument.key) ? argument.key : JSON.stringify(argument.key);
}

function fitsInline(argument: Argument): boolean {
  const { key, value } = argument;
  if (isOwn(argument) && key === "max_output") return /^\d{2,}$/.test(value);
  return key !== "code" && value === value.trim() && /^[^\d<\r\n][^\r\n]{0,119}$/.test(value);
}

function counted({ value }: Argument): string {
  return `${byteLength(value)}\n${value}`;
}

/** A value that a heredoc would not give back exactly is written with a byte count instead. */
function heredoc(argument: Argument): string {
  const { value } = argument;
  const own = isOwn(argument);
  if (own ? value.endsWith("\r") : !value.endsWith("\n")) return counted(argument);
  const lines = new Set(value.split(/\r?\n/));
  const stem = own ? "CODE" : "TEXT";
  let tag = stem;
  for (let number = 2; lines.has(tag); number++) tag = `${stem}${number}`;
  return `<<${tag}\n${value}${own ? "\n" : ""}${tag}`;
}
