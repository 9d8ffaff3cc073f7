// Choosing the provider and the model from this machine's settings and keys.
import { chooseWord } from "#config/choice.ts";
import {
  type ConnectionFlags,
  type Endpoint,
  findEndpoint,
  listProviders,
  providerEndpoint,
  statusOf,
  withKey,
  withModel,
} from "#config/connection.ts";
import { readSettings, type Settings, type SettingsChange } from "#config/settings.ts";
import type { Models } from "#conversation/platform.ts";
import { type Connection, EFFORTS } from "#model/providers/provider.ts";
import type { Setup } from "./setup.ts";

interface ModelOptions {
  flags: ConnectionFlags;
  connection?: Connection;
  connect?(): Connection;
  remember(change: SettingsChange): void;
  /** Hears each key that comes into use. */
  onKey(key: string): void;
}

export function localModels(setup: Setup, options: ModelOptions): Models {
  const { env, folders } = setup;
  const { flags, connection: first, remember } = options;
  let inUse = first;
  /** The renewals whose keys `onKey` hears already. */
  const reporting = new WeakSet<object>();

  function use(connection: Connection): Connection {
    inUse = connection;
    options.onKey(connection.key);
    const { renewKey } = connection;
    if (renewKey && !reporting.has(renewKey)) {
      connection.renewKey = async () => {
        const key = await renewKey();
        options.onKey(key);
        return key;
      };
      reporting.add(connection.renewKey);
    }
    return connection;
  }
  const connect: Models["connect"] = async (tuning) => {
    // Reading a key can run a command or open the keychain, so it waits until a model is needed.
    const found =
      options.connect?.() ?? inUse ?? withKey(findEndpoint(flags, env, setup.settings, folders.config), env);
    return (await import("./model.ts")).connectModel(use(found), { ...setup, tuning });
  };
  if (!first) return { connect, current: () => inUse ?? { provider: "", model: "", effort: "medium" } };

  const current = (): Connection => inUse ?? first;
  const settingsNow = (): Settings => readSettings(folders.config);

  /** A base, key or model given at the start was meant for that provider, and no other is sent it. */
  function endpointOf(name: string, settings = settingsNow()): Endpoint {
    const { effort, model } = current();
    const isFirst = name === first?.provider;
    const provider = isFirst ? name : requireWord("The provider", name, [...settings.providers.keys()]);
    const asAtStart = { ...settings, provider: setup.settings.provider };
    let found = provider === first?.provider && findEndpoint({ ...flags, effort }, env, asAtStart, folders.config);
    if (!found || found.provider !== provider)
      found = providerEndpoint({ provider, effort }, env, settings, folders.config);
    return found.provider === current().provider && model !== found.model ? withModel(found, model, settings) : found;
  }

  function setConnection(connection: Connection): void {
    const { provider, base, model } = connection;
    // A model at a base given for this run would not be found at the provider's own.
    const isUsual = listProviders(env, settingsNow(), folders.config).some(
      (each) => each.name === provider && each.base === base,
    );
    use(connection);
    if (isUsual) remember({ provider, models: { [provider]: model } });
  }

  return {
    current,
    connect,
    choice: {
      get connection() {
        return current();
      },
      listProviders() {
        const settings = settingsNow();
        const listed = new Map(listProviders(env, settings, folders.config).map((each) => [each.name, each]));
        for (const { provider, base } of [first, current()])
          if (base) listed.set(provider, statusOf(endpointOf(provider, settings)));
        return [...listed.values()];
      },
      endpoint: (provider = current().provider) => endpointOf(provider),
      async listModels(signal) {
        const connection = current();
        // A plugin that replaces the provider has no address to ask.
        if (!connection.base) return [connection.model];
        const [{ listModels }, { modelFetch }] = await Promise.all([
          import("#model/providers/models.ts"),
          import("./model-fetch.ts"),
        ]);
        return listModels(connection, modelFetch(connection, env), signal);
      },
      setProvider: (name) => setConnection(withKey(endpointOf(name), env)),
      setConnection,
      setModel(name) {
        const model = name.trim();
        if (!model) throw new Error("The model's name is missing. Give one.");
        setConnection(withModel(current(), model, settingsNow()));
      },
      setEffort(word) {
        const effort = requireWord("The effort", word, EFFORTS);
        use({ ...current(), effort });
        remember({ effort });
      },
    },
  };
}

function requireWord<Word extends string>(what: string, given: string, words: readonly Word[]): Word {
  const word = chooseWord({ [what]: given }, words);
  if (!word) throw new Error(`${what} is missing. Use one of ${words.join(", ")}.`);
  return word;
}
