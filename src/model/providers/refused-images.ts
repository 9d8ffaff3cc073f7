// An image stays in the history, so one that the provider refuses would fail every later request of the session.
import type { Image, Message } from "#log/entry.ts";
import { type Provider, ProviderError } from "./provider.ts";

const ABOUT_IMAGES = /image|\bvision\b|multi-?modal/i;
/** OpenRouter answers 404 for a model that takes no images, and llama.cpp 500. */
const REFUSING = [400, 404, 415, 422, 500];
/** Without the newest images, then without any. */
const MOST_ATTEMPTS = 2;

/** Asks again with a note in place of the images, and leaves them out from then on if that helped. */
export function withoutRefusedImages(provider: Provider): Provider {
  const refused = new Set<string>();
  return {
    async reply(request, onPiece, signal) {
      const leftOut = new Set(refused);
      for (let attempt = 1; ; attempt++) {
        const messages =
          leftOut.size > 0 ? request.messages.map((message) => without(message, leftOut)) : request.messages;
        try {
          const reply = await provider.reply({ ...request, messages }, onPiece, signal);
          for (const data of leftOut) refused.add(data);
          return reply;
        } catch (error) {
          if (!refusesImages(error) || attempt > MOST_ATTEMPTS) throw error;
          const images = suspects(messages);
          if (images.length === 0) throw error;
          for (const { data } of images) leftOut.add(data);
          const names = [...new Set(images.map(({ name }) => name))].join(", ");
          const reason = `The provider refused an image, so the model will not see ${names}`;
          onPiece({ type: "retry", attempt, most: MOST_ATTEMPTS, waitMs: 0, reason });
        }
      }
    },
  };
}

function refusesImages(error: unknown): boolean {
  if (!(error instanceof ProviderError) || error.kind === "overflow") return false;
  return REFUSING.includes(error.status ?? 0) && ABOUT_IMAGES.test(error.message);
}

/** None when the user has only just sent one: an answer without it is not what was asked for. */
function suspects(messages: readonly Message[]): Image[] {
  const news = messages.slice(messages.findLastIndex(({ type }) => type === "assistant") + 1);
  const question = news.findLast((message) => message.type === "user" && !message.from);
  if (question && imagesOf(question).length > 0) return [];
  const newest = news.flatMap(imagesOf);
  // The refusal of an uploaded image may only mean that its id has lapsed.
  return (newest.length > 0 ? newest : messages.flatMap(imagesOf)).filter(({ fileId }) => !fileId);
}

function without(message: Message, leftOut: ReadonlySet<string>): Message {
  const gone = imagesOf(message).filter(({ data }) => leftOut.has(data));
  if (message.type === "assistant" || gone.length === 0) return message;
  const notes = gone.map(({ name }) => `[The image ${name} is not shown: the provider refused it.]`);
  const images = imagesOf(message).filter((image) => !gone.includes(image));
  return { ...message, text: [message.text, ...notes].join("\n"), images };
}

function imagesOf(message: Message): Image[] {
  return message.type === "assistant" ? [] : (message.images ?? []);
}
