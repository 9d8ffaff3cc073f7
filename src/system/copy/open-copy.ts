// A private copy of the workspace as it stands, uncommitted and ignored files included.
import { join, relative } from "node:path";
import { messageOf } from "#guards/errors.ts";
import type { GuardEnvironment } from "#guards/machine.ts";
import { within } from "#guards/paths.ts";
import { openFolders } from "#guards/policy/settings.ts";
import { defined, type Environment } from "#system/process/environment.ts";
import { systemProgram } from "#system/process/os-sandbox/paths.ts";
import { repositoryOf } from "#system/process/os-sandbox/repository.ts";
import { repointed } from "./clone.ts";
import { clonedTree } from "./cloned-tree.ts";
import type { PrivateCopy } from "./copy.ts";
import { CopyJournal } from "./copy-journal.ts";
import { diffsOf, patchOf } from "./diffs.ts";
import { overlayTree } from "./overlay-tree.ts";
import { scopesInCopy } from "./scopes.ts";
import { newStore, type Store } from "./store.ts";
import type { Tree } from "./tree.ts";
import { viewOf } from "./view.ts";

/** Those by which an activated environment leads to the project. */
const PATH_VARIABLE = /PATH$|^(VIRTUAL_ENV|CONDA_PREFIX)$/i;

export interface CopyRequest {
  environment: GuardEnvironment;
  env: Environment;
  /** When the workspace is itself a private copy. */
  of?: PrivateCopy;
  signal?: AbortSignal;
}

export async function openCopy(request: CopyRequest): Promise<PrivateCopy> {
  let store: Store | undefined;
  try {
    store = newStore(request.environment.machine.home, request.env);
    return await copyInto(store, request);
  } catch (error) {
    await store?.remove();
    request.signal?.throwIfAborted();
    const cure = "Make room in the cache folder, or name another with XDG_CACHE_HOME.";
    throw new Error(`Cannot make a private copy of the workspace (${messageOf(error)}). ${cure}`);
  }
}

async function copyInto(store: Store, { environment, env, of, signal }: CopyRequest): Promise<PrivateCopy> {
  const { workspace, machine } = environment;
  const found = repositoryOf(workspace);
  // The whole repository, since git changes files all over it. One that holds the home folder is too much.
  const repository =
    found && (found.top === workspace || within(found.top, machine.home) === undefined) ? found : undefined;
  const from = repository?.top ?? workspace;
  const tracked = repository ? trackedButIgnored(from, env) : Promise.resolve([]);
  const gitFolders = found && within(from, found.commonFolder) === undefined ? [found.commonFolder] : [];
  const place = of?.view.place;
  const tree: Tree =
    (!of && (await overlayTree([from, ...gitFolders], store.folder, workspace, env))) ||
    (await clonedTree({ from, place, repository, tracked: await tracked, signal }, store.folder));

  const inward = (text: string): string => repointed(text, from, tree.top);
  const root = join(tree.top, relative(from, workspace));
  const view = viewOf(tree, of?.view.host ?? machine);
  const places = { real: { top: from, workspace }, own: { top: tree.top, workspace: root } };
  let removal: Promise<void> | undefined;
  return {
    environment: { ...environment, workspace: root, machine: view.machine },
    view,
    env: Object.fromEntries(
      Object.entries(defined(of?.env ?? env)).map(([name, value]) => [
        name,
        PATH_VARIABLE.test(name) ? inward(value) : value,
      ]),
    ),
    diffsOf,
    patchOf,
    journal: new CopyJournal({ tree, view, root, tracked: tracked.then((paths) => paths.map(inward)) }),
    namespaces: tree.namespaces && { ...tree.namespaces, reach: (path) => view.reach(path, true) },
    scopes(real) {
      // The outer copy's own rules would close this one, and those added here say the same.
      const scopes = of ? of.scopes(real).slice(0, -1) : real;
      const { roots } = openFolders(scopes, environment);
      return scopesInCopy(scopes, roots, { ...places, store: store.folder, home: machine.home });
    },
    inward,
    outward: (text) => repointed(text, tree.top, from),
    remove() {
      tree.close?.();
      removal ??= store.remove();
      return removal;
    },
  };
}

/** Empty without git. */
async function trackedButIgnored(top: string, env: Environment): Promise<string[]> {
  const git = systemProgram("git", env);
  if (!git) return [];
  const argv = [git, "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  const { stdout } = Bun.spawn(argv, { cwd: top, env: defined(env), stderr: "ignore", windowsHide: true });
  return (await stdout.text()).split("\0").flatMap((name) => (name ? join(top, name) : []));
}
