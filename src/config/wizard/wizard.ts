// Provider, base, key, model, and where to keep the key. Nothing is saved before the last answer.
import { WIRES } from "../../providers/provider.ts";
import { BASE_WANTED, tidyBase } from "../base.ts";
import { chooseWord } from "../choice.ts";
import { type ConnectionFlags, type Endpoint, findEndpoint, listProviders } from "../connection.ts";
import { PROVIDER_NAME, readSettings, rememberSettings, type Settings } from "../settings.ts";
import { askKey, keepKey } from "./key-steps.ts";
import type { Questions, Wizard } from "./questions.ts";

/** Variables that come before what is saved here. */
const OVERRIDES = ["CST_PROVIDER", "CST_API_BASE", "OPENAI_BASE_URL", "OPENAI_API_BASE", "CST_MODEL", "OPENAI_MODEL"];
const OTHER = "+";

/** A flag answers its question. Resolves to what was chosen and saved. */
export async function runWizard(wizard: Wizard, flags: ConnectionFlags = {}): Promise<Endpoint> {
  const { ask, env, config } = wizard;
  const settings = readSettings(config);
  const names = [...settings.providers.keys()];
  const givenWire = chooseWord({ "--wire": flags.wire }, WIRES);
  const provider = chooseWord({ "--provider": flags.provider }, names) ?? (await askProvider(settings, wizard));
  const known = settings.providers.get(provider);
  const givenBase = flags["api-base"] || (await askBase(known?.base, ask));
  const wire = givenWire ?? known?.wire ?? (await askWire(ask));

  const chosen = { provider, wire, "api-base": givenBase, effort: flags.effort };
  const providers = new Map(settings.providers).set(provider, known ?? { wire, base: givenBase });
  const endpoint = findEndpoint(chosen, env, { ...settings, providers }, config);
  const { base } = endpoint;
  const { typed, models } = await askKey(endpoint, wizard, known !== undefined && !endpoint.needsKey);
  const model = flags.model || (await askModel(endpoint.model, models, ask));

  if (typed) await keepKey(endpoint, typed, wizard);
  const changed = { ...(base !== known?.base && { base }), ...(wire !== known?.wire && { wire }) };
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
  const last = choices.find(({ value }) => value === settings.provider?.toLowerCase()) ?? choices[0];
  const picked = await ask.pick("Provider", [...choices, { value: OTHER, label: "other" }], { preferred: last?.value });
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
