// The guard on cst-ptc's own commands. One that loosens the guards is a question under every policy and in every mode.
import type { CommandEffect, Word } from "./effect.ts";
import type { Guard } from "./guard.ts";
import type { Machine } from "./machine.ts";

/** What each command does, by its first words. */
const LOOSENING = new Map([
  ["trust", "lets this workspace's files loosen the guards"],
  ["permissions", "manages the user's saved answers"],
  ["setup", "changes the user's provider and keys"],
  ["install", "replaces the executable that guards this session"],
  ["update", "replaces the executable that guards this session"],
  ["guard install", "replaces the hooks that guard an agent"],
  ["guard uninstall", "takes away the hooks that guard an agent"],
  ["guard import", "writes a policy"],
  ["guard hook", "tells the guard what a session has done"],
]);

/** The executable, its package at some version, or a script inside that package. */
const OWN_NAME = /(^|[/\\:])cst-ptc([-@.][^/\\\s]*|[/\\](scripts|dist|src)[/\\]\S+\.[cm]?[jt]s)?$/i;
const IN_TEXT = new RegExp(
  `cst-ptc(?:[@.][\\w.]+)?[\\s"',[]+(${[...LOOSENING.keys()].join("|").replaceAll(" ", `[\\s"',]+`)})(?![\\w-])`,
  "i",
);
/** These run text that the analysis of a command line cannot read. */
const RUNS_TEXT =
  /(^|[/\\])(node|bun|deno|python[\d.]*|perl|ruby|php|[gm]?awk|pwsh|powershell|cmd|tmux|screen|expect)(\.exe)?$/i;
/** These take a program's name as mere text. */
const TAKES_TEXT = /(^|[/\\])(echo|printf|git|gh|grep|rg|mkdir|touch|rm|mv|cp|tee)$/;
const PRINTED_LINES = /^\s*(#|\/\/|echo\b|printf\b|print\b|console\.)[^\n;&|]*/gm;
const HOST = /^(claude-code|codex|gemini|cursor)$/;

export function ownCommandGuard(machine: Machine): Guard {
  return ({ effects }) => {
    for (const effect of effects) {
      const command = effect.kind === "command" ? looseningIn(effect, machine) : undefined;
      if (!command) continue;
      const what = LOOSENING.get(command) ?? "may loosen the guards";
      const reason = `cst-ptc ${command}: It ${what}, which is for the user to decide.`;
      return { decision: "ask", rule: "own-commands", origin: "built in", reason };
    }
    return undefined;
  };
}

function looseningIn({ words, script, changes }: CommandEffect, machine: Machine): string | undefined {
  const [program = "", ...args] = words;
  const isOwn = (word: Word): boolean =>
    OWN_NAME.test(typeof word === "string" ? word : word.source.replace(/\W+$/, ""));
  if (isOwn(program) || (script !== undefined && isOwn(script))) {
    const command = commandIn(args, true);
    if (command) return command;
  }
  if (changes === undefined || (typeof program === "string" && TAKES_TEXT.test(program))) return undefined;
  // A wrapper that the analysis does not know, such as `mise exec -- cst-ptc trust`.
  const at = args.findIndex(isOwn);
  const wrapped = at < 0 ? undefined : commandIn(args.slice(at + 1), false);
  if (wrapped) return wrapped;
  // A copy under another name, or a name that is known only when it runs.
  const renamed = commandIn(args, false);
  if (typeof program !== "string" && renamed) return renamed;
  if (renamed?.startsWith("guard ") && args.some((word) => HOST.test(String(word)))) return renamed;

  const inline = RUNS_TEXT.test(String(program)) ? args.filter((word) => typeof word === "string") : [];
  const stored = script === undefined ? "" : (machine.readText(script) ?? "").replace(PRINTED_LINES, "");
  return IN_TEXT.exec([...inline, stored].join("\n"))?.[1]?.replace(/\W+/, " ");
}

/** With `unknownCounts`, a word that is known only when it runs may be any command. */
function commandIn(args: readonly Word[], unknownCounts: boolean): string | undefined {
  if (args[0] === "--help" || (args.at(-1) === "--help" && !args.includes("--") && !isFlag(args.at(-2))))
    return undefined;
  for (const [word, rest] of firstOperands(args)) {
    if (typeof word !== "string") {
      if (unknownCounts) return word.source;
    } else if (LOOSENING.has(word)) return word;
    if (word !== "guard") continue;
    for (const [action] of firstOperands(rest)) {
      const command = `guard ${typeof action === "string" ? action : action.source}`;
      if (LOOSENING.has(command) || (unknownCounts && typeof action !== "string")) return command;
    }
  }
  return undefined;
}

/** Each word that may be the first operand, with what follows it. A word after a flag may be that flag's value instead. */
function* firstOperands(args: readonly Word[]): Generator<[Word, readonly Word[]]> {
  for (const [at, word] of args.entries()) {
    if (isFlag(word)) continue;
    yield [word, args.slice(at + 1)];
    if (!isFlag(args[at - 1])) return;
  }
}

function isFlag(word: Word | undefined): boolean {
  return typeof word === "string" && word.startsWith("-");
}
