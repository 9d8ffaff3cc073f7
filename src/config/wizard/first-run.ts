// The first question for someone whose provider, address or key is still open, and what follows from the answer.
import {
  type ConnectionFlags,
  type Endpoint,
  findEndpoint,
  isIncomplete,
  listProviders,
  providerEndpoint,
} from "../connection.ts";
import { readSettings, rememberSettings } from "../settings.ts";
import { changeKey } from "./key-steps.ts";
import type { Choice, Wizard } from "./questions.ts";
import { SIGN_IN_PROVIDER } from "./sign-in.ts";
import { runWizard } from "./wizard.ts";

/** None of these can be a provider's name. */
const SET_UP = "set up";
const SIGN_IN = "sign in";
const CHATGPT_SIGN_IN = "sign in with chatgpt";
export const DEMO = "the demo";

const CHATGPT = "chatgpt";

type Place = Pick<Wizard, "env" | "config">;

export function welcome({ env, config }: Place, flags: ConnectionFlags): { question: string; choices: Choice[] } {
  const { endpoint, settled } = currentEndpoint({ env, config }, flags);
  const settings = readSettings(config);
  const ready = settled ? [] : listProviders(env, settings, config).filter(({ key }) => key === "set");
  const canSignIn = settled
    ? endpoint.provider === SIGN_IN_PROVIDER && endpoint.usualBase
    : !ready.some(({ name }) => name === SIGN_IN_PROVIDER);
  const offersPlan =
    settings.providers.get(CHATGPT)?.chatgptPlan &&
    (settled ? endpoint.provider === CHATGPT && endpoint.usualBase : !ready.some(({ name }) => name === CHATGPT));
  const setUp =
    isIncomplete(endpoint) || endpoint.chatgptPlan ? `Set up ${endpoint.provider}` : `Enter a key for ${endpoint.base}`;
  return {
    question: endpoint.undecided
      ? "Welcome to cst-ptc. Several providers have a key here: which should it use?"
      : "Welcome to cst-ptc. It needs a model to work on your project.",
    choices: [
      ...ready.map(({ name }) => ({ value: name, label: `Use ${name}, whose key is already set` })),
      { value: SET_UP, label: settled ? setUp : "Choose a provider, a key and a model" },
      { value: DEMO, label: "Watch the demo, which needs no key" },
      ...(canSignIn ? [{ value: SIGN_IN, label: "Sign in with OpenRouter, in a browser" }] : []),
      ...(offersPlan ? [{ value: CHATGPT_SIGN_IN, label: "Continue with ChatGPT" }] : []),
    ],
  };
}

/** For any answer but the demo. Resolves to an endpoint with its key. */
export async function afterWelcome(wizard: Wizard, flags: ConnectionFlags, picked: string): Promise<Endpoint> {
  const { env, config } = wizard;
  const { endpoint, settled } = currentEndpoint(wizard, flags);
  if (picked === SIGN_IN || picked === CHATGPT_SIGN_IN) {
    const provider = picked === SIGN_IN ? SIGN_IN_PROVIDER : CHATGPT;
    const { base } = providerEndpoint({ provider }, env, readSettings(config), config);
    return runWizard(wizard, { ...flags, provider, "api-base": base }, { signIn: true });
  }
  if (picked !== SET_UP) {
    rememberSettings(config, { provider: picked });
    return findEndpoint({ ...flags, provider: picked }, env, readSettings(config), config);
  }
  // A base from a flag or a variable holds for this run, so only its key is saved.
  if (!endpoint.usualBase) return changeKey(endpoint, wizard);
  return runWizard(wizard, settled ? { ...flags, provider: endpoint.provider, "api-base": endpoint.base } : flags);
}

/** `settled` when a flag or a variable has chosen the provider or the base. */
function currentEndpoint({ env, config }: Place, flags: ConnectionFlags): { endpoint: Endpoint; settled: boolean } {
  const endpoint = findEndpoint(flags, env, readSettings(config), config);
  return { endpoint, settled: Boolean(flags.provider || env.CST_PROVIDER) || !endpoint.usualBase };
}
