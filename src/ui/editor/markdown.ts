// Editors render text as Markdown. What comes from a file, a command or a call's arguments must stay text.
import type { ToolCallContent } from "@agentclientprotocol/sdk";
import { printable } from "#text/printable.ts";

/** A code block that nothing in `text` can close. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}

/** Sentences that may quote anything: no link, image or HTML forms in them. */
export function prose(text: string): string {
  return printable(text)
    .replace(/<(?=[A-Za-z/!?])/g, "&lt;")
    .replaceAll("](", "]&#40;")
    .replaceAll("]:", "]&#58;");
}

export function words(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text: prose(text) } };
}

export function block(text: string, language = ""): ToolCallContent {
  return { type: "content", content: { type: "text", text: fenced(printable(text), language) } };
}
