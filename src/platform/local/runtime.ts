// This machine's part in running a session's programs: its disk, its processes and its network.

import { keyVariables } from "#config/connection.ts";
import { readSettings } from "#config/settings.ts";
import type { Runtime, RuntimeRequest } from "#conversation/platform.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { deniedVariables } from "#guards/policy/settings.ts";
import { createProcessRunner, createTypeChecker } from "#runner/subprocess.ts";
import { openWorkspace } from "#system/files/disk.ts";
import { digestOf, digests, fingerprint } from "#system/files/fingerprint.ts";
import { secretValues } from "#system/files/secret-values.ts";
import { localWeb } from "#system/network/local-web.ts";
import { commandEnvironment } from "#system/process/environment.ts";
import { findShell, shellGrammar } from "#system/process/find-shell.ts";
import { Launcher } from "#system/process/launcher.ts";
import { LocalShell } from "#system/process/local-shell.ts";
import { monitorProblem } from "#system/process/monitor/support.ts";
import { withTemp } from "#system/process/temp.ts";
import { LocalTerminals } from "#system/process/terminal/local-terminals.ts";
import { localJournal } from "#system/undo/local-journal.ts";
import { LocalSandbox } from "./local-sandbox.ts";
import type { Setup } from "./setup.ts";
import type { SharedResources } from "./shared/resources.ts";

/** `keys` are kept out of commands' environments, under whatever name. The list may grow. */
export function localRuntime(
  setup: Setup,
  request: RuntimeRequest,
  keys: readonly string[],
  shared?: SharedResources,
): Runtime {
  const { folders, env, search } = setup;
  const { stored, settings, notice } = request;
  const { limits, shellSeconds, historyMegabytes } = settings().tuning;
  const environment = environmentOf(folders, shellGrammar(env));
  const journal = localJournal(
    { workspace: folders.workspace, data: folders.data, session: stored.id, env, megabytes: historyMegabytes },
    { notice, expectsMonitor: () => settings().guards.sandbox !== "off" && monitorProblem() === undefined },
  );
  const workspace = openWorkspace({ root: folders.workspace, home: environment.machine.home, journal });

  const sandbox = new LocalSandbox(settings().guards.sandbox, env, request.onServers);
  const variables = (): Record<string, string> =>
    commandEnvironment(withTemp(env, folders.temp), keys, [
      ...deniedVariables(settings().scopes),
      ...keyVariables(readSettings(folders.config)),
    ]);
  // The shell is found once, so that it stays the one whose lines the guards read.
  const launch = { env: variables(), shell: findShell(env), observer: journal.observer, sandbox: sandbox.get };
  const launcher = new Launcher(launch);
  const shell = new LocalShell({ launcher, timeoutSeconds: shellSeconds });
  const terminals = new LocalTerminals({ launcher, timeoutSeconds: shellSeconds });
  const lease = shared?.lease(notice);

  return {
    environment,
    workspace,
    services: { shell, terminals, web: localWeb({ search, env }) },
    commands: {
      sandbox: sandbox.reach,
      proxied: sandbox.proxied,
      fingerprint: (signal) => fingerprint(workspace, signal),
      digests: (wanted, signal) => digests(workspace, wanted, signal),
      digestOf,
      secretsIn: secretValues,
    },
    newRunner: () => lease?.runner() ?? createProcessRunner(limits),
    newChecker: (sdk) => shared?.checker(sdk) ?? createTypeChecker(sdk),
    workspaceLock: lease,
    yielding: lease && ((approver) => lease.yielding(approver, journal)),
    takeEdits: journal.takeEdits,
    revise() {
      sandbox.want(settings().guards.sandbox);
      launch.env = variables();
    },
    close() {
      for (const part of [shell, terminals, sandbox, journal]) part.close();
    },
  };
}
