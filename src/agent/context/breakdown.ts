// What fills the context window, by kind of content.
import type { Message } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import { noteName } from "./notes.ts";
import { IMAGE_TOKENS, messageTokens, textTokens } from "./tokens.ts";

const MOST_LARGEST = 5;

/** The first line of the message that holds attached files. */
export const ATTACHMENTS_HEADING = "The files that the user named with @, already read for you:";

export type ContextPart =
  "prompt" | "notes" | "user" | "attached" | "host" | "replies" | "programs" | "results" | "images";

/** In tokens. The parts are estimates, scaled so that they add up to the total. */
export interface ContextBreakdown {
  parts: Partial<Record<ContextPart, number>>;
  /** The largest single messages, each with the file, the program's purpose or the words that name it. */
  largest: { part: ContextPart; name: string; tokens: number }[];
}

/** `fixed` is what every request holds besides its messages. `purposes` are the programs' descriptions, by id. */
export function breakdownOf(
  { messages }: SessionLog,
  { fixed, used }: { fixed: number; used: number },
  purposes: ReadonlyMap<string, string>,
): ContextBreakdown {
  const pieces = messages.flatMap((message) => piecesOf(message, purposes));
  const scale = used / pieces.reduce((sum, { tokens }) => sum + tokens, fixed);
  const scaled = pieces.map((piece) => ({ ...piece, tokens: piece.tokens * scale }));
  const parts: ContextBreakdown["parts"] = { prompt: fixed * scale };
  for (const { part, tokens } of scaled) parts[part] = (parts[part] ?? 0) + tokens;
  return { parts, largest: scaled.sort((a, b) => b.tokens - a.tokens).slice(0, MOST_LARGEST) };
}

function piecesOf(message: Message, purposes: ReadonlyMap<string, string>): ContextBreakdown["largest"] {
  if (message.type === "assistant") {
    const programs = message.calls.map(({ id, arguments: text }) => ({
      part: "programs" as const,
      name: purposes.get(id) ?? "",
      tokens: textTokens(text),
    }));
    return [{ part: "replies", name: message.text, tokens: messageTokens({ ...message, calls: [] }) }, ...programs];
  }
  const images = (message.images ?? []).map(({ name }) => ({ part: "images" as const, name, tokens: IMAGE_TOKENS }));
  const tokens = messageTokens({ ...message, images: [] });
  if (message.type === "report") return [{ part: "results", name: purposes.get(message.id) ?? "", tokens }, ...images];
  if (message.from === "host" && message.text.startsWith(ATTACHMENTS_HEADING)) {
    const first = /^<(.+)>$/m.exec(message.text)?.[1];
    return [{ part: "attached", name: first ?? "", tokens }, ...images];
  }
  const note = noteName(message);
  const part = note ? "notes" : message.from && !message.steering ? "host" : "user";
  return [{ part, name: note ?? message.text, tokens }, ...images];
}
