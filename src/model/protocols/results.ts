import type { Report } from "#log/entry.ts";
import { byteLength } from "./utf8.ts";

export const ABOUT_RESULTS = `After your calls, stop. The next message holds a frame for each: "result <id> exit=<0 if it succeeded> <bytes>", the output, then "end". Never write one yourself. A reply with no call is your answer.`;

export function resultFrame(id: string, { ok, text }: Report): string {
  return `result ${id} exit=${ok ? 0 : 1} ${byteLength(text)}\n${text}\nend\n`;
}

/** Another protocol's id or name, as one word of a frame. */
export function asWord(text: string): string {
  return text.replace(/[^\w-]/g, "_") || "_";
}
