// Converting text for the editor, and back for sending.
import { printable } from "#text/printable.ts";

/** The library's editor turns a tab into spaces, which would spoil a pasted Makefile. */
const TAB = "⇥";

export function intoEditor(text: string): string {
  return printable(text.replace(/\r\n?/g, "\n")).replaceAll("\t", TAB);
}

export function outOfEditor(text: string): string {
  return text.replaceAll(TAB, "\t");
}
