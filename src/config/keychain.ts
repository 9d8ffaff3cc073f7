// The OS keychain, through its own program. A key travels on stdin or stdout, never among the arguments.

import { ConfigError } from "#guards/config/config-error.ts";
import type { Environment } from "#system/process/environment.ts";
import { findProgram, searchFolders } from "#system/process/platform.ts";

const SERVICE = "cst-ptc";
/** Long enough to unlock it. */
const SECONDS = 60;
const MAC = process.platform === "darwin";

export function storeInKeychain(reference: string, key: string, env: Environment): void {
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

export function removeFromKeychain(reference: string, env: Environment): void {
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

/** Undefined when it fails. */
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
    timeout: SECONDS * 1000,
  });
  return success ? stdout.toString().trim() : undefined;
}
