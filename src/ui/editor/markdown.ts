// Editors render text as Markdown. What comes from a file, a command or a call's arguments must stay text.
import type { ToolCallContent } from "@agentclientprotocol/sdk";
import { fenced } from "#text/fences.ts";
import { printable } from "#text/printable.ts";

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
