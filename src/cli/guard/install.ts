import { basename, join, resolve } from "node:path";
import { findFolders } from "#guards/config/folders.ts";
import { shellLine } from "#guards/shell/quoting.ts";
import type { Host } from "#integrations/hooks/host.ts";
import { findHost } from "#integrations/hooks/hosts/index.ts";
import { setHooks } from "#integrations/hooks/install.ts";
import { selfCommand } from "#system/process/self.ts";
import { printable } from "#text/printable.ts";
import { type Invocation, readSetup } from "../invocation.ts";
import { stdout } from "../stdio.ts";
import { policyFlags } from "./policy-flags.ts";

/** `guard install HOST` */
export async function install(invocation: Invocation): Promise<number> {
  const host = findHost(invocation.words);
  // A hook with a policy that cannot be read would block every call.
  await readSetup(invocation, { fallback: "basic" });
  const path = settingsPath(host, invocation);
  const command = shellLine([...selfCommand(), "guard", "hook", host.name, ...policyFlags(invocation.flags)]);
  const changed = setHooks(path, host, command);
  stdout(printable(`${changed ? "Wrote the hooks to" : "The hooks are already in"} ${path}. ${host.nextStep}\n`));
  return 0;
}

/** `guard uninstall HOST` */
export function uninstall(invocation: Invocation): number {
  const host = findHost(invocation.words);
  const path = settingsPath(host, invocation);
  stdout(printable(`${setHooks(path, host) ? "Took the hooks out of" : "No hooks of cst-ptc are in"} ${path}.\n`));
  return 0;
}

function settingsPath({ settings, folderVariable }: Host, { flags, env }: Invocation): string {
  const { workspace, home } = findFolders(flags.workspace ?? ".", env);
  if (!flags.user) return join(workspace, settings);
  const moved = folderVariable && env[folderVariable];
  return moved ? resolve(moved, basename(settings)) : join(home, settings);
}
