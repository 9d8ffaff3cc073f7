// What a git command does that depends on the repository it runs in.
import type { CommandEffect, Word } from "../effect.ts";
import type { Analysis } from "./context.ts";
import { Arguments, known, list, startOf } from "./options.ts";
import { isLocalAddress, REMOTE_GRAMMAR, splitGit } from "./programs/git.ts";
import { configText, configValues, findRepository, headBranches } from "./repository.ts";
import type { Folder, ShellState } from "./state.ts";

type Branches = NonNullable<CommandEffect["branches"]>;

const CREATING = list("-b -B -c -C --create --force-create --orphan");
const SWITCH_GRAMMAR = { valued: CREATING };

export function branchesOf(
  effect: CommandEffect,
  folder: Folder | undefined,
  state: ShellState,
  analysis: Analysis,
): Branches {
  const git = effect.gist[0] === "git" ? splitGit(effect.gist.slice(1)) : undefined;
  const head = git?.elsewhere ? "unknown" : currentBranches(folder, state, analysis);
  if (git?.subcommand !== "push") return head;

  const parsed = new Arguments(git.args, REMOTE_GRAMMAR);
  if (parsed.has("--all", "--mirror", "--branches")) return "all";
  const [remote, ...refspecs] = parsed.operands;
  if (typeof remote === "object" && remote.many) return "unknown";
  if (refspecs.length > 0) return destinations(refspecs, head);
  if (parsed.has("--tags")) return [];
  if (git.configured) return "unknown";
  return defaultDestinations(configOf(folder, analysis), known(remote) ?? "origin", head);
}

function currentBranches(
  folder: Folder | undefined,
  { branch, obscure }: ShellState,
  { location, switches }: Analysis,
): Branches {
  const repository = folder && findRepository(folder.real, location.machine);
  if (!repository || obscure?.startsWith("GIT_")) return "unknown";
  if (switches === 0) return headBranches(repository, location.machine);
  const same = repository.top === findRepository(location.cwd, location.machine)?.top;
  return same && branch?.turn === switches ? [branch.name] : "unknown";
}

function destinations(refspecs: readonly Word[], head: Branches): Branches {
  const found: string[] = [];
  let unsure = false;
  for (const [index, refspec] of refspecs.entries()) {
    if (refspec === "tag" || refspecs[index - 1] === "tag") continue;
    const spec = known(refspec)?.replace(/^\+/, "");
    const target = spec?.slice(spec.lastIndexOf(":") + 1);
    if (target?.startsWith("refs/tags/")) continue;
    if (spec === ":" || target?.includes("*")) return "all";
    const names = target === undefined ? "unknown" : target === "HEAD" || target === "@" ? head : [target];
    if (typeof names === "string") unsure = true;
    else found.push(...names.map((name) => name.replace(/^(refs\/)?heads\//, "")));
  }
  return unsure ? "unknown" : found;
}

function defaultDestinations(config: string, remote: string, head: Branches): Branches {
  const configured = configValues(config, `remote "${remote}"`, "push");
  if (configured.length > 0) return destinations(configured, head);
  const mode = configValues(config, "push", "default").at(-1);
  if (mode === "matching") return "all";
  if (typeof head === "string" || (mode !== "upstream" && mode !== "tracking")) return head;
  return destinations([...head, ...head.flatMap((name) => configValues(config, `branch "${name}"`, "merge"))], head);
}

/** Counts a command that may move HEAD. Returns the state once it has passed. */
export function afterGit(effect: CommandEffect, state: ShellState, analysis: Analysis): ShellState {
  const { subcommand, args, elsewhere } = splitGit(effect.gist.slice(1));
  const parsed = new Arguments(args, SWITCH_GRAMMAR);
  const renames = subcommand === "branch" && parsed.has("-m", "-M", "--move");
  const moves = subcommand === "symbolic-ref" || subcommand === "rebase" ? parsed.operands.length > 1 : renames;
  if (moves || typeof subcommand === "object") analysis.switches++;
  if (subcommand !== "switch" && subcommand !== "checkout") return state;

  const [created] = parsed.values(CREATING);
  const restores = parsed.operands.length > (parsed.separator ?? 1) || parsed.operands[0] === ".";
  if (created === undefined && subcommand === "checkout" && restores) return state;
  const target = known(created ?? parsed.operands[0]);
  const here = !elsewhere && effect.cwd === analysis.location.cwd;
  const plain = target !== undefined && !/^-|@|^HEAD/.test(target) && !parsed.has("-t", "--track", "-d", "--detach");
  // `git checkout NAME` restores a file of that name, if there is no such branch.
  const mayBeFile =
    subcommand === "checkout" && created === undefined && analysis.location.machine.kind(`${effect.cwd}/${target}`);
  analysis.switches++;
  return plain && here && !mayBeFile ? { ...state, branch: { name: target, turn: analysis.switches } } : state;
}

/** Whether a push, fetch or pull goes to a folder on this machine. */
export function isLocalRemote(effect: CommandEffect, folder: Folder | undefined, analysis: Analysis): boolean {
  const { subcommand, args, configured } = splitGit(effect.gist.slice(1));
  const parsed = new Arguments(args, REMOTE_GRAMMAR);
  const [remote] = parsed.operands;
  if (typeof remote === "object" || configured || parsed.has("--recurse-submodules", "--multiple")) return false;
  if (remote !== undefined && isLocalAddress(remote)) return true;
  if (subcommand === "clone") return remote !== undefined && !startOf(remote).includes(":");
  const config = configOf(folder, analysis);
  const all = [...config.matchAll(/^\s*\[remote "(.*)"\]/gm)].map(([, name]) => name);
  const urls = (remote === undefined ? all : [remote]).flatMap((name) =>
    ["url", "pushurl"].flatMap((key) => configValues(config, `remote "${name}"`, key)),
  );
  return urls.length > 0 && urls.every(isLocalAddress);
}

function configOf(folder: Folder | undefined, { location }: Analysis): string {
  const repository = folder && findRepository(folder.real, location.machine);
  return repository ? configText(repository, location.machine) : "";
}
