// A history as plain text, which any model reads without tools, in parts that each fit a request.
import type { Image, Message, UserMessage } from "#log/entry.ts";
import { MOST_IMAGES } from "#log/entry.ts";
import { headOf, IMAGE_TOKENS, textTokens } from "./estimate.ts";

export type Passage = { text: string; image?: Image };

export function transcriptOf(messages: readonly Message[], withImages: boolean): Passage[] {
  return messages.flatMap((message): Passage[] => {
    if (message.type === "assistant") {
      const calls = message.calls.map((call) => `[The agent called ${call.name}]\n${call.arguments}`);
      const said = message.text.trim() ? [`[The agent]\n${message.text}`] : [];
      return [...said, ...calls].map((text) => ({ text }));
    }
    const speaker = message.type === "report" ? "Result" : message.from ? "The host" : "The user";
    const images = (message.images ?? []).map((image) =>
      withImages
        ? { text: `[Image ${image.name}: attached. Describe what matters in it.]`, image }
        : { text: `[Image ${image.name}: not shown]` },
    );
    return [{ text: `[${speaker}]\n${message.text}` }, ...images];
  });
}

/** Each part is within `most` tokens, unless one image alone is over that. */
export function inParts(passages: readonly Passage[], most: number): UserMessage[] {
  const parts: { text: string; images: Image[]; tokens: number }[] = [];
  for (const { text, image } of passages.flatMap((passage) => divide(passage, most - 1))) {
    const tokens = textTokens(text) + 1 + (image ? IMAGE_TOKENS : 0);
    let part = parts.at(-1);
    if (!part || part.tokens + tokens > most || (image && part.images.length === MOST_IMAGES)) {
      part = { text: "", images: [], tokens: 0 };
      parts.push(part);
    }
    part.text += `${text}\n\n`;
    part.tokens += tokens;
    if (image) part.images.push(image);
  }
  return parts.map(({ text, images }) => ({ type: "user", text, images: images.length > 0 ? images : undefined }));
}

function divide(passage: Passage, most: number): Passage[] {
  if (passage.image) return [passage];
  const pieces: Passage[] = [];
  for (let rest = passage.text; rest; ) {
    const head = headOf(rest, most);
    // Best at a line's end or between words, unless that would waste much of the part.
    const gap = Math.max(head.lastIndexOf("\n"), head.lastIndexOf(" "));
    const text = head.length < rest.length && gap > head.length * 0.9 ? head.slice(0, gap + 1) : head;
    pieces.push({ text });
    rest = rest.slice(text.length);
  }
  return pieces;
}
