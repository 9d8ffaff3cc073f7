// Hidden files that a program loads for itself, such as `.env`: which are open to commands, and which command lines load one.
import type { CommandEffect, PathEffect, ResolvedEffect } from "./effect.ts";
import { child, locate } from "./links.ts";
import type { GuardEnvironment, Machine } from "./machine.ts";
import { absolutePath, pathsLike, within } from "./paths.ts";
import type { Scope } from "./policy/policy.ts";
import { sandboxScopes } from "./policy/settings.ts";
import { wildcards } from "./policy/wildcards.ts";
import type { Finding } from "./rule-evaluation.ts";

const DOTENV = /(^|[/\\])\.env(\.[^/\\]*)?$/;
const TEMPLATE = /\.(example|sample|template|dist)$/;
const FILE_OPTION = /^--(env[-_]?file(-if-exists)?|dotenv(-path)?)(=|$)/i;
const LOADERS = ["source", ".", "dotenv", "dotenv-cli", "dotenvx", "env-cmd"];

export function isDotenv(path: string): boolean {
  return DOTENV.test(path);
}

/** The files that `sandbox.readable` names. In a workspace no link is followed, since a command could have made it. */
export function readableFiles(scopes: readonly Scope[], { machine, workspace }: GuardEnvironment): string[] {
  return sandboxScopes(scopes).flatMap(({ policy, base = workspace }) =>
    (policy.sandbox?.readable ?? [])
      .flatMap((pattern) => expand(absolutePath(pattern, { cwd: base, home: machine.home }), machine))
      .flatMap((path) => {
        const { real, kind } = locate(machine, base, path);
        return kind === "file" && (real === path || within(base, path) === undefined) ? real : [];
      }),
  );
}

/** `*` stands for any text within a name. */
function expand(pattern: string, machine: Machine): string[] {
  if (!pattern.includes("*")) return [pattern];
  const { dirname, basename } = pathsLike(pattern);
  const name = basename(pattern);
  const matcher = wildcards([name]);
  return expand(dirname(pattern), machine).flatMap((folder) =>
    machine.list(folder).flatMap((entry) => (matcher.test(entry.name) ? child(folder, entry.name) : [])),
  );
}

/** Changes what the defaults say of a file that a command loads, or makes from its template. Other rules stand. */
export function withLoadedFiles(
  findings: Finding[],
  effects: readonly ResolvedEffect[],
  { scopes, layout }: { scopes: readonly Scope[]; layout: GuardEnvironment },
): Finding[] {
  return findings.map((finding) => {
    const { effect, layer, decision } = finding;
    if (decision !== "deny" || layer !== "default" || effect?.kind !== "path" || effect.via !== "argument")
      return finding;
    if (effect.folder || (!isDotenv(effect.real) && within(layout.workspace, effect.real) === undefined))
      return finding;
    const command = effects.slice(0, effects.indexOf(effect)).findLast((before) => before.kind === "command");
    if (!command) return finding;
    if (finding.rule === "secrets" && copiesTemplate(command, effect, layout))
      return { ...finding, decision: "allow", reason: "It is a new copy of its template." };
    if (!loads(command, effect)) return finding;
    if (readableFiles(scopes, layout).includes(effect.real))
      return { ...finding, decision: "allow", rule: "sandbox.readable", reason: "Commands may load it." };
    const name = within(layout.workspace, effect.real) ?? effect.real;
    return { ...finding, loads: effect.real, reason: `${name}: It may hold secrets. ${cureForHidden([name])}` };
  });
}

export function cureForHidden(names: readonly string[]): string {
  const setting = `sandbox: { readable: ${JSON.stringify(names)} }`;
  return `To let commands load it, with its values masked, the user can add ${setting} to their policy (sandbox.readable).`;
}

function copiesTemplate(
  { gist }: CommandEffect,
  { access, real }: PathEffect,
  { workspace }: GuardEnvironment,
): boolean {
  const [program, source, ...rest] = gist.filter((word) => typeof word !== "string" || !word.startsWith("-"));
  const isNew = access === "create" && isDotenv(real) && within(workspace, real) !== undefined;
  return isNew && program === "cp" && rest.length === 1 && typeof source === "string" && TEMPLATE.test(source);
}

/** Whether every word that names the file gives it to the program as its settings. */
function loads({ words, gist, changes }: CommandEffect, { access, path }: PathEffect): boolean {
  if (access !== "read" || changes === undefined) return false;
  const name = pathsLike(path).basename(path);
  const texts = words.map((word) => (typeof word === "string" ? word : word.source));
  const isLoader = [gist[0], texts[0]].some((program) => LOADERS.includes(String(program).replace(/.*\//, "")));
  const asSettings = (word: string, at: number): boolean => {
    const before = texts[at - 1] ?? "";
    if (FILE_OPTION.test(word) || (FILE_OPTION.test(before) && !before.includes("="))) return true;
    return isLoader && (at === 1 || /^(-[ef]|--file)$/.test(before));
  };
  const naming = [...texts.entries()].filter(([, word]) => word.split(/[=/\\]/).at(-1) === name);
  return naming.length > 0 && naming.every(([at, word]) => asSettings(word, at));
}
