import { type Connection, type Provider, ProviderError } from "./provider.ts";

/** A key from a command may be a token that expires. When it is rejected, gets another and asks once more. */
export function withKeyRenewal(provider: Provider, connection: Connection): Provider {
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
        const reason = "The provider rejected the key, so the key command was run again";
        onPiece({ type: "retry", attempt: 1, most: 1, waitMs: 0, reason });
        return provider.reply(request, onPiece, signal);
      }
    },
  };
}
