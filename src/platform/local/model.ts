import { PLUGIN_PROVIDER, withModel } from "#config/connection.ts";
import type { Tuning } from "#config/tuning.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import type { Folders } from "#guards/config/folders.ts";
import { withProtocol } from "#model/protocols/protocol.ts";
import { withServerWindow } from "#model/providers/local-window.ts";
import { windowInUse } from "#model/providers/presets.ts";
import { priceOf, withCost } from "#model/providers/price.ts";
import type { Connection, Fetch, Model, Provider } from "#model/providers/provider.ts";
import { withRetries } from "#model/providers/retry.ts";
import { warningOfUnseenImages } from "#model/providers/text-only.ts";
import { wireProvider } from "#model/providers/wire.ts";
import { collectingGarbage } from "./collect-garbage.ts";
import { modelFetch, stallSeconds, transport } from "./model-fetch.ts";
import type { Setup } from "./setup.ts";

type ModelSetup = Pick<Setup, "env" | "folders" | "tuning" | "extensions">;

export function connectModel(connection: Connection, setup: ModelSetup): Model {
  requirePrice(connection, setup.tuning);
  const provider = connection.base ? overWire(connection, setup) : throughPlugin(connection, setup);
  return {
    ...withCost(collectingGarbage(provider), connection),
    provider: connection.provider,
    name: connection.model,
    get contextWindow() {
      return windowInUse(setup.tuning.contextTokens ?? connection.contextWindow, connection);
    },
    sibling: (model) => connectModel(withModel(connection, model), setup),
  };
}

/** Retries are outside the protocol, which alone knows whether a call has been confirmed: after that, nothing is tried again. */
function overWire(connection: Connection, { env, folders, tuning, extensions }: ModelSetup): Provider {
  const fetch = modelFetch(connection, env);
  const wire = wireProvider(connection, fetch, stallSeconds(env) * 1000);
  const carried = withRetries(withProtocol(tuning.protocol, wire), connection.retries);
  if (env.CST_REPLAY_SSE) return carried;
  const place = { data: folders.data, warn: extensions.place.warn };
  const withImages = warningOfUnseenImages(withUploads(carried, connection, fetch, place), connection, place.warn);
  return withServerWindow(withImages, connection, transport(connection, env));
}

function throughPlugin(connection: Connection, { extensions, tuning }: ModelSetup): Provider {
  const plugin = extensions.plugins?.provider;
  if (!plugin || PLUGIN_PROVIDER + plugin.name !== connection.provider)
    throw new Error(
      `The provider ${connection.provider} is no longer loaded. See /plugins, or choose one with /provider.`,
    );
  return withProtocol(tuning.protocol, plugin.connect(connection));
}

/** Throws a `ConfigError` when there is a budget in money, and no price to count it by. */
export function requirePrice(connection: Connection, { costBudget }: Pick<Tuning, "costBudget">): void {
  if (costBudget === undefined || priceOf(connection)) return;
  const { provider, model, base } = connection;
  // A base from a flag or a variable has no entry of its own there.
  const entry = provider === "custom" ? "Give this base a provider with a price" : `Set providers.${provider}.price`;
  const cure = base ? `${entry} in settings.json, or use` : "Use";
  throw new ConfigError(
    `The cost budget cannot be kept, since the price of ${model} is unknown. ${cure} --token-budget instead.`,
  );
}

/** Sends each image once through the provider's Files API, if the connection says so, and its id from then on. */
export function withUploads(
  provider: Provider,
  connection: Connection,
  fetch: Fetch,
  { data, warn }: Pick<Folders, "data"> & { warn(text: string): void },
): Provider {
  if (!connection.uploadImages) return provider;
  let loaded: Promise<Provider> | undefined;
  let cleaned: Promise<void> | undefined;

  async function load(): Promise<Provider> {
    const [{ uploading }, { UploadRecords }] = await Promise.all([
      import("#model/providers/files/uploading.ts"),
      import("./upload-records.ts"),
    ]);
    return uploading(provider, connection, fetch, new UploadRecords(data, connection));
  }

  return {
    async reply(request, onPiece, signal) {
      if (connection.uploadCleanupDays) {
        cleaned ??= import("./upload-records.ts").then(({ cleanUp }) =>
          cleanUp({ connection, fetch, data, warn, signal }),
        );
        await cleaned;
      }
      const hasImages = request.messages.some((message) => message.type !== "assistant" && message.images?.length);
      if (!hasImages) return provider.reply(request, onPiece, signal);
      loaded ??= load();
      return (await loaded).reply(request, onPiece, signal);
    },
  };
}
