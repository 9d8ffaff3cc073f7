// Token counts without a tokenizer.
import type { Message } from "#log/entry.ts";

/** About what providers charge for a large image, once they have scaled it down. */
export const IMAGE_TOKENS = 1600;
/** The role and framing of a message or a call. */
const FRAME_TOKENS = 5;

/** A quarter of a token for ASCII, a half for other alphabets, and a whole one for CJK and each half of an emoji. */
function weightOf(code: number): number {
  if (code < 0x80) return 0.25;
  return code < 0x800 ? 0.5 : 1;
}

export function textTokens(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += weightOf(text.charCodeAt(at));
  return Math.ceil(tokens);
}

/** The longest start of `text` that is within `tokens`, in whole characters. */
export function headOf(text: string, tokens: number): string {
  let left = tokens;
  let end = 0;
  for (const character of text) {
    left -= weightOf(character.charCodeAt(0)) * character.length;
    if (left < 0) break;
    end += character.length;
  }
  return text.slice(0, end);
}

export function messageTokens(message: Message): number {
  const tokens = FRAME_TOKENS + textTokens(message.text);
  if (message.type !== "assistant") return tokens + (message.images?.length ?? 0) * IMAGE_TOKENS;
  const calls = message.calls.reduce((sum, call) => sum + FRAME_TOKENS + textTokens(call.arguments), 0);
  return tokens + calls + textTokens(message.reasoning ?? "");
}

export function historyTokens(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}
