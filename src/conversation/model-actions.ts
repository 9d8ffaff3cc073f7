// Choosing the provider, the model, and how it is spoken to.
import { chooseNumber, chooseWord } from "../config/choice.ts";
import {
  type Endpoint,
  findEndpoint,
  listProviders,
  type ProviderStatus,
  providerEndpoint,
  statusOf,
  withKey,
  withModel,
} from "../config/connection.ts";
import { readSettings, type Settings } from "../config/settings.ts";
import { STEPS } from "../config/tuning.ts";
import { PROTOCOLS } from "../protocols/protocol.ts";
import { type Connection, EFFORTS } from "../providers/provider.ts";
import type { ModelActions } from "./conversation.ts";
import type { State } from "./state.ts";

export function modelActions(state: State): ModelActions {
  const { env } = state.setup;
  return {
    get connection() {
      return state.connection;
    },
    listProviders: () => statuses(state),
    endpoint: (provider = state.connection.provider) => endpointOf(state, provider),
    setProvider: (name) => connect(state, withKey(endpointOf(state, name), env)),
    setConnection: (connection) => connect(state, connection),
    async list(signal) {
      // A plugin that replaces the provider has no address to ask.
      if (!state.connection.base) return [state.connection.model];
      const [{ listModels }, { modelFetch }] = await Promise.all([
        import("../providers/models.ts"),
        import("../host/model-fetch.ts"),
      ]);
      return listModels(state.connection, modelFetch(state.connection, env), signal);
    },
    set: (name) => setModel(state, name.trim()),
    setEffort(word) {
      const effort = requireWord("The effort", word, EFFORTS);
      state.connection = { ...state.connection, effort };
      state.remember({ effort });
      state.changed();
    },
    setProtocol: (word) =>
      state.revise({ tuning: { ...state.setup.tuning, protocol: requireWord("The protocol", word, PROTOCOLS) } }),
    setMaxSteps(steps) {
      const { tuning } = state.setup;
      const maxSteps = chooseNumber({ "The number of steps": String(steps) }, STEPS) ?? tuning.maxSteps;
      state.revise({ tuning: { ...tuning, maxSteps } });
    },
  };
}

function requireWord<Word extends string>(what: string, given: string, words: readonly Word[]): Word {
  const word = chooseWord({ [what]: given }, words);
  if (!word) throw new Error(`${what} is missing. Use one of ${words.join(", ")}.`);
  return word;
}

function settingsNow({ setup }: State): Settings {
  return readSettings(setup.folders.config);
}

/** A base, key or model given at the start was meant for that provider, and no other is sent it. */
function endpointOf(state: State, name: string, settings = settingsNow(state)): Endpoint {
  const { flags, connection: first, setup } = state.options;
  const { env, folders } = setup;
  const { effort } = state.connection;
  const provider = name === first.provider ? name : requireWord("The provider", name, [...settings.providers.keys()]);
  if (provider === first.provider) {
    const asAtStart = { ...settings, provider: setup.settings.provider };
    const found = findEndpoint({ ...flags, effort }, env, asAtStart, folders.config);
    if (found.provider === provider) return withModelInUse(state, found, settings);
  }
  return withModelInUse(state, providerEndpoint({ provider, effort }, env, settings, folders.config), settings);
}

function withModelInUse({ connection }: State, endpoint: Endpoint, settings: Settings): Endpoint {
  const { provider, model } = connection;
  return provider === endpoint.provider && model !== endpoint.model ? withModel(endpoint, model, settings) : endpoint;
}

function statuses(state: State): ProviderStatus[] {
  const { connection: first, setup } = state.options;
  const settings = settingsNow(state);
  const listed = new Map(listProviders(setup.env, settings, setup.folders.config).map((each) => [each.name, each]));
  for (const { provider, base } of [first, state.connection])
    if (base) listed.set(provider, statusOf(endpointOf(state, provider, settings)));
  return [...listed.values()];
}

function setModel(state: State, model: string): void {
  if (!model) throw new Error("The model's name is missing. Give one.");
  connect(state, withModel(state.connection, model, settingsNow(state)));
}

function connect(state: State, connection: Connection): void {
  const { provider, base, model } = connection;
  const settings = settingsNow(state);
  state.connection = connection;
  // A model at a base given for this run would not be found at the provider's own.
  if (settings.providers.get(provider)?.base === base) state.remember({ provider, models: { [provider]: model } });
  state.revise({ settings });
}
