// Suggests words for the cursor position, from the tables that the parser and `--help` use.
import { TOOL_NAMES, TOOL_PROFILES } from "#config/tools.ts";
import { APPROVAL_MODES, CATEGORIES } from "#guards/mode.ts";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import { HOSTS } from "#integrations/hooks/hosts/index.ts";
import { PROTOCOLS } from "#model/protocols/protocol.ts";
import { PROVIDER_PRESETS } from "#model/providers/presets.ts";
import { EFFORTS, WIRES } from "#model/providers/provider.ts";
import { TYPECHECK_MODES } from "#runner/type-checker.ts";
import { COMMANDS, type Command } from "../commands.ts";
import { FLAGS, type Flag, type FlagName } from "../flags.ts";
import { stdout } from "../process.ts";
import { flagsOf } from "../unread-flags.ts";
import { SCRIPTS } from "./scripts.ts";

interface Suggestion {
  word: string;
  help: string;
}

/** Paths are left to the shell. */
type Suggestions = Suggestion[] | "files" | "folders";

const VALUES: Partial<Record<FlagName, readonly string[]>> = {
  provider: [...PROVIDER_PRESETS.keys()],
  effort: EFFORTS,
  wire: WIRES,
  protocol: PROTOCOLS,
  tools: [...TOOL_PROFILES.keys(), ...TOOL_NAMES],
  preset: [...BUILTIN_PRESETS.keys()],
  protocols: [...PROTOCOLS, "all"],
  presets: [...BUILTIN_PRESETS.keys()],
  approval: APPROVAL_MODES,
  confirm: [...CATEGORIES, "none"],
  typecheck: TYPECHECK_MODES,
};
/** These take several values, with commas between them. */
const LISTS: readonly FlagName[] = ["tools", "preset", "confirm", "protocols", "presets"];

/** By the command, and the name that its form gives to the word. */
const ARGUMENTS: Readonly<Record<string, readonly string[] | undefined>> = {
  "completions SHELL": Object.keys(SCRIPTS),
  "guard HOST": HOSTS.map(({ name }) => name),
  "presets NAME": VALUES.preset,
};

const NAMES = Object.keys(FLAGS) as FlagName[];
const flagOf = (name: FlagName): Flag => FLAGS[name];

export function suggestionsFor(before: readonly string[], current: string): Suggestions {
  const suggestions = allSuggestions(before, current);
  return typeof suggestions === "string" ? suggestions : suggestions.filter(({ word }) => word.startsWith(current));
}

function allSuggestions(before: readonly string[], current: string): Suggestions {
  const words: string[] = [];
  let waiting: FlagName | undefined;
  for (const word of before) {
    // bash makes three words of --name=value.
    if (waiting) waiting = word === "=" ? waiting : undefined;
    else if (word === "--") return "files";
    else if (/^-./.test(word)) waiting = flagWantingValue(word);
    else words.push(word);
  }
  if (waiting) return valuesOf(waiting, "", current);

  const [, flag, value = ""] = /^(--[^=]+)=(.*)$/s.exec(current) ?? [];
  const attached = flag && flagWantingValue(flag);
  if (attached) return valuesOf(attached, `${flag}=`, value);

  const [name, ...rest] = words;
  const command = COMMANDS.get(name ?? "");
  if (current.startsWith("-")) {
    const names: FlagName[] = [...flagsOf(words).listed, ...(command ? [] : ["version" as const]), "help"];
    return names.map((name) => ({ word: `--${name}`, help: FLAGS[name].help }));
  }
  if (name && command) return argumentsOf(name, command, rest);
  if (name && words.join() !== "help") return [];
  return Array.from(COMMANDS, ([word, { forms, summary }]) => ({
    word,
    help: summary ?? Object.values(forms)[0] ?? "",
  }));
}

/** In a run of short flags, the first that takes a value takes the rest of the word, if there is any. */
function flagWantingValue(word: string): FlagName | undefined {
  const valued = NAMES.filter((name) => flagOf(name).value);
  if (word.startsWith("--")) return valued.find((name) => word === `--${name}`);
  const named = Array.from(word.slice(1), (letter) => valued.find((name) => flagOf(name).short === letter));
  return named.slice(0, -1).some(Boolean) ? undefined : named.at(-1);
}

function valuesOf(name: FlagName, lead: string, typed: string): Suggestions {
  const values = VALUES[name];
  if (!values) return pathsFor(flagOf(name).value ?? "") ?? [];
  const listed = LISTS.includes(name) ? typed.slice(0, typed.lastIndexOf(",") + 1) : "";
  return values.map((value) => ({ word: lead + listed + value, help: "" }));
}

function pathsFor(placeholder: string): Suggestions | undefined {
  if (/(^|\|)(FILE|GLOB|PATH)$/.test(placeholder)) return "files";
  return /^(DIR|PLACE|FIXTURE)$/.test(placeholder) ? "folders" : undefined;
}

/** In a form, words in lower case stand for themselves, and those in capitals for a value. */
function argumentsOf(name: string, { forms }: Command, given: readonly string[]): Suggestions {
  const suggestions = new Map<string, string>();
  let paths: Suggestions | undefined;
  for (const [form, help] of Object.entries(forms)) {
    const parts = form.replace(/\[?--.*|[[\]]/g, "").match(/\S+/g) ?? [];
    const partAt = (at: number): string => parts[at] ?? parts.findLast((part) => part.endsWith("…")) ?? "";
    if (!given.every((word, at) => /^[A-Z]/.test(partAt(at)) || partAt(at).split("|").includes(word))) continue;
    const next = partAt(given.length).replace("…", "");
    paths ??= pathsFor(next);
    const literal = /^[a-z]/.test(next);
    for (const word of literal ? next.split("|") : (ARGUMENTS[`${name} ${next}`] ?? [])) {
      if (!suggestions.has(word)) suggestions.set(word, literal ? help : "");
    }
  }
  return suggestions.size === 0 && paths ? paths : Array.from(suggestions, ([word, help]) => ({ word, help }));
}

/** Prints the suggestions, for the completion script that asked. */
export function printSuggestions(args: readonly string[]): void {
  const suggestions = suggestionsFor(args.slice(0, -1), args.at(-1)?.slice(1) ?? "");
  const lines =
    typeof suggestions === "string"
      ? [suggestions]
      : ["words", ...suggestions.map(({ word, help }) => `${word}\t${help}`)];
  stdout(`${lines.join("\n")}\n`);
}
