// The user's providers. A key is stored under its base, so that it goes to no other.
import { z } from "zod";
import { WIRES } from "#model/providers/provider.ts";
import type { ProviderSettings } from "#platform/browser/engine.ts";
import { type Lifetime, Stored } from "./stored.ts";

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

/** The one in use comes first. */
const storedList = () => new Stored("providers", z.array(PROVIDER));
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
