import type { Image, Message } from "#log/entry.ts";
import { argumentsOf, NOTHING } from "../history.ts";
import { type Part, partsOf } from "../layout.ts";
import type { Connection } from "../provider.ts";

interface Turn {
  role: "user" | "assistant";
  content: object[];
}

/** Roles alternate, so reports and the user's messages that follow them share one turn. */
export function anthropicMessages(connection: Connection, messages: readonly Message[], atStart: boolean): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.type === "assistant" ? "assistant" : "user";
    const content = blocksOf(connection, message);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else turns.push({ role, content });
  }
  if (atStart && turns[0]?.role === "assistant") turns.unshift({ role: "user", content: textAndImages("") });
  return turns;
}

function blocksOf(connection: Connection, message: Message): object[] {
  if (message.type === "assistant") return partsOf(message, connection).map(partBlock);
  const content = textAndImages(message.text, message.images);
  if (message.type === "user") return content;
  return [{ type: "tool_result", tool_use_id: message.id, content, ...(message.ok === false && { is_error: true }) }];
}

function partBlock(part: Part): object {
  if (part.type === "reasoning") return part.fields;
  if (part.type === "text") return { type: "text", text: part.text };
  return { type: "tool_use", id: part.call.id, name: part.call.name, input: argumentsOf(part.call) ?? {} };
}

function textAndImages(text: string, images: readonly Image[] = []): object[] {
  const blocks = [...(text.trim() ? [{ type: "text", text }] : []), ...images.map(imageBlock)];
  return blocks.length > 0 ? blocks : [{ type: "text", text: NOTHING }];
}

function imageBlock({ fileId, mediaType, data }: Image): object {
  const source = fileId ? { type: "file", file_id: fileId } : { type: "base64", media_type: mediaType, data };
  return { type: "image", source };
}
