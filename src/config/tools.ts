// Which tools a session has.

import { BUILTIN_SDK } from "#generated/sdk.ts";
import { toolsIn } from "#guards/builtin-tools.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { nearest } from "#guards/nearest.ts";

export const TOOL_NAMES: readonly string[] = BUILTIN_SDK.tools.map(({ name }) => name);

export const TOOL_PROFILES: ReadonlyMap<string, readonly string[]> = new Map([
  ["default", TOOL_NAMES],
  ["minimal", toolsIn("minimal")],
]);

/** Turns outside tools on or off: one by its name, or all that begin as a name with a `*` at its end does. */
interface OutsideSwitch {
  name: string;
  on: boolean;
}

export interface ToolSet {
  /** The built-in ones. */
  tools: readonly string[];
  /** The last that fits a tool decides. With none, it is off. */
  outside: readonly OutsideSwitch[];
}

const DEFAULT_SET: ToolSet = { tools: TOOL_NAMES, outside: [{ name: "*", on: true }] };

/**
 * `choice` names profiles and tools. After "on" or "off", they are added to `current` or taken from it.
 * `known` are the outside tools. Before those are listed, any name of an MCP tool's form is accepted.
 */
export function chooseToolSet(choice: string, current = DEFAULT_SET, known?: readonly string[]): ToolSet {
  const words = choice.match(/[^\s,]+/g) ?? [];
  const way = /^(on|off)$/i.test(words[0] ?? "") ? words.shift()?.toLowerCase() : undefined;
  if (words.length === 0) throw new ConfigError("No tool is named. Give default, minimal, on NAME or off NAME.");
  const isOutside = (word: string): boolean => known?.some((name) => fits(word, name)) ?? word.startsWith("mcp__");
  const named = words.filter((word) => !isOutside(word)).flatMap((word) => toolsNamed(word.toLowerCase(), known));
  const outsideNames = words.flatMap((word) => (/^default$/i.test(word) ? "*" : isOutside(word) ? word : []));
  const outside = [...(way ? current.outside : []), ...outsideNames.map((name) => ({ name, on: way !== "off" }))];
  if (way === "off") return { tools: current.tools.filter((name) => !named.includes(name)), outside };
  const kept = way === "on" ? current.tools : [];
  return { tools: TOOL_NAMES.filter((name) => named.includes(name) || kept.includes(name)), outside };
}

export function isOutsideOn(tool: string, switches: readonly OutsideSwitch[]): boolean {
  return switches.findLast(({ name }) => fits(name, tool))?.on ?? false;
}

/** Under the minimal set no extension is loaded. Any other keeps plugins' hooks, since those can refuse calls. */
export function isMinimal({ tools, outside }: ToolSet): boolean {
  return outside.length === 0 && String(tools.toSorted()) === String(TOOL_PROFILES.get("minimal")?.toSorted());
}

/** `mcp__server` stands for all the tools of that server. */
function fits(word: string, tool: string): boolean {
  if (word.endsWith("*")) return tool.startsWith(word.slice(0, -1));
  return tool === word || (word.startsWith("mcp__") && tool.startsWith(`${word}__`));
}

function toolsNamed(word: string, outside: readonly string[] = []): readonly string[] {
  const tools = TOOL_PROFILES.get(word) ?? TOOL_NAMES.filter((name) => name === word);
  if (tools.length > 0) return tools;
  const known = [...TOOL_PROFILES.keys(), ...TOOL_NAMES];
  const meant = nearest(word, [...known, ...outside]);
  const cure = meant ? `Did you mean ${meant}?` : `Choose from ${known.join(", ")}.`;
  throw new ConfigError(`There is no tool or set of tools "${word}". ${cure}`);
}
