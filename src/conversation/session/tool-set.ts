// Which tools a session offers, and what the model and the type check are told of them.

import { systemPrompt } from "#agent/prompt.ts";
import { isOutsideOn } from "#config/tools.ts";
import type { Tuning } from "#config/tuning.ts";
import { BUILTIN_SDK, GOALS_WITHOUT_CHECK } from "#generated/sdk.ts";
import { toolsOfKind } from "#guards/builtin-tools.ts";
import type { Scope } from "#guards/policy/policy.ts";
import { assembleSdk, joinSdks, type Sdk } from "#sdk-gen/assemble.ts";
import type { Platform } from "../platform.ts";

const COMMAND_TOOLS = toolsOfKind("execute");

/** A tool that could only fail is left out, so that the model never sees it. */
export function toolNames({ tools, extensions }: Platform, tuning: Tuning): string[] {
  const catalog = extensions?.catalog;
  const outside = [...(catalog?.tools.keys() ?? [])].filter((name) => isOutsideOn(name, tuning.outside));
  const useful: Record<string, boolean> = {
    run_script: extensions?.scripts !== undefined,
    skill: (extensions?.skills.list.length ?? 0) > 0,
    task: (extensions?.roles.list.length ?? 0) > 0,
    merge_task: (extensions?.roles.list.length ?? 0) > 0 && tuning.tools.includes("task"),
    search_tools: catalog?.fitsPrompt(outside) === false,
  };
  return [...tuning.tools.filter((name) => tools.includes(name) && (useful[name] ?? true)), ...outside];
}

/** The system prompt for an agent with these tools. */
export function promptFor(
  platform: Platform,
  names: readonly string[],
  scopes: readonly Scope[],
  instructions: string | undefined,
): string {
  const { commands, extensions } = platform;
  const offer = [
    names.some((name) => COMMAND_TOOLS.includes(name)) && commands?.shellNote(),
    promptedSdk(platform, names),
    names.includes("task") && extensions?.roles.prompt,
    names.includes("skill") && extensions?.skills.prompt,
    names.includes("run_script") && extensions?.scripts?.prompt,
  ];
  return systemPrompt(offer.filter(Boolean).join("\n\n"), scopes, instructions, commands !== undefined);
}

/** Every tool, as the model would read it. */
export function declarations(platform: Platform, names: readonly string[]): string {
  const builtin = platform.commands ? BUILTIN_SDK : withoutChecks();
  const catalog = platform.extensions?.catalog;
  return assembleSdk(catalog ? joinSdks(builtin, catalog.sdk) : builtin, names);
}

/** For the type check: all that the tools accept, shown or not. */
export function exactSdk({ extensions }: Platform, names: readonly string[]): string {
  const catalog = extensions?.catalog;
  return assembleSdk(catalog ? joinSdks(BUILTIN_SDK, catalog.exactSdk) : BUILTIN_SDK, names);
}

/** Where the model has `search_tools`, only the sources of the outside tools are named. */
function promptedSdk(platform: Platform, names: readonly string[]): string {
  const catalog = platform.extensions?.catalog;
  if (!catalog || !names.includes("search_tools")) return declarations(platform, names);
  return `${assembleSdk(BUILTIN_SDK, names)}\n// Also in tools; look them up before use: ${catalog.sources(names)}`;
}

/** A goal's check is a command, so where none can run the model is not offered one. */
function withoutChecks(): Sdk {
  const { types, tools } = GOALS_WITHOUT_CHECK;
  return {
    ...BUILTIN_SDK,
    types: { ...BUILTIN_SDK.types, ...types },
    tools: BUILTIN_SDK.tools.map((tool) => tools.find(({ name }) => name === tool.name) ?? tool),
  };
}
