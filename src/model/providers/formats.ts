import type { Connection, Wire } from "./provider.ts";
import type { WireFormat } from "./stream-reply.ts";

const FORMATS: Record<Wire, () => Promise<(connection: Connection) => WireFormat>> = {
  chat: async () => (await import("./chat/format.ts")).chatFormat,
  responses: async () => (await import("./responses/format.ts")).responsesFormat,
  anthropic: async () => (await import("./anthropic/format.ts")).anthropicFormat,
};

/** Loads the code of this connection's wire only. */
export async function loadFormat(connection: Connection): Promise<WireFormat> {
  return (await FORMATS[connection.wire]())(connection);
}
