// How a page reaches a provider: directly, or through the relay beside it.
import { BASE_WANTED, tidyBase } from "#config/base.ts";
import { type Protocol, withProtocol } from "#model/protocols/protocol.ts";
import { withServerWindow } from "#model/providers/local-window.ts";
import { PROVIDER_PRESETS, windowInUse, windowOf } from "#model/providers/presets.ts";
import { withCost } from "#model/providers/price.ts";
import { type Connection, type Effort, type Fetch, type Model, ProviderError } from "#model/providers/provider.ts";
import { withRetries } from "#model/providers/retry.ts";
import { STALL_SECONDS, withStallLimit } from "#model/providers/stall.ts";
import { wireProvider } from "#model/providers/wire.ts";
import type { ProviderSettings } from "./engine.ts";

export const PROTOCOL: Protocol = "native-eos";
export const EFFORT: Effort = "medium";
/** Without it, Anthropic refuses every request that comes from a page. */
const FROM_BROWSER = { "anthropic-dangerous-direct-browser-access": "true" };

export function connectModel(settings: ProviderSettings | undefined): Model {
  if (!settings?.model.trim())
    throw new Error("No model is chosen yet. Choose a provider and a model in the settings.");
  const base = tidyBase(settings.base);
  if (!base) throw new Error(`The provider's address cannot be used. In the settings, give ${BASE_WANTED}.`);
  const { provider, wire, useRelay } = settings;
  const preset = PROVIDER_PRESETS.get(provider);
  const connection: Connection = {
    provider,
    wire,
    base,
    key: settings.key.trim(),
    model: settings.model.trim(),
    effort: EFFORT,
    maxTokensField: preset?.maxTokensField,
    bearer: preset?.bearer,
    // The relay reaches only the routes under the base, and a server states its window outside them.
    server: useRelay ? undefined : preset?.server,
    headers: wire === "anthropic" ? FROM_BROWSER : undefined,
  };
  const fetch = withStallLimit(pageFetch(connection, useRelay), STALL_SECONDS * 1000);
  const retrying = withRetries(withProtocol(PROTOCOL, wireProvider(connection, fetch)));
  return {
    ...withCost(withServerWindow(retrying, connection, pageFetch(connection, false)), connection),
    provider,
    name: connection.model,
    get contextWindow() {
      return windowInUse(contextWindowOf(settings), connection);
    },
  };
}

export function contextWindowOf({ provider, wire, base, model, contextWindow }: ProviderSettings): number | undefined {
  return windowOf(provider, { wire, base, contextWindow }, model);
}

function pageFetch({ provider, base }: Connection, useRelay: boolean): Fetch {
  const { origin } = new URL(base);
  let answered = false;

  /** A browser does not tell a page whether the network or CORS stopped its request. */
  function unreachable(): ProviderError {
    if (!navigator.onLine) return new ProviderError(`Cannot reach ${origin}: this device is offline. Go online first.`);
    if (answered) return new ProviderError(`Cannot reach ${origin} any more. Check your network.`, "transient");
    if (useRelay) return new ProviderError("Cannot reach the relay. Check that it runs at this app's address.");
    return new ProviderError(
      `Cannot reach ${origin} from this page. If the address and your network are right, the provider does not let pages call it (CORS): turn on the relay in the settings.`,
    );
  }

  return async (url, init) => {
    const relayed = `relay/${encodeURIComponent(provider)}${url.slice(base.length)}`;
    // No redirect is followed, since any header may hold a key.
    const response = await fetch(useRelay ? relayed : url, { ...init, redirect: "manual" }).catch(() => {
      throw unreachable();
    });
    answered = true;
    if (response.type === "opaqueredirect")
      throw new ProviderError(`${origin} redirects, and the key is not sent on. Put its new address in the settings.`);
    if (useRelay && isFromFileServer(response))
      throw new ProviderError(
        "No relay answers at this app's address. Start one there, or turn it off in the settings.",
      );
    return response;
  };
}

/** The ways in which a host of static files turns down a POST. The relay and the providers answer in JSON. */
function isFromFileServer({ status, headers }: Response): boolean {
  return [404, 405, 501].includes(status) && !headers.get("content-type")?.includes("json");
}
