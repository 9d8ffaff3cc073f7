// Calls in the provider's own tool format.

import type { ModelCall } from "#log/entry.ts";
import type { Piece, Provider } from "#model/providers/provider.ts";
import { CUT_OFF, faultyCall } from "./fault.ts";

/** With `early`, a call goes out as soon as the wire confirms it. Without, it waits for the end of the reply. */
export function nativeProtocol(provider: Provider, early: boolean): Provider {
  return {
    async reply(request, onPiece, signal) {
      const said = { text: "", reasoning: "" };
      const calls: ModelCall[] = [];
      let midCall = false;
      const hear = (piece: Piece): void => {
        if (piece.type === "text" || piece.type === "reasoning") said[piece.type] += piece.text;
        if (piece.type === "arguments" && piece.text.trim()) midCall = true;
        if (piece.type === "call") {
          if (!early) return;
          calls.push(piece.call);
          midCall = false;
        }
        onPiece(piece);
      };
      try {
        return await provider.reply(request, hear, signal);
      } catch (error) {
        // A rejection would be retried, and a confirmed call may have run already.
        if (signal.aborted || calls.length === 0) throw error;
        if (midCall) calls.push(faultyCall(CUT_OFF));
        const reasoning = said.reasoning || undefined;
        return { message: { type: "assistant", text: said.text, reasoning, calls }, cut: true };
      }
    },
  };
}
