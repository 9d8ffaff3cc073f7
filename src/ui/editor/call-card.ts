// What an editor's card says of an SDK call, whatever became of it.

import type { ToolCall, ToolCallLocation } from "@agentclientprotocol/sdk";
import { kindOf } from "#guards/builtin-tools.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { REVIEW } from "#log/account.ts";
import { callSummary, shortened } from "#text/call-summary.ts";
import { prose } from "./markdown.ts";
import type { Places } from "./places.ts";

const LONGEST_TITLE = 160;
const LONGEST_RAW_INPUT = 64_000;
const MOST_LOCATIONS = 50;

export interface Call {
  tool: string;
  args: unknown;
  /** The role of the subagent that makes it. */
  agent?: string;
}

export function callCard({ tool, args, agent }: Call, places: Places): Omit<ToolCall, "toolCallId"> {
  const kind = tool === REVIEW ? "edit" : kindOf(tool);
  // An outside tool's arguments may have these names and another meaning.
  const fields = kind !== "other" && isFields(args) ? args : {};
  const subject = [fields.url, fields.query, fields.description, fields.args, fields.paths].flat().filter(isText);
  return {
    title: titleOf([callSummary(tool, args), ...subject].join(" "), agent),
    name: tool,
    kind,
    locations: locationsOf(fields, places),
    rawInput: JSON.stringify(args ?? null).length > LONGEST_RAW_INPUT ? undefined : args,
  };
}

export function titleOf(text: string, agent?: string): string {
  return prose(shortened(agent ? `[${agent}] ${text}` : text, LONGEST_TITLE));
}

export function locationsAt(paths: readonly string[], places: Places): ToolCallLocation[] {
  return paths.slice(0, MOST_LOCATIONS).map((path) => ({ path: places.absolute(path) }));
}

function locationsOf({ path, from, to, paths, offset }: Fields, places: Places): ToolCallLocation[] {
  const locations = locationsAt([path, from, to, paths].flat().filter(isText), places);
  const isLine = typeof offset === "number" && Number.isInteger(offset) && offset > 0 && offset < 2 ** 31;
  return isLine ? locations.map((location) => ({ ...location, line: offset })) : locations;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}
