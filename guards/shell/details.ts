// What rules can select a command by, besides its words: its variables, verbs, requests, statements and hosts.
import type { CommandEffect, Word } from "../effect.ts";
import { locate } from "../links.ts";
import type { Analysis, Context } from "./context.ts";
import { addHosts } from "./network.ts";
import type { Redirected } from "./redirections.ts";
import type { ShellState } from "./state.ts";
import type { Usage } from "./usage.ts";

const URL_TEXT = /^(?:jdbc:)?[a-z][a-z\d+.-]*:\/\//i;

export function addDetails(
  effect: CommandEffect,
  usage: Usage,
  { state, context, redirected }: { state: ShellState; context: Context; redirected: Redirected },
): void {
  const { analysis, input } = context;
  const { machine } = analysis.location;
  const { verbs, implied, impliedByFile, requests, database } = usage;
  const find = (path: Word | undefined): ReturnType<typeof locate> | undefined =>
    typeof path === "string" && effect.cwd ? locate(machine, effect.cwd, path) : undefined;
  if (usage.reaches) effect.reaches = usage.reaches;
  if (verbs) effect.verbs = verbs;
  if (implied)
    effect.implied = impliedByFile && find(impliedByFile[0])?.kind ? [...implied, impliedByFile[1]] : implied;
  if (requests) effect.requests = requests;

  const mentions = [...(usage.mentions ?? [])];
  // A program may connect to what a variable names, as with `DATABASE_URL=… npm run migrate`.
  for (const value of effect.changes ? state.variables.values() : [])
    if (typeof value === "string" && URL_TEXT.test(value)) mentions.push(value);
  if (database) {
    const files = [...database.files, redirected.inputFile].flatMap((path) => find(path)?.real ?? []);
    const piped = typeof input === "object" ? input.text : redirected.inputSource;
    const texts = [...database.texts, piped, ...files.map((file) => machine.readText(file))];
    effect.statements = texts.flatMap((text) => (text ? database.split(text) : []));
    if (mentions.length === 0) mentions.push(...variableHosts(database.hostVariables, state, analysis));
  }
  // A path is a socket on this machine.
  const hosts = mentions.filter((word) => typeof word !== "string" || !/^\/|^$/.test(word));
  const onlyLoopback = addHosts(hosts, analysis, { mentioned: true });
  if (database && hosts.length > 0 && !onlyLoopback) effect.network = true;
}

function variableHosts(names: readonly string[], { variables }: ShellState, { location }: Analysis): string[] {
  return names
    .map((name) => (variables.has(name) ? variables.get(name) : location.machine.variable?.(name)))
    .filter((value) => typeof value === "string");
}

export function variablesOf({ variables, variablesUnknown }: ShellState): CommandEffect["variables"] {
  if (variablesUnknown) return "unknown";
  return Object.fromEntries([...variables].map(([name, value]) => [name, typeof value === "string" ? value : null]));
}
