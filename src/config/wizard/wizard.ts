// Provider, base, key, model, and where to keep the key. Only a sign-in is saved before the last answer.
import { presetUnder } from "#model/providers/presets.ts";
import { WIRES } from "#model/providers/provider.ts";
import { BASE_WANTED, blanksIn, tidyBase } from "../base.ts";
import { chooseWord } from "../choice.ts";
import {
  type ConnectionFlags,
  type Endpoint,
  findEndpoint,
  listProviders,
  providerEndpoint,
  RUN_VARIABLES,
} from "../connection.ts";
import { PROVIDER_NAME, readSettings, rememberSettings, type Settings } from "../settings.ts";
import { askKey, keepKey } from "./key-steps.ts";
import type { Questions, Wizard } from "./questions.ts";

/** Variables that come before what is saved here. */
const OVERRIDES = ["CST_PROVIDER", ...RUN_VARIABLES.filter((name) => name !== "API_BASE_URL")];
const OTHER = "+";

/** A flag answers its question. Resolves to what was chosen and saved. */
export async function runWizard(
  wizard: Wizard,
  flags: ConnectionFlags = {},
  { signIn = false } = {},
): Promise<Endpoint> {
  const { ask, env, config } = wizard;
  const settings = readSettings(config);
  const names = [...settings.providers.keys()];
  const givenWire = chooseWord({ "--wire": flags.wire }, WIRES);
  const provider = chooseWord({ "--provider": flags.provider }, names) ?? (await askProvider(settings, wizard));
  const known = settings.providers.get(provider);
  const usual = known && providerEndpoint({ provider }, env, settings, config);
  const answer =
    flags["api-base"] || (usual && blanksIn(usual.base).length > 0 ? usual.base : await askBase(usual?.base, ask));
  const givenBase = await fillBlanks(answer, ask);
  const wire = givenWire ?? known?.wire ?? (await askWire(ask));

  const isUsual = tidyBase(givenBase) === usual?.base;
  // A base from the vendor's variable is not passed as --api-base, which would change the key that a run picks.
  const byVariable = isUsual && usual?.baseFrom !== undefined;
  const chosen = { provider, wire: givenWire, "api-base": byVariable ? undefined : givenBase, effort: flags.effort };
  const preset = byVariable && known ? known : { ...known, wire, base: tidyBase(givenBase) ?? givenBase };
  const providers = new Map(settings.providers).set(provider, preset);
  const endpoint = findEndpoint(chosen, env, { ...settings, providers }, config);
  const { base } = endpoint;
  const { typed, models } = await askKey(
    endpoint,
    wizard,
    signIn ? "sign in" : known && !endpoint.needsKey ? "try" : "ask",
  );
  const model = flags.model || (await askModel(endpoint.model, models, ask));

  if (typed) await keepKey(endpoint, typed, wizard);
  // A wire that is written down is kept for every model, so it is written only when it has to be.
  const implied = known?.fixedWire || isUsual ? known?.wire : (presetUnder(provider, base)?.wire ?? "chat");
  const changed = { ...(!isUsual && { base }), ...((givenWire || wire !== implied) && { wire }) };
  const own = Object.keys(changed).length > 0 ? { [provider]: changed } : undefined;
  rememberSettings(config, { provider, models: { [provider]: model }, providers: own });
  ask.say(`cst-ptc will use ${model} from ${provider}.`);
  for (const name of OVERRIDES.filter((name) => env[name]))
    ask.say(`${name} is set, and comes first until you unset it.`);

  const saved = findEndpoint({ ...chosen, model }, env, readSettings(config), config);
  return typed ? { ...saved, keySource: { from: "the keyboard", key: typed } } : saved;
}

async function askProvider(settings: Settings, { ask, env, config }: Wizard): Promise<string> {
  const notes = { set: " (has a key)", missing: "", "not needed": " (needs no key)" };
  const providers = listProviders(env, settings, config);
  const choices = providers.map(({ name, key }) => ({ value: name, label: name + notes[key] }));
  const last = providers.find(({ name }) => name === settings.provider?.toLowerCase());
  const preferred = (last ?? providers.find(({ key }) => key === "set") ?? providers[0])?.name;
  const picked = await ask.pick("Provider", [...choices, { value: OTHER, label: "other" }], { preferred });
  if (picked !== OTHER) return picked;
  for (;;) {
    const name = (await ask.text("A name for it", "custom")).toLowerCase();
    if (PROVIDER_NAME.test(name)) return name;
    ask.say("A name has letters, digits, . _ and -.");
  }
}

async function askBase(usual: string | undefined, ask: Questions): Promise<string> {
  for (;;) {
    const base = tidyBase(await ask.text("API base", usual));
    if (base) return base;
    ask.say(`Give ${BASE_WANTED}.`);
  }
}

/** Asks for each part such as `{region}`. A whole address may be given in its place. */
async function fillBlanks(base: string, ask: Questions): Promise<string> {
  const [blank] = blanksIn(base);
  if (!blank) return base;
  const answer = await ask.text(`Your ${blank.slice(1, -1)}, for ${base}`);
  const whole = tidyBase(answer);
  if (whole)
    return fillBlanks(whole.includes("/", "https://".length) ? whole : whole + base.replace(/^.*?\/\/[^/]*/, ""), ask);
  if (/^[\w.:-]+$/.test(answer)) return fillBlanks(base.replace(blank, answer), ask);
  ask.say("A name has letters, digits, . _ and -.");
  return fillBlanks(base, ask);
}

async function askWire(ask: Questions): Promise<(typeof WIRES)[number]> {
  const labels = { chat: "OpenAI Chat Completions", responses: "OpenAI Responses", anthropic: "Anthropic Messages" };
  const choices = WIRES.map((wire) => ({ value: wire, label: labels[wire] }));
  const picked = await ask.pick("Its format", choices, { preferred: "chat" });
  return WIRES.find((wire) => wire === picked) ?? "chat";
}

async function askModel(usual: string, listed: readonly string[], ask: Questions): Promise<string> {
  if (listed.length === 0) return (await ask.text("Model", usual)) || askModel(usual, listed, ask);
  const choices = listed.map((model) => ({ value: model, label: model }));
  const isListed = listed.includes(usual);
  if (usual && !isListed) choices.push({ value: usual, label: `${usual} (not listed by the API)` });
  return ask.pick("Model", choices, { preferred: isListed ? usual : listed[0], open: true });
}
