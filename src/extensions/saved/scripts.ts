// Scripts: programs that the user keeps. The first comment describes one, and its `@input` lines name its inputs.

import type { Scripts } from "#agent/tools/services.ts";
import { SHIPPED_SCRIPTS } from "#generated/scripts.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { nearest } from "#guards/nearest.ts";
import { shortened } from "#text/printable.ts";
import type { ExtensionPlace } from "../place.ts";
import { findSaved, type SavedFile, splitWords } from "./files.ts";

export interface ScriptInput {
  name: string;
  /** An input without one must be given. */
  fallback?: string;
  help: string;
}

export interface Script extends SavedFile {
  description: string;
  inputs: ScriptInput[];
}

const FIRST_COMMENT = /^(?:\s|#!.*|\/\/\/.*|\/\/ *@ts-.*)*(?:\/\*+([\s\S]*?)\*\/|((?:\/\/.*\n?[ \t]*)+))/;
const INPUT = /^@input\s+(?:\{[^}]*\}\s*)?(?:\[([\w-]+)(?:=("(?:[^"\\]|\\.)*"|[^\]]*))?\]|([\w-]+))[\s:-]*(.*)$/i;
const LONGEST_DESCRIPTION = 200;
/** In characters. Past it, the prompt gives the names and inputs alone. */
const PROMPT_ALLOWANCE = 4000;

/** The user's and the project's, then those that ship with the product. */
export function findScripts(place: ExtensionPlace): Script[] {
  return withShipped(ownScripts(place));
}

function ownScripts(place: ExtensionPlace): Script[] {
  const matches = (path: string): boolean => /(?<!\.d)\.[jt]s$/i.test(path);
  return findSaved(place, { folder: "scripts", others: [], matches }, readScript);
}

function withShipped(own: Script[]): Script[] {
  const shipped = Object.entries(SHIPPED_SCRIPTS).filter(([name]) => !own.some((script) => script.name === name));
  return [...own, ...shipped.map(([name, text]) => readScript({ name, origin: "shipped", text }))];
}

export function readScript(saved: SavedFile): Script {
  const [, block, run] = FIRST_COMMENT.exec(saved.text) ?? [];
  const lines = (block ?? run ?? "").split(/\r\n?|\n/).map((line) => line.replace(/^\s*(\/\/+|\*+)?/, "").trim());
  const tagsAt = lines.findIndex((line) => line.startsWith("@"));
  const description = shortened(lines.slice(0, tagsAt < 0 ? undefined : tagsAt).join(" "), LONGEST_DESCRIPTION);
  return { ...saved, description, inputs: lines.filter((line) => /^@input\b/i.test(line)).map(readInput) };
}

function readInput(line: string): ScriptInput {
  const [, optional, fallback = "", required, help = ""] = INPUT.exec(line) ?? [];
  if (required) return { name: required, help };
  try {
    if (optional) return { name: optional, fallback: fallback.startsWith('"') ? JSON.parse(fallback) : fallback, help };
  } catch {
    // Reported below.
  }
  throw new ConfigError(`"${shortened(line, 60)}" cannot be read. Write @input NAME, or @input [NAME="default"].`);
}

function scriptNamed(scripts: readonly Script[], name: string): Script {
  const script = scripts.find((script) => script.name === name.toLowerCase());
  if (script) return script;
  const names = scripts.map(({ name }) => name);
  const near = nearest(name, names);
  throw new ConfigError(`There is no script ${name}. ${near ? `Did you mean ${near}?` : `Use ${names.join(", ")}.`}`);
}

/** With the defaults. A script that names no inputs takes any. */
export function inputsFor({ name, inputs }: Script, given: Record<string, string>): Record<string, string> {
  const names = inputs.map((input) => input.name);
  const stray = names.length > 0 && Object.keys(given).find((key) => !names.includes(key));
  if (stray) throw new ConfigError(`${name} has no input ${stray}. It takes ${names.join(", ")}.`);
  const missing = inputs.filter((input) => input.fallback === undefined && !Object.hasOwn(given, input.name));
  if (missing.length > 0) {
    const lines = missing.map((input) => `\n  ${input.name}=…  ${input.help}`.trimEnd());
    throw new ConfigError(`${name} needs ${missing.length > 1 ? "these inputs" : "this input"}:${lines.join("")}`);
  }
  return { ...Object.fromEntries(inputs.map((input) => [input.name, input.fallback ?? ""])), ...given };
}

/** The inputs in what follows `/name`: KEY=VALUE words, and other words for the first input that is not given so. */
export function typedInputs(script: Script, rest: string): Record<string, string> {
  const { pairs, others } = splitPairs(rest);
  if (others.length === 0) return inputsFor(script, pairs);
  const open = script.inputs.find(({ name }) => !Object.hasOwn(pairs, name));
  if (!open) throw new ConfigError(`Give each input of ${script.name} as KEY=VALUE, in quotes if it has spaces.`);
  return inputsFor(script, { ...pairs, [open.name]: others.join(" ") });
}

export function splitPairs(text: string): { pairs: Record<string, string>; others: string[] } {
  const words = splitWords(text).map((word) => ({ word, pair: /^([\w-]+)=(.*)$/s.exec(word) }));
  return {
    pairs: Object.fromEntries(words.flatMap(({ pair }) => (pair ? [pair.slice(1)] : []))),
    others: words.flatMap(({ word, pair }) => (pair ? [] : word)),
  };
}

/** As a user types them. */
export function inputsUsage({ inputs }: Script): string {
  return inputs.map(({ name, fallback }) => (fallback === undefined ? `${name}=…` : `[${name}=…]`)).join(" ");
}

export function modelsScripts(place: ExtensionPlace): Scripts | undefined {
  const own = ownScripts(place);
  if (own.length === 0) return undefined;
  return {
    prompt: scriptsPrompt(withShipped(own)),
    open(name, given) {
      const script = scriptNamed(findScripts(place), name);
      return { code: script.text, inputs: inputsFor(script, given) };
    },
  };
}

function scriptsPrompt(scripts: readonly Script[]): string {
  const signature = ({ name, inputs }: Script): string =>
    `- ${name}(${inputs.map((input) => input.name + (input.fallback === undefined ? "" : "?")).join(", ")})`;
  const full = scripts.map((script) => [signature(script), script.description].filter(Boolean).join(": ")).join("\n");
  return `Scripts for run_script, with their inputs:\n${full.length > PROMPT_ALLOWANCE ? scripts.map(signature).join("\n") : full}`;
}
