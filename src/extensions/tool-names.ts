// What outside tools are called in programs.

import { TOOL_NAMES } from "#config/tools.ts";
import { REVIEW } from "#log/account.ts";
import { looseName } from "#sdk-gen/bindings.ts";
import type { OutsideTool } from "./outside-tool.ts";

const LONGEST_PART = 100;
/** The built-in tools in any spelling, and those that the language looks for on any object. */
const RESERVED = [...TOOL_NAMES, "run_code", REVIEW, "then", "toJSON", "__proto__", "new"].map(looseName);

/** Gives each tool an identifier of its own. Of two that want one, the later gets a number. */
export function nameTools(tools: readonly OutsideTool[]): Map<string, OutsideTool> {
  const owners = new Map<string, OutsideTool>();
  const displaced: OutsideTool[] = [];
  for (const tool of tools.toSorted((a, b) => priority(b) - priority(a))) {
    const name = wantedName(tool);
    if (owners.has(name) || RESERVED.includes(looseName(name))) displaced.push(tool);
    else owners.set(name, tool);
  }
  for (const tool of displaced) {
    const name = wantedName(tool);
    let number = 2;
    while (owners.has(`${name}_${number}`)) number++;
    owners.set(`${name}_${number}`, tool);
  }
  // In the order of their names, so that the prompt does not depend on who answered first.
  return new Map([...owners].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** How the names of an MCP server's tools begin. */
export function serverPrefix(server: string): string {
  return `mcp__${plain(server)}__`;
}

/** A plugin cannot take a server's name, and a tool that is spelled as it is called keeps its own. */
function priority({ name, source }: OutsideTool): number {
  return (source.kind === "mcp" ? 2 : 0) + (plain(name) === name ? 1 : 0);
}

function wantedName({ name, source }: OutsideTool): string {
  return source.kind === "mcp" ? serverPrefix(source.name) + plain(name) : plain(name).replace(/^(?=\d|$)/, "_");
}

function plain(name: string): string {
  return name.slice(0, LONGEST_PART).replace(/[^A-Za-z\d]/gu, "_");
}
