// Saved API keys and sign-ins: in the credentials file, or in the OS keychain with a reference to it in that file.
import { join } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import type { Environment } from "#system/process/environment.ts";
import { findProgram, searchFolders } from "#system/process/platform.ts";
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
    const { keys, signIns } = readStored(join(config, "credentials"));
    const tokens = entries(signIns).flatMap(({ tokens }) => (isFields(tokens) ? [tokens.access, tokens.refresh] : []));
    return [...entries(keys).map(({ key }) => key), ...tokens].filter((key) => typeof key === "string");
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

/** A client that OpenAI has registered for one user. It has tokens while that user is signed in. */
export interface SignIn {
  clientId: string;
  subject?: string;
  /** `expires` is the access token's end, in milliseconds since 1970. */
  tokens?: { access: string; refresh: string; expires: number };
}

export function savedSignIn(config: string, owner: Owner): SignIn | undefined {
  const saved = entries(readStored(join(config, "credentials")).signIns).find((entry) => belongs(entry, owner));
  if (typeof saved?.clientId !== "string") return undefined;
  const { access, refresh, expires }: Fields = isFields(saved.tokens) ? saved.tokens : {};
  const isWhole = typeof access === "string" && typeof refresh === "string" && typeof expires === "number";
  return {
    clientId: saved.clientId,
    subject: typeof saved.subject === "string" ? saved.subject : undefined,
    tokens: isWhole ? { access, refresh, expires } : undefined,
  };
}

export function saveSignIn(config: string, { provider, base }: Owner, signIn: SignIn): void {
  // Through JSON, which drops the fields that are undefined.
  const entry: unknown = JSON.parse(JSON.stringify({ provider, base, ...signIn }));
  updateStored(join(config, "credentials"), ({ signIns }) => ({
    signIns: [...entries(signIns).filter((other) => !belongs(other, { provider, base })), entry],
  }));
}

/** The random name by which OpenAI knows this installation. It is made on first use. */
export function hostId(config: string): string {
  const file = join(config, "credentials");
  const saved = readStored(file).hostId;
  if (typeof saved === "string") return saved;
  const made = `urn:uuid:${crypto.randomUUID()}`;
  updateStored(file, () => ({ hostId: made }));
  return made;
}

function entries(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isFields) : [];
}

function belongs(entry: unknown, { provider, base }: Owner): boolean {
  return isFields(entry) && entry.provider === provider && entry.base === base;
}

const SERVICE = "cst-ptc";
/** Long enough for the user to unlock the keychain. */
const KEYCHAIN_SECONDS = 60;
const MAC = process.platform === "darwin";

function storeInKeychain(reference: string, key: string, env: Environment): void {
  const hex = Buffer.from(key).toString("hex");
  if (MAC) run(["-i"], env, `add-generic-password -U -s ${SERVICE} -a ${reference} -X ${hex}\n`);
  else run(["store", `--label=${SERVICE} API key`, ...item(reference)], env, key);
  if (lookUp(reference, env) === key) return;
  throw new ConfigError("The OS keychain did not keep the key. Unlock it, or keep the key in the credentials file.");
}

export function readFromKeychain(reference: string, env: Environment): string {
  const key = lookUp(reference, env);
  if (key) return key;
  throw new ConfigError("The OS keychain did not give the saved key. Unlock it, or save the key again with --ask-key.");
}

function removeFromKeychain(reference: string, env: Environment): void {
  if (program(env)) run([MAC ? "delete-generic-password" : "clear", ...item(reference)], env);
}

function lookUp(reference: string, env: Environment): string | undefined {
  return run(MAC ? ["find-generic-password", ...item(reference), "-w"] : ["lookup", ...item(reference)], env);
}

function item(reference: string): string[] {
  return MAC ? ["-s", SERVICE, "-a", reference] : ["service", SERVICE, "account", reference];
}

function program(env: Environment): string | null {
  if (MAC) return "/usr/bin/security";
  return findProgram("secret-tool", searchFolders(env).length > 0 ? env : { PATH: "/usr/bin" }) ?? null;
}

/** Runs the keychain's program. A key goes on stdin or stdout, never among the arguments. Undefined when it fails. */
function run(args: string[], env: Environment, input = ""): string | undefined {
  const path = program(env);
  if (!path) {
    throw new ConfigError(
      "There is no OS keychain here. Install secret-tool (libsecret), or keep the key in the credentials file.",
    );
  }
  const { success, stdout } = Bun.spawnSync([path, ...args], {
    env,
    stdin: Buffer.from(input),
    stderr: "ignore",
    timeout: KEYCHAIN_SECONDS * 1000,
  });
  return success ? stdout.toString().trim() : undefined;
}
