// The user's providers: those on offer, the checks on the form, and how they are stored.
import { z } from "zod";
import { BASE_WANTED, blanksIn, tidyBase } from "#config/base.ts";
import { defaultWire, PROVIDER_PRESETS } from "#model/providers/presets.ts";
import { WIRES } from "#model/providers/provider.ts";
import type { ProviderSettings } from "#platform/browser/engine.ts";
import { type Lifetime, Stored } from "./stored.ts";

const LISTING = z.object({
  version: z.literal(1),
  providers: z.array(
    z.object({ name: z.string(), base: z.string(), wire: z.enum(WIRES), model: z.string().optional() }),
  ),
});

export type Offer = z.infer<typeof LISTING>["providers"][number];

export const BUILT_IN = offered([...PROVIDER_PRESETS].map(([name, preset]) => ({ name, ...preset })));

/** A page can neither run a key command nor listen for a sign-in's callback. */
function worksInPage({ name, base }: Offer): boolean {
  const preset = PROVIDER_PRESETS.get(name);
  return base !== preset?.base || !(preset.keyCommand || preset.chatgptPlan);
}

/** `wire` is that of the default model. */
function offered(providers: readonly Offer[]): Offer[] {
  return providers.filter(worksInPage).map(({ name, base, wire, model }) => ({
    name,
    base,
    model,
    wire: defaultWire({ provider: name, wire, base, model: model ?? "" }),
  }));
}

export interface ProviderForm extends Omit<SavedProvider, "contextWindow"> {
  contextWindow: string;
}

/** Undefined where the host has no relay, or one that does not list them. */
export async function relayedProviders(): Promise<Offer[] | undefined> {
  try {
    return offered(LISTING.parse(await (await fetch("relay/")).json()).providers);
  } catch {
    return undefined;
  }
}

export function lacksKey({ provider, base, key }: Pick<SavedProvider, "provider" | "base" | "key">): boolean {
  const preset = PROVIDER_PRESETS.get(provider);
  return !key && preset?.base === base && preset.keyVariable !== undefined;
}

/** Throws what is wrong with it. */
export function providerFrom(form: ProviderForm, relayed: readonly Offer[] | undefined): SavedProvider {
  const provider = form.provider.trim().toLowerCase();
  const base = tidyBase(form.base);
  const model = form.model.trim();
  const key = form.key.trim().replace(/^Bearer\s+/i, "");
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u.test(provider))
    throw new Error("Name the provider, in letters, digits, . _ and -.");
  if (!base) throw new Error(`The base URL must be ${BASE_WANTED}.`);
  const [blank] = blanksIn(base);
  if (blank) throw new Error(`Put your ${blank.slice(1, -1)} in the base URL, in place of ${blank}.`);
  if (!model) throw new Error("Name a model.");
  if (/[^!-~]/.test(key)) throw new Error("The key holds a space, or a character outside ASCII. Paste it again.");
  if (lacksKey({ provider, base, key })) throw new Error(`${provider} needs an API key. Paste yours.`);
  if (form.useRelay && relayed && !relayed.some((offer) => offer.name === provider && offer.base === base)) {
    throw new Error(`The relay has no ${provider} at ${base}. Add it to settings.json, and start cst-ptc app again.`);
  }
  const { protocol, hostname } = new URL(base);
  if (!form.useRelay && protocol === "http:" && !["localhost", "127.0.0.1"].includes(hostname)) {
    throw new Error("The app calls plain HTTP only at localhost and 127.0.0.1. Use HTTPS, or the relay.");
  }
  return { ...form, provider, base, model, key, contextWindow: tokensIn(form.contextWindow) };
}

function tokensIn(given: string): number | undefined {
  const digits = given.replace(/[\s,_]/g, "");
  if (!digits) return undefined;
  if (/^\d{1,9}$/.test(digits) && Number(digits) >= 2000) return Number(digits);
  throw new Error(
    "The context window is a whole number of tokens, from 2000 up. Leave it empty if you do not know it.",
  );
}

const PROVIDER = z.object({
  provider: z.string(),
  base: z.string(),
  model: z.string(),
  wire: z.enum(WIRES),
  useRelay: z.boolean(),
  contextWindow: z.number().optional(),
});

export interface SavedProvider extends ProviderSettings {
  remembered: boolean;
}

const storedList = () => new Stored("providers", z.array(PROVIDER));
/** A key is stored under its base URL, so that it is sent to no other. */
const storedKey = (base: string, lifetime: Lifetime) => new Stored(`key.${base}`, z.string(), lifetime);

export const providersAreUnreadable = (): boolean => storedList().read().unreadable === true;

/** The one in use comes first. */
export function savedProviders(): SavedProvider[] {
  return (storedList().read().value ?? []).map((provider) => {
    const remembered = storedKey(provider.base, "browser").read().value;
    const key = remembered ?? storedKey(provider.base, "tab").read().value ?? "";
    return { ...provider, key, remembered: remembered !== undefined };
  });
}

export function saveProvider({ key, remembered, ...provider }: SavedProvider): void {
  const before = storedList().read().value ?? [];
  const after = [provider, ...before.filter((other) => other.provider !== provider.provider)];
  storedList().write(after);
  const unused = before.filter(({ base }) => !after.some((kept) => kept.base === base));
  for (const { base } of [provider, ...unused]) forgetKey(base);
  if (key) storedKey(provider.base, remembered ? "browser" : "tab").write(key);
}

export function forgetKey(base: string): void {
  storedKey(base, "browser").remove();
  storedKey(base, "tab").remove();
}
