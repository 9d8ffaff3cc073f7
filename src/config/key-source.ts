// Where a key comes from. Finding the place costs nothing; reading from it may run a program.

import { ConfigError } from "#guards/config/config-error.ts";
import { PROVIDER_PRESETS, type ProviderPreset } from "#model/providers/presets.ts";
import type { Connection } from "#model/providers/provider.ts";
import type { Environment } from "#system/process/environment.ts";
import { usersLine } from "#system/process/start-program.ts";
import { readFromKeychain, type SavedKey, savedKey, savedSignIn } from "./credentials.ts";

const COMMAND_SECONDS = 30;
const LONGEST_OUTPUT = 2 ** 16;

interface KeyCommand {
  command: string;
  seconds?: number;
  /** Never the workspace, whose files must not decide what runs. */
  folder: string;
}

interface AccessToken {
  key: string;
  /** The folder of the credentials file that has its refresh token. */
  config: string;
}

/** `from` names the place for the user. */
export type KeySource = { from: string } & (SavedKey | KeyCommand | AccessToken);

interface Places {
  /** From --api-key. */
  given?: string;
  env: Environment;
  config: string;
  /** The vendor's variable gave the base, and its second key variable is the one meant for gateways. */
  gateway?: boolean;
}

export function findKey(
  owner: { provider: string; base: string },
  preset: ProviderPreset,
  { given, env, config, gateway }: Places,
): KeySource | undefined {
  const literal = (from: string, key: string | undefined): KeySource | undefined =>
    key?.trim() ? { from, key } : undefined;
  if (preset.chatgptPlan) return literal("--api-key", given) ?? signedInKey(owner, config);
  const saved = (): KeySource | undefined => {
    const found = savedKey(config, owner);
    return found && { from: "keychain" in found ? "the OS keychain" : "the credentials file", ...found };
  };
  const inVariable = (name?: string): KeySource | undefined => (name ? literal(name, env[name]) : undefined);
  const other = inVariable(preset.otherKey?.variable);
  const { keyCommand: command, keyCommandSeconds: seconds } = preset;
  const isBuiltIn = command === PROVIDER_PRESETS.get(owner.provider)?.keyCommand;
  const from = isBuiltIn ? `the command "${command}"` : `providers.${owner.provider}.key_command in settings.json`;
  return (
    literal("--api-key", given) ??
    saved() ??
    (gateway ? other : undefined) ??
    inVariable(preset.keyVariable) ??
    (command ? { from, command, seconds, folder: config } : undefined) ??
    inVariable("CST_API_KEY") ??
    other
  );
}

export function signedInKey(owner: { provider: string; base: string }, config: string): KeySource | undefined {
  const tokens = savedSignIn(config, owner)?.tokens;
  return tokens && { from: "the sign-in with ChatGPT", key: tokens.access, config };
}

export function readKey(source: KeySource, env: Environment): string {
  if ("key" in source) return checkedKey(source.key);
  return checkedKey("keychain" in source ? readFromKeychain(source.keychain, env) : runCommand(source, env));
}

type Renewal = () => Promise<string>;
type Service = Pick<Connection, "provider" | "base" | "proxy">;

/** Replaces a token that has expired, by the key command or the sign-in that gave it. */
export function keyRenewal(source: KeySource, env: Environment, service: Service): Renewal | undefined {
  if ("command" in source) return shared(() => runCommandAgain(source, env));
  if (!("config" in source)) return undefined;
  let { key } = source;
  return shared(async () => {
    const { renewAccess } = await import("./chatgpt-account.ts");
    key = checkedKey(await renewAccess(source.config, service, key));
    return key;
  });
}

/** Requests that were refused together share one renewal. */
function shared(renew: Renewal): Renewal {
  let running: Promise<string> | undefined;
  return () => {
    running ??= renew().finally(() => {
      running = undefined;
    });
    return running;
  };
}

function checkedKey(given: string): string {
  const key = given.trim();
  if (/^[\x20-\x7e]+$/.test(key)) return key;
  throw new ConfigError("The API key holds a character that no key has. Copy it again, with nothing around it.");
}

type CommandSource = KeyCommand & { from: string };

function spawnOptions({ command, seconds = COMMAND_SECONDS, folder }: CommandSource, env: Environment) {
  const { argv, verbatim } = usersLine(command, env);
  return {
    cmd: argv,
    windowsVerbatimArguments: verbatim,
    cwd: folder,
    env,
    stderr: "ignore",
    timeout: seconds * 1000,
    maxBuffer: LONGEST_OUTPUT,
    killSignal: "SIGKILL",
  } as const;
}

function runCommand(source: CommandSource, env: Environment): string {
  const { stdout, exitCode, signalCode, exitedDueToTimeout } = Bun.spawnSync(spawnOptions(source, env));
  return keyPrinted(source, { output: stdout.toString(), exitCode, signalCode, late: exitedDueToTimeout });
}

/** Asynchronous, since a session is open by now and must not block. */
async function runCommandAgain(source: CommandSource, env: Environment): Promise<string> {
  const child = Bun.spawn(spawnOptions(source, env));
  const limit = AbortSignal.timeout((source.seconds ?? COMMAND_SECONDS) * 1000);
  const timedOut = new Promise<undefined>((resolve) => limit.addEventListener("abort", () => resolve(undefined)));
  // A child of the command may hold its output open.
  const output = await Promise.race([new Response(child.stdout).text(), timedOut]);
  await child.exited;
  const { exitCode, signalCode } = child;
  const late = output === undefined || (signalCode === "SIGKILL" && output.length <= LONGEST_OUTPUT);
  return checkedKey(keyPrinted(source, { output: output ?? "", exitCode, signalCode, late }));
}

interface Ending {
  output: string;
  exitCode: number | null;
  signalCode?: string | number | null;
  late?: boolean;
}

/** The first line that it printed. Nothing of its output is ever shown. */
function keyPrinted({ from, seconds = COMMAND_SECONDS }: CommandSource, ending: Ending): string {
  const failure = (cause: string): ConfigError =>
    new ConfigError(`${from} ${cause}. Run it in a shell to see why, or pass --api-key.`);
  if (ending.late) throw failure(`did not end within ${seconds} s`);
  if (ending.output.length > LONGEST_OUTPUT) throw failure("printed far more than a key");
  if (ending.exitCode !== 0) throw failure(`failed (${ending.signalCode ?? `exit code ${ending.exitCode}`})`);
  const [key] = ending.output.trim().split("\n");
  if (!key) throw failure("printed no key");
  return key;
}
