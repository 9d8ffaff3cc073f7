import { join } from "node:path";
import { isFields } from "#guards/fields.ts";
import type { Environment } from "#system/process/environment.ts";
import { removeFromKeychain, storeInKeychain } from "./keychain.ts";
import { readStored, updateStored } from "./stored.ts";

/** A key is saved with the base it is for, and is never sent to another. */
interface Owner {
  provider: string;
  base: string;
}

/** The key itself, or the name under which the OS keychain has it. */
export type SavedKey = { key: string } | { keychain: string };

export function savedKey(config: string, owner: Owner): SavedKey | undefined {
  const { keys } = readStored(join(config, "credentials"));
  const saved = (Array.isArray(keys) ? keys : []).find((entry) => belongs(entry, owner));
  if (typeof saved?.keychain === "string") return { keychain: saved.keychain };
  return typeof saved?.key === "string" && saved.key.trim() ? { key: saved.key } : undefined;
}

/** A damaged file gives none: it is reported where a key is needed from it. */
export function keysInFile(config: string): string[] {
  try {
    const { keys } = readStored(join(config, "credentials"));
    return (Array.isArray(keys) ? keys : []).flatMap((entry) => (typeof entry?.key === "string" ? [entry.key] : []));
  } catch {
    return [];
  }
}

/** Gives the file's path. `env` finds the keychain, which may hold the key that this one replaces. */
export function saveKey(config: string, owner: Owner, key: string, env: Environment = {}): string {
  return replace(config, owner, { key }, env);
}

export function saveKeyInKeychain(config: string, owner: Owner, key: string, env: Environment): void {
  const keychain = crypto.randomUUID();
  storeInKeychain(keychain, key, env);
  try {
    replace(config, owner, { keychain }, env);
  } catch (error) {
    removeFromKeychain(keychain, env);
    throw error;
  }
}

function replace(config: string, owner: Owner, saved: SavedKey, env: Environment): string {
  const file = join(config, "credentials");
  const before = savedKey(config, owner);
  updateStored(file, ({ keys }) => {
    const others = (Array.isArray(keys) ? keys : []).filter((entry) => !belongs(entry, owner));
    return { keys: [...others, { provider: owner.provider, base: owner.base, ...saved }] };
  });
  if (before && "keychain" in before) removeFromKeychain(before.keychain, env);
  return file;
}

function belongs(entry: unknown, { provider, base }: Owner): boolean {
  return isFields(entry) && entry.provider === provider && entry.base === base;
}
