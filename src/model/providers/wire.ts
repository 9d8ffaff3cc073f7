import { withKeyRenewal } from "./key-renewal.ts";
import { type Connection, type Fetch, type Provider, ProviderError, type Wire } from "./provider.ts";
import { withoutRefusedImages } from "./refused-images.ts";
import { RequestBodies } from "./request-body.ts";
import { withSignedReasoning } from "./signed-reasoning.ts";
import { STALL_SECONDS } from "./stall.ts";
import { streamReply, type WireFormat } from "./stream-reply.ts";

const FORMATS: Record<Wire, () => Promise<(connection: Connection) => WireFormat>> = {
  chat: async () => (await import("./chat/format.ts")).chatFormat,
  responses: async () => (await import("./responses/format.ts")).responsesFormat,
  anthropic: async () => (await import("./anthropic/format.ts")).anthropicFormat,
};

/** How a server answers at a path that it does not have. */
const NO_SUCH_API = [404, 405, 501];

/**
 * One attempt at each request, and another only with something changed: the wire, the key, or the history less a
 * refused image or signature. `stallMs` is how long a reply may bring nothing but keep-alives.
 */
export function wireProvider(connection: Connection, fetch: Fetch, stallMs = STALL_SECONDS * 1000): Provider {
  const { wire, presetWire = wire } = connection;
  const chosen = onWire(connection, wire, fetch, stallMs);
  const either = presetWire === wire ? chosen : withFallback(chosen, onWire(connection, presetWire, fetch, stallMs));
  return withoutRefusedImages(withKeyRenewal(either, connection));
}

function onWire(shared: Connection, wire: Wire, fetch: Fetch, stallMs: number): Provider {
  // The key is read anew for each request, since it may have been renewed.
  const current = (): Connection => ({ ...shared, wire });
  let loaded: Promise<Provider> | undefined;

  async function load(): Promise<Provider> {
    const format = (await FORMATS[wire]())(current());
    const bodies = new RequestBodies(format, shared.extraBody);
    const reply: Provider["reply"] = (request, onPiece, signal) =>
      bodies.lend(request, (body) =>
        streamReply(format, current(), fetch, { request, body, onPiece, signal, stallMs }),
      );
    return withSignedReasoning({ reply }, format, current());
  }

  return {
    async reply(request, onPiece, signal) {
      loaded ??= load();
      return (await loaded).reply(request, onPiece, signal);
    },
  };
}

/** Many gateways serve OpenAI's models on Chat Completions alone. The fallback is kept once it has answered. */
function withFallback(chosen: Provider, fallback: Provider): Provider {
  let fellBack = false;
  return {
    async reply(request, onPiece, signal) {
      if (fellBack) return fallback.reply(request, onPiece, signal);
      try {
        return await chosen.reply(request, onPiece, signal);
      } catch (error) {
        if (!(error instanceof ProviderError) || error.reason || !NO_SUCH_API.includes(error.status ?? 0)) throw error;
        const reply = await fallback.reply(request, onPiece, signal);
        fellBack = true;
        return reply;
      }
    },
  };
}
