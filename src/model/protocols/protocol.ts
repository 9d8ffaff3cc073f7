import type { Provider } from "#model/providers/provider.ts";
import type { Form } from "./form.ts";
import { nativeProtocol } from "./native.ts";

export const PROTOCOLS = ["native-eos", "native-inc", "ctl", "ctl-heredoc", "xml"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** Carries calls by `protocol`. Callers see the same calls under every protocol, so the log does not depend on it. */
export function withProtocol(protocol: Protocol, provider: Provider): Provider {
  if (protocol === "native-eos" || protocol === "native-inc") {
    return nativeProtocol(provider, protocol === "native-inc");
  }
  let carrying: Provider | undefined;
  return {
    async reply(request, onPiece, signal) {
      if (request.tools.length === 0) return provider.reply(request, onPiece, signal);
      const [{ textProtocol }, form] = await Promise.all([import("./text.ts"), loadForm(protocol)]);
      carrying ??= textProtocol(form, provider);
      return carrying.reply(request, onPiece, signal);
    },
  };
}

async function loadForm(protocol: "ctl" | "ctl-heredoc" | "xml"): Promise<Form> {
  if (protocol === "xml") return (await import("./xml.ts")).XML;
  const { CTL, CTL_HEREDOC } = await import("./ctl.ts");
  return protocol === "ctl" ? CTL : CTL_HEREDOC;
}
