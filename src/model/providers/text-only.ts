import { modelFacts } from "./catalogue/lookup.ts";
import type { Connection, Provider } from "./provider.ts";

/** Some servers drop an image that their model cannot see, and say nothing. It is still sent: the catalogue may be wrong. */
export function warningOfUnseenImages(
  provider: Provider,
  connection: Connection,
  warn: (text: string) => void,
): Provider {
  const facts = modelFacts(connection);
  if (!facts || facts.images) return provider;
  return {
    reply(request, onPiece, signal) {
      if (request.messages.some((message) => message.type !== "assistant" && message.images?.length))
        warn(
          `${connection.model} is listed as taking only text, so it may not see the images. Choose another model for them.`,
        );
      return provider.reply(request, onPiece, signal);
    },
  };
}
