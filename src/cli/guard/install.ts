// `guard install` and `guard uninstall`, and what `doctor` says of installed hooks.
import { isAbsolute, resolve } from "node:path";
import { workspaceOf } from "#config/workspace-root.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { within } from "#guards/paths.ts";
import { hookLine } from "#integrations/hooks/hook-line.ts";
import type { Host } from "#integrations/hooks/host.ts";
import { findHost, HOSTS } from "#integrations/hooks/hosts/index.ts";
import { installedWords, setHooks } from "#integrations/hooks/install.ts";
import { canRoute } from "#integrations/hooks/routing.ts";
import { type Level, settingsFile } from "#integrations/hooks/settings-files.ts";
import { unenforced } from "#integrations/hooks/unenforced.ts";
import type { Environment } from "#system/process/environment.ts";
import { selfCommand } from "#system/process/self.ts";
import { printable } from "#text/printable.ts";
import { type Flags, parseCommandLine } from "../flags.ts";
import { type Invocation, readSetup } from "../invocation.ts";
import { complain, stdout } from "../process.ts";
import { policyFlags, withPoliciesFrom } from "./hook.ts";

const LEVELS: readonly Level[] = ["workspace", "user", "managed"];

/** `guard install HOST` */
export async function install(invocation: Invocation): Promise<number> {
  const { flags, env } = invocation;
  const host = findHost(invocation.words);
  const level = levelOf(flags);
  // A hook with a policy that cannot be read would block every call.
  const { scopes, folders, guards } = await readSetup(invocation, { fallback: "basic" });
  const { sandbox = false } = flags;
  if (sandbox && canRoute(host) && !(await import("#platform/local/local-sandbox.ts")).sandboxKind(guards.sandbox, env))
    throw new ConfigError("--sandbox needs an OS sandbox, and there is none here. cst-ptc doctor says why.");
  const path = settingsFile(host, level, folders, env);
  const root = workspaceOf(folders.workspace, folders.home);
  const isShared = level === "workspace";
  const program = isShared && isOnPath(env) ? ["cst-ptc"] : selfCommand();
  const spelled = (policy: string): string => (isShared && within(root, resolve(policy))) || resolve(policy);
  const words = [
    ...program,
    "guard",
    "hook",
    host.name,
    ...(sandbox ? ["--sandbox"] : []),
    ...policyFlags(flags, spelled),
  ];

  const changed = changing(path, () => setHooks(path, host, hookLine(words), sandbox));
  const lines = [
    `${changed ? "Wrote the hooks to" : "The hooks are already in"} ${path}. ${host.nextStep}`,
    ...(sandbox && canRoute(host) && host.sandboxStep ? [host.sandboxStep] : []),
    ...gapLines(host, unenforced(host, scopes, sandbox)),
  ];
  stdout(printable(`${lines.join("\n")}\n`));
  const paths = [program[0] ?? "", ...(flags.policy ?? []).map(spelled)].filter(isAbsolute);
  const [personal] = isShared ? paths : paths.filter((named) => level === "managed" && within(folders.home, named));
  if (personal)
    complain(`The hooks name ${personal}, so they block every call of anyone who lacks it. ${CURES[level]}`);
  return 0;
}

const CURES: Partial<Record<Level, string>> = {
  workspace:
    "Before you commit them, put cst-ptc on PATH and the policy in the repository, and install again. Or use --user.",
  managed: "Put it where every user can read it, as with cst-ptc install --prefix /usr/local, and install again.",
};

/** `guard uninstall HOST` */
export function uninstall({ words, flags, env }: Invocation): number {
  const host = findHost(words);
  const path = settingsFile(host, levelOf(flags), findFolders(flags.workspace ?? ".", env), env);
  const changed = changing(path, () => setHooks(path, host));
  stdout(printable(`${changed ? "Took the hooks out of" : "No hooks of cst-ptc are in"} ${path}.\n`));
  return 0;
}

function levelOf({ user, managed }: Flags): Level {
  if (user && managed) throw new ConfigError("--user and --managed name different settings. Give one of them.");
  return managed ? "managed" : user ? "user" : "workspace";
}

/** Under npx or an npm script, the name is on PATH for that run only. */
function isOnPath(env: Environment): boolean {
  const found = Bun.which("cst-ptc", { PATH: env.PATH ?? "" });
  return found !== null && !/node_modules[/\\]\.bin/.test(found);
}

function changing(path: string, change: () => boolean): boolean {
  try {
    return change();
  } catch (error) {
    if (!["EACCES", "EPERM", "EROFS"].includes(codeOf(error))) throw error;
    throw new ConfigError(`You may not write ${path}. Run this as an administrator, or use --user.`);
  }
}

function gapLines({ name }: Host, gaps: readonly string[]): string[] {
  return [`Not enforced in ${name}:`, ...gaps.map((gap) => `  ${gap}`)];
}

/** For `doctor`: each installed hook, with what it leaves of the policy that its own flags choose. */
export async function hookLines({ flags, env }: Invocation): Promise<string[]> {
  const folders = findFolders(flags.workspace ?? ".", env);
  const root = workspaceOf(folders.workspace, folders.home);
  const lines: string[] = [];
  for (const host of HOSTS) {
    for (const path of new Set(LEVELS.map((level) => settingsFile(host, level, folders, env)))) {
      try {
        const words = installedWords(path, host);
        if (!words) continue;
        const own = { ...withPoliciesFrom(root, parseCommandLine(words).flags), workspace: folders.workspace };
        const { scopes } = await readSetup({ flags: own, words: [], env }, { fallback: "basic" });
        lines.push(
          `${host.name}: ${path}`,
          ...gapLines(host, unenforced(host, scopes, own.sandbox === true)).map((line) => `  ${line}`),
        );
      } catch (error) {
        lines.push(`${host.name}: ${messageOf(error)}`);
      }
    }
  }
  return lines.length > 0 ? lines : ["None is installed. cst-ptc guard install HOST guards another agent."];
}
