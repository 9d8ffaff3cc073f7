import { loadFormat } from "./formats.ts";
import { type Connection, type Fetch, type Provider, ProviderError, type Wire } from "./provider.ts";
import { withoutRefusedImages } from "./refused-images.ts";
import { RequestBodies } from "./request-body.ts";
import { withSignedReasoning } from "./signed-reasoning.ts";
import { STALL_SECONDS } from "./stall.ts";
import { streamReply } from "./stream-reply.ts";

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
    const format = await loadFormat(current());
    const bodies = new RequestBodies(format, shared.extraBody);
    const reply: Provider["reply"] = (request, onPiece, signal) =>
      bodies.withBody(request, (body) =>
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

/** A key from a command or a sign-in may be a token that expires. When it is rejected, gets another and asks once more. */
function withKeyRenewal(provider: Provider, connection: Connection): Provider {
  const { renewKey } = connection;
  if (!renewKey) return provider;
  return {
    async reply(request, onPiece, signal) {
      const used = connection.key;
      try {
        return await provider.reply(request, onPiece, signal);
      } catch (error) {
        if (!(error instanceof ProviderError) || error.reason !== "key" || error.status === undefined) throw error;
        // A request that overlapped this one may have renewed it already.
        if (connection.key === used) connection.key = await renewKey();
        signal.throwIfAborted();
        const reason = connection.chatgptPlan
          ? "The sign-in with ChatGPT was renewed"
          : "The provider rejected the key, so the key command was run again";
        onPiece({ type: "retry", attempt: 1, most: 1, waitMs: 0, reason });
        return provider.reply(request, onPiece, signal);
      }
    },
  };
}
