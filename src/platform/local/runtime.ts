// This machine's part in running a session's programs: its disk, its processes and its network.

import { keyVariables } from "#config/connection.ts";
import { configuredServers } from "#config/language-servers.ts";
import { readSettings } from "#config/settings.ts";
import type { Runtime, RuntimeRequest } from "#conversation/platform.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { deniedVariables } from "#guards/policy/settings.ts";
import { createProcessRunner, createTypeChecker } from "#runner/subprocess.ts";
import { lazyLanguageServers } from "#system/code/lazy-servers.ts";
import type { PrivateCopy } from "#system/copy/copy.ts";
import { mergeChanges, mergeEffects } from "#system/copy/merge.ts";
import { openWorkspace } from "#system/files/disk.ts";
import { digestOf, digests, fingerprint } from "#system/files/fingerprint.ts";
import { ripgrep } from "#system/files/ripgrep.ts";
import { secretValues } from "#system/files/secret-values.ts";
import { Workspace } from "#system/files/workspace.ts";
import { localWeb } from "#system/network/local-web.ts";
import { commandEnvironment } from "#system/process/environment.ts";
import { findShell, shellGrammar } from "#system/process/find-shell.ts";
import { Launcher } from "#system/process/launcher.ts";
import { LocalShell } from "#system/process/local-shell.ts";
import { monitorProblem } from "#system/process/monitor/support.ts";
import { withTemp } from "#system/process/temp.ts";
import { LocalTerminals } from "#system/process/terminal/local-terminals.ts";
import { localJournal } from "#system/undo/local-journal.ts";
import { attemptFiles } from "./attempt-files.ts";
import { LocalSandbox } from "./local-sandbox.ts";
import type { Setup } from "./setup.ts";
import type { SharedResources } from "./shared/resources.ts";

/**
 * `keys` are kept out of commands' environments, under whatever name. The list may grow.
 * With `copy`, tools and commands work in that private copy, which the caller removes.
 */
export function localRuntime(
  setup: Setup,
  request: RuntimeRequest,
  keys: readonly string[],
  shared?: SharedResources,
  copy?: PrivateCopy,
): Runtime {
  const { folders, env, search } = setup;
  const { stored, settings, notice } = request;
  const { limits, shellSeconds, historyMegabytes } = settings().tuning;
  const environment = copy?.environment ?? environmentOf(folders, shellGrammar(env));
  const journal = localJournal(
    { workspace: folders.workspace, data: folders.data, session: stored.id, env, megabytes: historyMegabytes },
    { notice, expectsMonitor: () => settings().guards.sandbox !== "off" && monitorProblem() === undefined },
  );
  const { home } = environment.machine;
  const workspace = copy
    ? new Workspace({ root: environment.workspace, home, journal: copy.journal, ...copy.view })
    : openWorkspace({ root: folders.workspace, home, journal });
  const { onDisk } = workspace;
  const digest = (path: string): string => digestOf(onDisk(path));

  const sandbox = new LocalSandbox(settings().guards.sandbox, env, request.onServers, copy?.namespaces);
  const variables = (): Record<string, string> =>
    commandEnvironment(withTemp(copy?.env ?? env, folders.temp), keys, [
      ...deniedVariables(settings().scopes),
      ...keyVariables(readSettings(folders.config)),
    ]);
  // The shell is found once, so that it stays the one whose lines the guards read.
  const launch = {
    env: variables(),
    shell: findShell(env),
    observer: copy ? undefined : journal.observer,
    sandbox: sandbox.get,
    namespaces: copy?.namespaces,
  };
  const launcher = new Launcher(launch);
  const shell = new LocalShell({ launcher, timeoutSeconds: shellSeconds });
  const terminals = new LocalTerminals({ launcher, timeoutSeconds: shellSeconds });
  const languageServers = lazyLanguageServers({
    // With no observer: the journal would take a server for a command that never ends.
    launcher: () => new Launcher({ ...launch, observer: undefined }),
    env: () => launch.env,
    configured: () => configuredServers(folders.config, env),
    editsSince: async (mark) => (copy?.journal ?? journal).editsSince(mark),
  });
  let { scopes } = settings();
  const lease = shared?.lease(notice);

  return {
    environment,
    workspace,
    services: {
      shell,
      terminals,
      web: localWeb({ search, env }),
      syntax: () => import("#system/code/syntax.ts"),
      languageServers,
    },
    commands: {
      sandbox: sandbox.reach,
      proxied: sandbox.proxied,
      fingerprint: (signal) =>
        fingerprint(copy ? { root: onDisk(workspace.root), searcher: ripgrep } : workspace, signal),
      digests: (wanted, signal) => digests(workspace, wanted, signal, digest),
      digestOf: digest,
      secretsIn: (path) => secretValues(onDisk(path)),
    },
    copy,
    copies: {
      ...attemptFiles(folders.workspace, stored.id),
      mergeEffects,
      merge: mergeChanges,
      async open(signal) {
        const { openCopy } = await import("#system/copy/open-copy.ts");
        const opened = await openCopy({ environment, env, of: copy, signal });
        return { ...localRuntime(setup, { ...request, onServers() {} }, keys, undefined, opened), copy: opened };
      },
    },
    newRunner: () => lease?.runner() ?? createProcessRunner(limits),
    newChecker: (sdk) => shared?.checker(sdk) ?? createTypeChecker(sdk),
    workspaceLock: lease,
    yielding: lease && ((approver) => lease.yielding(approver, journal)),
    takeEdits: journal.takeEdits,
    revise() {
      sandbox.want(settings().guards.sandbox);
      launch.env = variables();
      // A running server's sandbox hides what the old policy hid.
      if (scopes !== settings().scopes) languageServers.close();
      scopes = settings().scopes;
    },
    close() {
      for (const part of [languageServers, shell, terminals, sandbox, journal]) part.close();
    },
  };
}
