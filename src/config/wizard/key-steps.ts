// Asking for a key, checking it, and keeping it.

import { ConfigError } from "#guards/config/config-error.ts";
import { messageOf } from "#guards/errors.ts";
import { listModels } from "#model/providers/models.ts";
import { type Connection, ProviderError } from "#model/providers/provider.ts";
import { type Endpoint, withKey } from "../connection.ts";
import { saveKey, saveKeyInKeychain } from "../credentials.ts";
import { readKey, signedInKey } from "../key-source.ts";
import type { Wizard } from "./questions.ts";
import { SIGN_IN_PROVIDER, signIn } from "./sign-in.ts";

const CHECK_SECONDS = 15;

interface CheckedKey {
  /** Left out when the user keeps the key that is there, or needs none. */
  typed?: string;
  /** Empty when the API gave no list. */
  models: readonly string[];
}

/** Asks for the key of one endpoint and saves it. Resolves to the endpoint with that key. */
export async function changeKey(endpoint: Endpoint, wizard: Wizard): Promise<Endpoint> {
  const { typed } = await askKey(endpoint, wizard);
  if (endpoint.chatgptPlan) return { ...endpoint, keySource: signedInKey(endpoint, wizard.config) };
  if (!typed) return endpoint;
  await keepKey(endpoint, typed, wizard);
  return { ...endpoint, keySource: { from: "the keyboard", key: typed } };
}

/** The first step: a question, a check of what there is already, or a sign-in. If it fails, the question follows. */
type FirstStep = "ask" | "try" | "sign in";

export async function askKey(endpoint: Endpoint, wizard: Wizard, first: FirstStep = "ask"): Promise<CheckedKey> {
  if (endpoint.chatgptPlan) return askSignIn(endpoint, wizard, first === "sign in");
  const { ask } = wizard;
  for (let step = first; ; step = "ask") {
    const entered = step === "ask" ? (await ask.secret(keyQuestion(endpoint))).trim() : "";
    const signsIn = step === "sign in" || (!entered && offersSignIn(endpoint));
    const typed = signsIn ? await signIn(keyless(endpoint, wizard), wizard) : entered;
    if (typed === undefined) continue;
    const key = usableKey(typed, endpoint, wizard);
    if (key === undefined) continue;
    ask.say(`Checking with ${endpoint.base}/models…`);
    const checked = await check({ ...keyless(endpoint, wizard), key }, wizard);
    if (checked.outcome === "listed") return { typed: typed || undefined, models: checked.models };
    ask.say(checked.why);
    if (checked.outcome === "unchecked" && (await goesOn(wizard))) return { typed: typed || undefined, models: [] };
  }
}

/** The tokens are saved at once, since each renewal voids the ones before. */
async function askSignIn(endpoint: Endpoint, wizard: Wizard, atOnce: boolean): Promise<CheckedKey> {
  const { signInWithChatGpt } = await import("./chatgpt-sign-in.ts");
  for (let first = true; ; first = false) {
    await signInWithChatGpt(endpoint, wizard, atOnce && first);
    const keySource = signedInKey(endpoint, wizard.config);
    const checked = await check(
      withKey({ ...endpoint, model: endpoint.model || "any", keySource }, wizard.env),
      wizard,
    );
    if (checked.outcome === "listed") return { models: checked.models };
    wizard.ask.say(checked.why);
    if (checked.outcome === "unchecked" && (await goesOn(wizard))) return { models: [] };
  }
}

export async function keepKey(endpoint: Endpoint, key: string, { ask, config, env }: Wizard): Promise<void> {
  const places = [
    { value: "file", label: "In the credentials file, which only you can read" },
    { value: "keychain", label: "In the OS keychain" },
  ];
  while ((await ask.pick("Where should the key be kept?", places, { preferred: "file" })) === "keychain") {
    try {
      saveKeyInKeychain(config, endpoint, key, env);
      return ask.say("Saved in the OS keychain.");
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      ask.say(error.message);
    }
  }
  ask.say(`Saved in ${saveKey(config, endpoint, key, env)}, which only you can read.`);
}

function offersSignIn({ provider, usualBase, keySource }: Endpoint): boolean {
  return provider === SIGN_IN_PROVIDER && usualBase && !keySource;
}

/** Listing models and signing in need no model, and one may not have been chosen yet. */
function keyless(endpoint: Endpoint, { env }: Wizard): Connection {
  return withKey({ ...endpoint, model: endpoint.model || "any", keySource: undefined, needsKey: false }, env);
}

function keyQuestion(endpoint: Endpoint): string {
  const { base, keySource, needsKey } = endpoint;
  if (offersSignIn(endpoint)) return `API key for ${base} (not shown; Enter signs in with a browser)`;
  const without = needsKey ? "" : "; Enter for none";
  return `API key for ${base} (not shown${keySource ? `; Enter keeps the one from ${keySource.from}` : without})`;
}

/** Undefined, with the reason said, when there is nothing to check. */
function usableKey(typed: string, { keySource, needsKey }: Endpoint, { ask, env }: Wizard): string | undefined {
  const source = typed ? { from: "the keyboard", key: typed } : keySource;
  if (!source && !needsKey) return "";
  try {
    if (source) return readKey(source, env);
    ask.say('A key is needed. Type "none" for a server that takes none.');
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    ask.say(error.message);
  }
  return undefined;
}

type Check = { outcome: "listed"; models: readonly string[] } | { outcome: "rejected" | "unchecked"; why: string };

async function check(connection: Connection, wizard: Wizard): Promise<Check> {
  const { env, modelFetch, signal } = wizard;
  const { base, key, keyHint = "" } = connection;
  const fetch = modelFetch(connection, env);
  const limit = AbortSignal.timeout(CHECK_SECONDS * 1000);
  try {
    const models = await listModels(connection, fetch, signal ? AbortSignal.any([signal, limit]) : limit);
    return { outcome: "listed", models };
  } catch (error) {
    signal?.throwIfAborted();
    const why = limit.aborted ? `There was no answer within ${CHECK_SECONDS} s.` : messageOf(error);
    const status = error instanceof ProviderError ? error.status : undefined;
    // Gemini answers a wrong key with 400. A 403 may only mean that a good key is not allowed to list models.
    const rejected = status === 401 || (status === 400 && /valid.{0,10}key|key.{0,10}valid/i.test(why));
    if (!rejected) return { outcome: "unchecked", why: `The check failed. ${why}` };
    if (!key) return { outcome: "rejected", why: `${base} needs a key.` };
    return { outcome: "rejected", why: `${base} rejected that key. ${keyHint}`.trim() };
  }
}

async function goesOn({ ask }: Wizard): Promise<boolean> {
  const choices = [
    { value: "accept", label: "Go on without the check" },
    { value: "again", label: "Enter the key again" },
  ];
  return (await ask.pick("What now?", choices, { preferred: "accept" })) === "accept";
}
