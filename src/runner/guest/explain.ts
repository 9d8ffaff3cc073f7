import { globalAdvice, moduleAdvice, toolAdvice } from "../advice.ts";

/** `text` is the name of a tool or module that does not exist, or the message of a `ReferenceError`. */
export default function explain(kind: "tool" | "module" | "reference", text: string, tools: readonly string[]): string {
  if (kind === "tool") return toolAdvice(text, tools);
  if (kind === "module") return moduleAdvice(text, tools);
  const name = /^'?([\w$]+)'? is not defined$/.exec(text)?.[1];
  const advice = name && globalAdvice(name, tools);
  return advice ? `${text}. ${advice}` : text;
}
