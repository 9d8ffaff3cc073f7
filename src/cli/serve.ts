// `cst-ptc serve`: this workspace's sessions over HTTP, and the web page.

import { chooseNumber } from "#config/choice.ts";
import { findEndpoint, lacksKey, withKey } from "#config/connection.ts";
import { loadScopes } from "#config/scopes.ts";
import { readSettings } from "#config/settings.ts";
import { messageOf } from "#guards/errors.ts";
import type { Connection } from "#model/providers/provider.ts";
import { Checker } from "#platform/local/checker.ts";
import { type LocalStart, openLocalConversation } from "#platform/local/conversation.ts";
import { SharedResources } from "#platform/local/shared/resources.ts";
import { sessionApp } from "#ui/http/session-app.ts";
import { Sessions } from "#ui/http/sessions.ts";
import { type Invocation, loadSetup, type Setup } from "./invocation.ts";
import { listen, takeAddress } from "./listen.ts";
import { complain, EXIT, interruption } from "./process.ts";

const PORT = 7341;

export async function serve(invocation: Invocation): Promise<number> {
  const { flags } = invocation;
  const address = takeAddress(invocation, PORT);
  const runners = chooseNumber({ "--runners": flags.runners }, { least: 1, most: 256 }) ?? 8;
  const idle = { least: 0.1, most: 604_800, fractions: true };
  const idleSeconds = chooseNumber({ "--idle-timeout": flags["idle-timeout"] }, idle) ?? 900;
  const setup = await loadSetup(invocation, "standard");
  const shared = new SharedResources(runners, setup.tuning.limits);
  const model = findModel(invocation, setup);
  const sessions = new Sessions({
    place: setup.folders,
    idleMs: idleSeconds * 1000,
    open: (approver) =>
      openLocalConversation({
        setup,
        flags,
        approver,
        ...model(),
        secrets: [address.token],
        unattended: true,
        shared,
        sharesExtensions: true,
      }),
  });
  // Where no preset is named, a check has the default of `guard check`, and not that of a session.
  const { scopes } = await loadScopes(flags, setup.folders, { fallback: "basic" });
  const checker = new Checker({ ...setup, scopes });
  process.on("exit", () => {
    for (const part of [sessions, shared, checker.sandbox]) part.close();
  });
  const stopping = interruption();
  const { fetch } = sessionApp(sessions, checker, address, stopping);
  await listen(address, { fetch, idleTimeout: 0, stop: () => sessions.stop() }, stopping);
  return EXIT.ok;
}

/** With no key, each turn looks for one again, so that `cst-ptc setup` needs no restart. */
function findModel(
  { flags, env }: Invocation,
  { settings, folders }: Setup,
): () => Pick<LocalStart, "connection" | "connect"> {
  const endpoint = findEndpoint(flags, env, settings, folders.config);
  let found = lacksKey(endpoint) ? undefined : withKey(endpoint, env);
  const connect = (): Connection => {
    found ??= withKey(findEndpoint(flags, env, readSettings(folders.config), folders.config), env);
    return found;
  };
  try {
    connect();
  } catch (error) {
    complain(`${messageOf(error)} Until then, programs and checks work, and messages fail.`);
  }
  return () => ({ connection: found ?? { ...endpoint, key: "" }, connect });
}
