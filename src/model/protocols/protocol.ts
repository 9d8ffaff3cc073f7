// Chooses how calls are carried: in the provider's own tool format, or in the reply's text.

import type { ModelCall } from "#log/entry.ts";
import type { Piece, Provider } from "#model/providers/provider.ts";
import { CUT_OFF, faultyCall } from "./fault.ts";
import type { Form } from "./form.ts";

export const PROTOCOLS = ["native-eos", "native-inc", "ctl", "ctl-heredoc", "xml"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** Carries calls by `protocol`. Callers see the same calls under every protocol, so the log does not depend on it. */
export function withProtocol(protocol: Protocol, provider: Provider): Provider {
  if (protocol === "native-eos" || protocol === "native-inc") {
    return nativeProtocol(provider, protocol === "native-inc");
  }
  let textual: Provider | undefined;
  return {
    async reply(request, onPiece, signal) {
      if (request.tools.length === 0) return provider.reply(request, onPiece, signal);
      const [{ textProtocol }, form] = await Promise.all([import("./text.ts"), loadForm(protocol)]);
      textual ??= textProtocol(form, provider);
      return textual.reply(request, onPiece, signal);
    },
  };
}

async function loadForm(protocol: "ctl" | "ctl-heredoc" | "xml"): Promise<Form> {
  if (protocol === "xml") return (await import("./xml.ts")).XML;
  const { CTL, CTL_HEREDOC } = await import("./ctl.ts");
  return protocol === "ctl" ? CTL : CTL_HEREDOC;
}

/** With `early`, a call goes out as soon as the wire confirms it. Without, it waits for the end of the reply. */
function nativeProtocol(provider: Provider, early: boolean): Provider {
  return {
    async reply(request, onPiece, signal) {
      const said = { text: "", reasoning: "" };
      const calls: ModelCall[] = [];
      let midCall = false;
      const watch = (piece: Piece): void => {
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
        return await provider.reply(request, watch, signal);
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
