// MiniMax's tool calls, as its models write them in text.
import type { ModelCall } from "#log/entry.ts";
import { type Argument, isOwn, isPlainInput, splitArguments } from "./arguments.ts";
import type { Form } from "./form.ts";
import { ABOUT_RESULTS, asWord } from "./results.ts";
import { CDATA_SPLIT } from "./xml-block.ts";
import { XmlReader } from "./xml-reader.ts";

export const XML: Form = {
  name: "xml",
  instruction: `To call run_code, write this in your reply:
<minimax:tool_call>
<invoke name="run_code">
<parameter name="description">A few words for the user</parameter>
<parameter name="code">return 6 * 7;</parameter>
</invoke>
</minimax:tool_call>
Values are raw, with nothing escaped; put one that holds these tags in <![CDATA[ and ]]>. A max_output parameter raises the bytes of output you see. Any other is raw text that the program reads as inputs.<name>.
${ABOUT_RESULTS}`,
  write: (calls) => `<minimax:tool_call>\n${calls.map(invoke).join("")}</minimax:tool_call>`,
  reader: (listener) => new XmlReader(listener),
};

/** Inputs whose names cannot be a parameter's go together, as JSON. */
function invoke(call: ModelCall): string {
  const all = splitArguments(call);
  const isNamed = (argument: Argument) => isOwn(argument) || (isPlainInput(argument.key) && argument.key !== "inputs");
  const parameters = all.filter(isNamed);
  const others = all.filter((argument) => !isNamed(argument)).map(({ key, value }) => [key, value]);
  if (others.length > 0) parameters.push({ key: "inputs", value: JSON.stringify(Object.fromEntries(others)) });
  return `<invoke name="${asWord(call.name)}">\n${parameters.map(parameter).join("")}</invoke>\n`;
}

function parameter({ key, value }: Argument): string {
  const raw = !/<\/parameter>|<!\[CDATA\[|^\r?\n/.test(value);
  const written = raw ? value : `<![CDATA[${value.replaceAll("]]>", CDATA_SPLIT)}]]>`;
  return `<parameter name="${key}">${written}</parameter>\n`;
}
