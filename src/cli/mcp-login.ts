// `mcp-login SERVER`: signs in to an MCP server that uses OAuth.

import { readServers } from "#extensions/mcp/config.ts";
import type { HttpAddress } from "#extensions/mcp/entry.ts";
import { describeFailure } from "#extensions/mcp/http-transport.ts";
import { signIn } from "#extensions/mcp/sign-in/sign-in.ts";
import type { ExtensionPlace } from "#extensions/place.ts";
import { loadPlugins } from "#extensions/plugins/plugins.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { agentHolders, findFolders } from "#guards/config/folders.ts";
import { commandEnvironment } from "#system/process/environment.ts";
import { openBrowser } from "#system/process/open-browser.ts";
import { printable } from "#text/printable.ts";
import type { Invocation } from "./invocation.ts";
import { complain, EXIT, interruption, stdout } from "./process.ts";

const WAIT_MINUTES = 10;

export async function mcpLogin(invocation: Invocation): Promise<number> {
  const [name, ...others] = invocation.words;
  if (!name || others.length > 0) throw new ConfigError("mcp-login takes one name, of a server in mcp.json.");
  const place = placeOf(invocation);
  const address = addressOf(name, place);
  const interrupted = interruption();
  const late = AbortSignal.timeout(WAIT_MINUTES * 60_000);
  const show = (page: URL): void => {
    stdout(`To sign in, open this page in a browser on this machine:\n${page.href}\n`);
    if (process.stdout.isTTY && !invocation.flags.headless) openBrowser(page, place.env);
  };
  try {
    await signIn(address, place.folders.config, { show, signal: AbortSignal.any([interrupted, late]) });
  } catch (error) {
    if (interrupted.aborted) return EXIT.interrupted;
    const why = late.aborted ? `no answer came in ${WAIT_MINUTES} minutes` : describeFailure(error);
    complain(`Not signed in to ${name}: ${why}. Check its url and oauth in mcp.json, and try again.`);
    return EXIT.error;
  }
  stdout(printable(`Signed in to ${name}.\n`));
  return EXIT.ok;
}

function placeOf({ flags, env }: Invocation): ExtensionPlace {
  const folders = findFolders(flags.workspace ?? ".", env);
  const workspaceConfig = !flags["no-workspace-config"];
  const holders = workspaceConfig ? agentHolders(folders.workspace) : [];
  return { folders, holders, workspaceConfig, env, inheritable: () => commandEnvironment(env, []), warn: complain };
}

function addressOf(name: string, place: ExtensionPlace): HttpAddress {
  const { servers, idle } = readServers(place, loadPlugins(place).mcpConfigs);
  const off = idle.find((server) => server.name === name);
  if (off) throw new ConfigError(`${name} is ${off.fault ? "wrongly given" : "disabled"}. Change it in ${off.origin}.`);
  const address = servers.find((server) => server.name === name)?.address;
  if (address?.kind === "http") return address;
  if (address) throw new ConfigError(`${name} is a local program, which has no sign-in. Give it its keys in env.`);
  const names = servers.filter((server) => server.address.kind === "http").map((server) => server.name);
  const cure = names.length > 0 ? `Choose from ${names.join(", ")}.` : "Add it to mcp.json, with its url.";
  throw new ConfigError(`There is no MCP server named ${name}. ${cure}`);
}
